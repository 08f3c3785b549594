// Package robust_test holds property tests of the whole command, and tests of write errors and signals.
//
// # Damaged packages
//
// A random tree has two to four parts: a library, a program, a Windows binary, a nested archive, or rocBLAS with its
// kernel files. Each part is the only cause of failure on one of six GPUs, so losing it would give a better verdict.
// Packages and images get no nested archive, since they keep those closed.
//
// Each format is made by its own tool, except for asar and for the programs before a payload. The result is checked
// as an argument, on a pipe, and in a directory beside a library that works.
//
//   - A whole file must get the tree's verdicts. Formats that are not read give "unknown", as may a zip with bzip2 on
//     a pipe.
//   - A file that is truncated, zeroed for a sector, a page or the rest, or followed by noise, text or zeros, must
//     get the tree's verdicts or "unknown".
//   - Two joined tar or cpio files must get the verdicts of both trees together, or "unknown".
//
// Two kinds of damage leave a valid file, and are not tried: zeros over only those tar headers that lie in the last
// 10.5 KiB, and a self-extracting file that is truncated before its payload. With -artifacts, the files that fail are
// kept:
//
//	go test ./test/robust -run 'TestDamage/cpio' -seed 2 -seeds 20 -rounds 10 -artifacts
//
// internal/filescan/zeroed_test.go does the same for zeros inside binaries and side files.
//
// # A limit on the address space
//
// Under "ulimit -v 1000000", a small archive with any window is read, but one that fills a window of 64 MiB or more
// can run out of memory. In 1,500 starts under that limit, about one in sixty failed inside Go's runtime, before the
// command ran. With GOMAXPROCS=16 it was one in nine. MALLOC_ARENA_MAX=1 or the static build prevents that.
package robust_test
