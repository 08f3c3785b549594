// Package runtime_test compares check with AMD's real HIP runtimes: live under the simulator, and through
// the tables of their answers in testdata, which need no tools.
//
// # Method
//
// A case is a seeded library, up to four GPUs, and environment variables. The tests compare each GPU's verdict, error
// text and target, the order of the GPUs, and the launch after each setting that check advises. The order is not
// compared where HIP drops a GPU that no variable hides. Overrides across families are left out, as the simulation
// wrongly accepts them.
//
// The replay builds each library and runtime in Go. Recording verifies that check says the same of those as of the
// real files. A full run launches 319 recorded rows again, and 210 new cases. Both leave out HIP 6.4 unless
// "-runtimes all" is given. Where Debian has another build than the recorded one, the rows are compared with check
// instead.
//
// # With the reference directory
//
// That directory is not public, and these tests skip without it.
//
//   - Of its 1,171 launches on HIP 7.2.4, none is judged wrongly. 43 of 2,105 verdicts are unknown, all for GPUs that
//     differ in sramecc and compete for one compressed entry.
//   - Of its 240 choices by AMD's kpack loader, which neither Debian nor conda-forge has, none is wrong or unknown.
//   - Its simpler driver gives the same output and exit status as the simulator in 100 random cases on each runtime:
//     276 succeed, 258 fail and 66 crash.
//
// The last takes this command:
//
//	go test -v ./test/runtime -run MockGPU -runtimes all -parity-cases 100 -timeout 60m
package runtime_test
