// Package drivers tests the probes against real drivers, and against fake drivers written in C.
//
// Each backend is compared with these:
//
//   - hip: HIP 5.7, 6.0 and 6.3 on the simulator, a fake DLL under Wine, and the headers of 5.7 and 6.4, compiled for
//     Linux and Windows.
//   - cuda: a fake library on Linux, and cuda.h of CUDA 12.9, compiled for Linux and Windows.
//   - opencl, vulkan and opengl: PoCL beside clinfo, lavapipe beside vulkaninfo, and llvmpipe beside a C program;
//     fakes for AMD's extensions; Khronos's headers.
//   - metal: a fake library on x86-64 Linux, with the selectors and types of Apple's metal-cpp.
//
// Some of these tests are under device/probe. Once, cuda, opencl, vulkan and opengl ran on an NVIDIA H200 with driver
// 580. Their attributes agreed with nvidia-smi, CuPy, clinfo, vulkaninfo and the C program, and the GPU was listed
// once.
//
// To compare hip with the headers of another release:
//
//	GFXKIT_TEST_HIP_INCLUDE=/opt/rocm/include go test ./device/probe/... ./test/drivers -run HIP
package drivers
