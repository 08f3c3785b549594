// Package probe lists the devices of the GPU drivers that are installed: HIP, CUDA, OpenCL,
// Vulkan, OpenGL and Metal, as well as the kernel's KFD.
//
// It loads the drivers' libraries at run time and needs no cgo. Each driver is queried in a child
// process, so one that crashes or hangs does not affect the others. The child is the program itself,
// started again with a special argument, and that is why a program must call [Init] at the top of main.
//
// Several drivers usually list the same GPU. [Detect] matches them by PCI address, or else by PCI ID,
// name or processor, and returns each GPU once.
//
// Importing this package makes a Linux program dynamically linked. With the build tag
// "static" the program stays static, and every backend but KFD is absent.
//
// # The child process
//
// The init functions of the program's packages run in each child too. What a driver prints is discarded, except its
// last line before a crash. On Windows, libraries are loaded from System32, and HIP also from the bin directories of
// HIP_PATH and ROCM_PATH, but never from the working directory.
//
// # Attributes
//
// Every driver reports a name and its own limits on threads and shared memory, though OpenGL has limits only with
// compute shaders. Other attributes depend on the driver, and [device.Query] returns an error for one that is absent:
//
//   - HIP, CUDA and OpenCL report the clock rate and the multiprocessors. Only the first two report cooperative
//     launch, and only OpenCL, Vulkan and Metal the largest allocation.
//   - The compute version is the compute capability in HIP and CUDA, and the API's version in OpenCL, Vulkan and
//     OpenGL.
//   - The warp size of Vulkan and OpenGL is the subgroup size. OpenCL has one only on AMD's and NVIDIA's GPUs.
//   - The memory is the largest device-local heap in Vulkan, and the recommended working set in Metal.
//   - AMD's target ID comes from HIP or AMD's OpenCL. Otherwise the processor is inferred from the PCI ID or the name.
//
// A renderer that runs on the CPU, such as llvmpipe or PoCL, has [device.Device.Software] set, and gets no verdict.
package probe
