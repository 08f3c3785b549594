// A second source file, which gives a library a second bundle.
#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

extern "C" __global__ void scale(float *p, float by) { p[__builtin_amdgcn_workitem_id_x()] *= by; }
