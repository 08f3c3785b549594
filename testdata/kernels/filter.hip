// Two releases of a small library, for the kernels and diff commands. In the second, blur
// keeps more values than its registers hold, and transpose takes a larger tile.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(n) __attribute__((amdgpu_flat_work_group_size(1, n)))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

extern "C" __global__ void scale(float *p, float by) { p[__builtin_amdgcn_workitem_id_x()] *= by; }

// The loads are volatile and are used last first, so all of them are live at once.
template <typename T> __global__ void blur(const volatile T *in, T *out) {
  constexpr int taps = RELEASE == 1 ? 34 : 66;
  unsigned i = __builtin_amdgcn_workitem_id_x();
  T window[taps], sum = 0;
#pragma unroll
  for (int t = 0; t < taps; t++) window[t] = in[i + t];
#pragma unroll
  for (int t = taps - 1; t >= 0; t--) sum = sum * T(0.5) + window[t];
  out[i] = sum;
}
template __global__ void blur<double>(const volatile double *, double *);

__global__ __launch_bounds__(256) void transpose(float *p) {
  constexpr int side = RELEASE == 1 ? 32 : 64;
  __shared__ float tile[side][side + 1];
  unsigned i = __builtin_amdgcn_workitem_id_x();
  tile[i / side][i % side] = p[i];
  __builtin_amdgcn_s_barrier();
  p[i] = tile[i % side][i / side];
}
