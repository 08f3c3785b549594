// The kernels of libsample.so. They compile without ROCm's headers.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

extern "C" __global__ void add(float *p) { p[__builtin_amdgcn_workitem_id_x()] += 1; }

template <int N>
__global__ __attribute__((amdgpu_flat_work_group_size(1, N))) void reverse(float *p) {
  __shared__ float tile[N];
  unsigned i = __builtin_amdgcn_workitem_id_x();
  tile[i] = p[i];
  __builtin_amdgcn_s_barrier();
  p[i] = tile[N - 1 - i];
}
template __global__ void reverse<256>(float *);
