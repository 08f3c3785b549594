// Package kernels_test checks the kernels and diff commands against LLVM's tools and real libraries.
//
// Occupancy is compared with llc 22 on random kernels for every processor and generic target, and with llc 19 for
// gfx940 and gfx941. The other figures and the names are compared with llvm-readelf and c++filt on Debian 12's
// rocRAND, and with llc 15 for code objects v2 and v3. Every regression that diff finds from Debian 12's rocRAND to
// Debian 13's is compared with roc-obj-ls and llvm-readelf.
//
// The advice for a spill is followed with clang 22, for nine processors and modes. Each new bound must raise the
// VGPRs and cut the spills. The kernels that still spill must have reached the new cap. Whether they are then faster
// is not tested.
//
// What is newer than LLVM 22 is compared with values recorded from LLVM 24 of 2026-10-25, in packages target, launch
// and offload.
package kernels_test
