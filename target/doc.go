// Package target knows AMD's GPU processors, the target IDs that code is built for, and the
// products that each processor is sold in.
//
// # Terms
//
// Machine code for AMD GPUs is not portable. It runs only on the processor that it was built
// for, and a newer processor does not run an older one's code.
//
//   - A processor is a GPU design with its own instruction set, named as in LLVM: gfx90a,
//     gfx1031. Other tools call it the architecture or the gfx version. See [Processor].
//   - A product is a GPU as it is sold. Many share a processor: the Radeon RX 6700 XT and the
//     RX 6750 XT are both gfx1031. See [Product].
//   - xnack is a mode in which the GPU retries a memory access after a page fault, so that
//     memory can migrate between the CPU and the GPU on demand.
//   - sramecc is a mode in which the GPU protects its on-chip memory with error-correcting codes.
//   - A target ID is a processor and, optionally, the state of those two features:
//     gfx90a:sramecc+:xnack-. Code whose ID states a feature runs only on a GPU that is in that
//     state. Code whose ID leaves it out runs either way. See [ID].
//   - A generic target, such as gfx10-3-generic, is the instruction set that a group of processors
//     have in common. Code that is built for it runs on each member, here gfx1030 to gfx1036,
//     if the runtime supports generic targets. See [Processor.Generic].
//
// Package launch defines the terms of [Limits], such as wave, VGPR and LDS.
//
// # Use
//
// [ParseID] parses a target ID as compilers write it. [Find] accepts whatever a person might type:
// a target ID, a product name, a CPU's name, a code name or a PCI ID. [SplitList] splits a list of such
// names, and [FindFamily] expands a family's. [ID.Matches] reports whether code for one target ID runs
// on a device with another.
//
// # Adding to the tables
//
// The processors are those of LLVM 24, and the retired gfx940 and gfx941. The head of each table names its sources.
//
//   - A processor needs a row in table.go with LLVM's facts, and one in chips.tsv with its code names and PCI device
//     numbers. In internal/rocm, releases.go says which releases know it, and differences.go how it differs from the
//     rest of its family.
//   - Another chip of a known processor goes in the last column of chips.tsv.
//   - A product needs a row in products.tsv. A CPU goes in the row of its iGPU in cpus.tsv.
//   - A group that AMD builds ROCm for goes in family.go.
//   - A word that cannot change the processor, such as a card maker's name, goes in words.go, and a phrase in
//     parse_details.go.
//
// The package's tests check the form of the tables, that each product is found by its name, and that its memory
// agrees with captured machines.
package target
