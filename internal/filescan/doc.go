// Package filescan tells what one file is, and reads from it the facts that a scan needs.
//
// The facts are a [File], which is plain data, so an archive can be read in one pass and queried afterwards.
// A caller passes the first bytes of a file to [IsRelevant], and calls [Read] only if that says yes.
//
// There are two groups of files:
//
//   - Binaries are recognised by their first bytes: ELF and Windows files, static libraries, offload
//     bundles and code objects. Reading one gives its GPU code, and what it links. See binary.go.
//   - Side files lie beside the binaries, and most are recognised by name: kpack and AKS2 archives,
//     Tensile's indexes, compressed code, and version and configuration files. See side.go.
//
// The packages under internal/format decode the bytes, and package rocm knows the names that particular
// libraries use. This package decides which parts of a file to read, and what counts as corrupt. Its main
// rule is that a corrupt file must never pass for one with less code: whatever is not understood is an error.
//
// # Where GPU code is
//
//   - An ELF library, program or object has its offload bundles in .hip_fatbin. Without a section table, the fat
//     binary wrappers lead to them. Any word size and byte order is read.
//   - A Windows binary has them in .hip_fat. Its imports and delay imports are its dependencies.
//   - A split binary has them in the kpack archives that .rocm_kpack_ref or .kpackrf names.
//   - An OpenMP binary has its code in .llvm.offloading or, from older compilers, as bare code objects among its
//     constants.
//   - An object built with -fgpu-rdc has a __CLANG_OFFLOAD_BUNDLE__ section for each target, or .llvm.offloading.
//   - A static library, in the GNU, BSD or Windows variant, has code in its members.
//
// A separate debug file has no code of its own. Code for NVIDIA's GPUs is noted, and not listed.
//
// # Corruption
//
// What was read before an error is kept. These are errors:
//
//   - A segment, section, table, bundle or code object ends past the end of the file, or a static library's index
//     names a member that is not there.
//   - Something other than a bundle or padding follows a bundle, or a wrapper points to no bundle.
//   - An entry's ID does not parse, or its code has no valid header.
//   - The section names are missing. The code is then looked for through the wrappers.
//   - A Windows file uses HIP and has no code, and its base relocations lie in no section.
//   - A file that is named like a library or a code object is empty, starts with zeros, or is a Git LFS pointer.
//   - A file starts with zeros, and its name, its directory, or its first or last 64 KiB show that it was a binary.
//   - A row or name that no linker leaves zero lies in a run of zeros that is 512 bytes long, or reaches the end of
//     the file.
//   - A code object's last section, a Windows file's base relocations, or the end of a bare bundle is zeros.
//   - Tensile's data has a run of 512 zeros, or starts or ends with zeros. A text file has four in a row.
//
// These go unnoticed:
//
//   - Corruption in bytes that are not read: machine code, the rest of a compressed stream, and skipped headers. The
//     hash of a compressed bundle is not verified.
//   - A corrupt section name in an object. Without a section table, one corrupt wrapper among several, or a corrupt
//     segment table.
//   - A file of bundles that is truncated exactly between two of them.
//   - Zeros in place of the end of a library's own name or search path. CMake and chrpath shorten a path in the same
//     way.
//   - An empty program, and a self-extracting file that is truncated before its payload starts.
//
// # Adding a binary format
//
//  1. Add a package under internal/format, with its own tests and fuzz target. It turns bytes into structures, and
//     decides nothing. Take every offset and length through saferead.Extent, which checks them.
//  2. Add a file here that calls it, and a case to binaryFormatOf or sideFormatOf. Pass the ranges that hold GPU code
//     to the offload.Reader. A new section name is a case in sectionKindOf. Names that only one library uses belong
//     in package rocm.
//  3. Return an error for whatever is not understood.
//  4. Test it on a file from its real tool. Add a small binary to the samples in corrupt_test.go, which truncates,
//     overwrites and fuzzes it.
package filescan
