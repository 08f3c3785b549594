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
//
// # Attributes on other triples
//
//   - On SPIR-V, a HIP kernel's largest work-group becomes !max_work_group_size, and the other AMD attributes are
//     lost. reqd_work_group_size is allowed in every language.
//   - On NVPTX and on hosts, the AMD attributes are checked and generate nothing. CUDA's __launch_bounds__ gives
//     "nvvm.maxntid", "nvvm.minctasm" and, from sm_90 on, "nvvm.maxclusterrank".
//
// "uniform-work-group-size" is "true" in HIP and CUDA, and absent with -fno-offload-uniform-block. In OpenCL C 2.0
// and 3.0 it is "false" without -foffload-uniform-block. In other versions it is always "true".
//
// # Attributes in source
//
// An argument may use C's literals, operators and casts, and sizeof and alignof of arithmetic types, but no function
// call. It may be nested 256 deep, and a declaration may have 1,000 attributes. Clang takes no template parameter,
// and so [LowerSource] takes no [Binding], in amdgpu_num_sgpr and amdgpu_num_vgpr. It rejects 0 in
// amdgpu_max_num_work_groups and as the first launch bound, and in reqd_work_group_size unless all three are 0.
//
// # Accuracy
//
// A [Budget] counts up to six SGPRs that the compiler keeps for spilling, so a kernel that spills may report a few
// less. Before gfx940, a kernel that reaches its stack through flat pointers takes up to four more. On gfx90a, gfx94x
// and gfx950, amdgpu_num_vgpr counts twice, because it asks for as many AGPRs. gfx908 has as many AGPRs again as its
// budget of VGPRs.
//
// [Occupancy] depends on three things that a code object does not record:
//
//   - The smallest work-group, which is taken to be 1 unless the size is required. With another minimum the figure
//     can be off in either direction, nearly always on gfx10 and later.
//   - Dynamic VGPRs on gfx12.
//   - The compiler's version. LLVM 19 looks only at the largest work-group. LLVM 24 rounds LDS up to its allocation
//     granule, and printed a lower figure than LLVM 22 for 15 of 2,400 random kernels.
//
// [Residency] and [Resources.Fits] use the compiler's steps for SGPRs, and ignore scratch memory. Neither has been
// measured on a GPU.
package launch
