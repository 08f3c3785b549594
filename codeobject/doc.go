// Package codeobject reads one piece of GPU code: the target that it was built for, and its kernels.
//
// A code object is an ELF file of AMD GPU machine code for one target, such as gfx1030. A HIP
// program or library embeds one for each target that it supports, in offload bundles; package
// scan finds them there. This package also reads SPIR-V, a portable form that the runtime compiles
// for the GPU, and recognises LLVM bitcode.
//
// [ReadHeader] is cheap: it gives the format and the target. [ReadKernels] lists the kernels, with
// the registers and memory that each uses. Package launch computes occupancy from those.
//
// A code object describes each kernel twice, and ReadKernels combines the two:
//
//   - The metadata is an ELF note for the runtime. It is YAML in code object version 2 and
//     MessagePack from version 3 on.
//   - The kernel descriptor is a small structure for the hardware. The symbol table gives its address.
//
// Input is not trusted: every offset and length is checked against the size of the file.
//
// Each format records only some of a kernel's attributes. All record the largest and the required work-group size. A
// code object adds the largest number of work-groups from version 3 on, and whether they are uniform from version 5
// on. None records the smallest work-group, which reads as 1, or the requests for waves and registers.
//
// In SPIR-V, the execution mode MaxWorkgroupSizeINTEL N 1 1 stands for "amdgpu-flat-work-group-size"="1,N", and
// LocalSize for !reqd_work_group_size. This follows https://github.com/llvm/llvm-project/pull/116820. Only a module's
// structure is checked, and it may have 1,048,576 entry points.
//
// The meaning of the version numbers in code object version 2 follows AMD's code object manager, comgr.
package codeobject
