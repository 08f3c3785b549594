// Package rocm holds what gfxkit knows about ROCm and the software built on it.
// It has facts only, each with its source. It reads no files and judges nothing.
//
//   - releases.go has the releases, and everything that differs between them.
//   - errors.go has the runtime's error messages, and env.go its environment variables.
//   - overrides.go has what is known about running one processor's code on another.
//   - debian.go has the differences of Debian's builds.
//   - Each lib_*.go file has one library or application, as a [Library].
//
// A source is either "measured", which means observed with AMD's real runtime on a simulated
// kernel driver, or the repository and file that were read. Unless a source gives a tag or a date,
// it is the repository's main branch as of late 2026.
package rocm
