// Package rocm holds what gfxkit knows about ROCm and the software built on it.
// It has facts only, each with its source. It reads no files and judges nothing.
//
//   - releases.go has the releases, and everything that differs between them.
//     history.go and processors.go have the types and look-ups for those tables.
//   - errors.go declares the table of error messages, and messages_*.go have its rows, causes and signs.
//   - env.go has the runtime's environment variables, and hipfiles.go its files.
//   - overrides.go and differences.go have what is known about running one processor's code on another.
//   - debian.go, driver.go, glibc.go, hostcall.go, kpack.go, openmp.go, compiler.go and buildsystems.go
//     have what is known about each of those. packages.go and packagemanagers.go are about distributions.
//   - Each lib_*.go file has one library or application, as a [Library].
//     library.go, application.go, kerneldir.go, picking.go and python.go declare its fields.
//   - keys.go and paths.go have the names of libraries and directories that belong to no one [Library].
//
// A source is either "measured", which means observed with AMD's real runtime on a simulated
// kernel driver, or the repository and file that were read. Unless a source gives a tag or a date,
// it is the repository's main branch as of late 2026.
//
// # Adding a library or an application
//
// Write a lib_*.go file that registers a [Library], with its source. No other file changes, with these exceptions:
//
//   - A new arrangement of kernel files needs a [Layout], and a reader in package kerneldir.
//   - A library of which only the name is known, and whether it holds GPU code, goes in keys.go.
//   - A name for tests, benchmarks or examples goes in paths.go.
//
// Slimming deletes only the files that [KernelDir.OwnFiles] matches, and so none if that is empty.
package rocm
