// Package installs_test compares the judgement of installs with the real dynamic linker, and
// with Debian's real rocBLAS on AMD's runtime.
package installs_test
