/* Stands in for NVIDIA's driver, with two devices. It is compiled against the real cuda.h, which
 * checks every signature. $CUDA_INIT is cuInit's result. */
#include <cuda.h>
#include <stdio.h>

enum { FIRST = 70 }; /* a handle is not an ordinal */
static int ready;

CUresult cuInit(unsigned flags) {
  CUresult result = getenv("CUDA_INIT") ? atoi(getenv("CUDA_INIT")) : CUDA_SUCCESS;
  ready = !flags && !result;
  return result;
}
CUresult cuDriverGetVersion(int *version) { return *version = 12040, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 2, ready ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = FIRST + ordinal, CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { return *bytes = (size_t)(device == FIRST ? 80 : 6) << 30, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  snprintf(name, size, device == FIRST ? "NVIDIA H100 PCIe" : "Orin");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *id, int size, CUdevice device) {
  if (device != FIRST) return CUDA_ERROR_NOT_SUPPORTED;
  snprintf(id, size, "0000:C1:00.0");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  int first = device == FIRST;
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; break;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: *value = 1000; break;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: *value = 512; break;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: *value = 64; break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *value = 49152; break;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 32; break;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = first ? 114 : 8; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = first ? 9 : 8; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = first ? 0 : 7; break;
  case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = !first; break;
  case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: *value = first; break;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: *value = 1755000; return first ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}
