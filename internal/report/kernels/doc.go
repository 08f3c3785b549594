// Package kernels turns an inventory into a table of kernels, and compares two such tables.
//
// [New] makes a [Table] with one [Row] for each kernel of each code object. A [Filter] narrows it,
// [Table.Top] sorts it, and [Compare] finds what changed between the tables of two builds.
// [Header] and [Record] are the table's JSON form, which [ReadSaved] reads back.
//
// A table can have a million rows. So rows share what they can, and names are demangled only when needed.
//
// # The JSON of kernels
//
// docs/json.md lists the fields. Each kernel is one line, so that a committed copy diffs well. Like the CSV, it
// keeps the order of the files unless --sort or --top is given. A figure that is not known is absent: SPIR-V has only
// launch limits, and an unknown processor has no occupancy.
//
//   - "path" is the part, which can be a directory of kernels or a pattern such as blur_*.co. "file" is always a real
//     file.
//   - "reserved_vgprs" is what the kernel descriptor asks for. As a limit, it means that the compiler padded the
//     descriptor to enforce a maximum in amdgpu_waves_per_eu.
//   - "spill_advice" has a [Spill] for "vgprs", for "sgprs" or for both. A declared bound of 1,024 threads cannot be
//     told from HIP's default.
//   - "to_gain" is what to save, all together, for one more wave. The text and the CSV leave it out if it asks for
//     registers that the kernel spills.
//   - "launch" is a [Launch], for the block size of --block.
//
// # Comparing builds
//
// Files are paired by the ends of their paths, without versions and wheels' hashes, or else by a kernel that both
// have.
//
// A target is lost if one bundle of a library lacks it for any setting of its features, or if its index, or a file
// that the index needs, is gone. Where features change, the sizes of all the variants are added up, so a split into
// xnack- and xnack+ doubles the code. A kernel is compared with each variant that it replaces, and the worst change
// is shown.
//
// Kernels are paired by processor and exact symbol, within a file and then across files. Those left are paired
// without the hash of a static kernel, then without a namespace such as ROCPRIM_400001_NS, and then without their
// parameters, but only where each side has one candidate. Copies of a kernel in several source files are compared
// worst with worst.
//
// A comparison of targets alone reads kernels only if an old file has no counterpart by its path.
//
// From Debian 12's rocSPARSE (88,137 kernels) to Debian 13's, on two cores of an AMD EPYC with the files cached, a
// full comparison takes 1.1 s of CPU time and 150 MB, and one of targets alone under 0.02 s and 23 MB. A saved
// baseline is always read in full.
package kernels
