// Package gputest helps test Go code that depends on the AMD GPU it runs on. It loads no library.
//
// [Run] runs a subtest on a mock of every known device of some [Families], and [Require] skips a test unless
// the real GPU belongs to one of them. [Simulate] runs a real ROCm program on a machine of mocks.
//
// # Devices
//
// There is one mock for each processor and number of compute units that AMD sells: see [Devices]. A subtest is
// named for the processor and HIP's multiprocessor count, so "-run TestBlockSize/gfx1100" selects those of one
// processor. That count is of compute units up to gfx950, and of work-group processors (two compute units each)
// from gfx1010 on. [GFX117X] and [GFX125X] have no mocks, because their counts are not known, but [Require] and
// [FamilyOf] accept them.
//
// # Attributes
//
// A mock is a plain [device.Device], so it answers [device.Query] as a real one does, and a test may change any
// field. By default it has
//
//   - its product's name, target and compute units;
//   - its processor's compute version, wave size and shared memory;
//   - a limit of 1024 threads for a block and for each dimension, and no limit on allocations;
//   - PCIe atomics, but no cooperative launch and no clock rate.
//
// A card has its product's VRAM and 16 GiB of GTT (system memory that the GPU may use), and offers programs the
// VRAM. An iGPU has 512 MiB of VRAM and 16 GiB of GTT, and offers the GTT. All of it is free. A card of unknown
// size, such as New("gfx1030"), reports no memory. [WithMemory] sets other sizes.
package gputest
