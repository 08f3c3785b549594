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
package filescan
