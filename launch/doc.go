// Package launch computes how a kernel may be launched on an AMD GPU, and how much of the
// GPU it keeps busy.
//
// # Terms
//
// A kernel is a function that runs on the GPU, once for each work-item (a thread, in CUDA's terms).
//
//   - A work-group is a set of up to 1,024 work-items that run together and can share memory.
//     HIP and CUDA call it a block, and so do the names in this package.
//   - A wavefront, or wave, is 32 or 64 work-items of a work-group that execute each instruction
//     together (a warp, in CUDA's terms).
//   - A SIMD is the unit that runs waves. It holds several at once, each in a wave slot.
//   - A compute unit (CU) has several SIMDs, and runs whole work-groups. RDNA processors pair
//     CUs into a work-group processor (WGP), which a work-group may span unless it is compiled
//     in CU mode.
//   - A VGPR is a vector register, with one value for each work-item. An AGPR is one for the
//     results of matrix instructions. An SGPR is a scalar register, with one value for the wave.
//   - LDS, the local data share, is the memory that a work-group shares (__shared__ in HIP).
//   - Occupancy is the number of waves that one SIMD holds at once. While one wave waits for
//     memory another can run. The waves divide the registers and the LDS among them, so a kernel
//     that uses more of these has lower occupancy.
//
// # From source to occupancy
//
// The package follows a kernel through the compiler, by the rules of Clang and LLVM 22:
//
//  1. [Lower] and [LowerSource] turn attributes in source, such as __launch_bounds__(256, 4),
//     into the attributes of LLVM IR, an [IR].
//  2. [IR.Budget] says how many registers the back end then allows the kernel on a processor.
//  3. [Resources.Occupancy] gives the occupancy of a compiled kernel, from the registers and the
//     LDS that it uses. [Resources.Residency] does so for one launch with a given work-group size.
//
// Package codeobject reads a kernel's [Resources] from a compiled file.
package launch
