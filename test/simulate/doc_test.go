// Package simulate_test runs programs under gfxkit simulate.
//
// The simulation is compared with these:
//
//   - The real rocminfo, which shows the GPUs of 11 of 12 captured topologies and of 28 of 30 pasted files. The other
//     three have no GPU or name no processor, and are refused. One captured node without a processor is left out.
//   - Programs with a known number of kernels, on all six runtimes: launches, graphs, 8 threads, 1,000 queues and
//     forks.
//   - Linux's own resolution of 5,000 random paths, in a mount namespace.
//   - glibc 2.17, 2.28, 2.36 and Debian unstable's, and musl; the headers of glibc and Linux.
//   - GNU env and a pseudoterminal, for streams, variables, limits, signals and exit statuses.
//   - The kernel's AT_SECURE, for setuid programs.
//
// Package target compares the memory of the 9 products that a capture shows, which agrees within 3%.
//
// These ran once, and have no test: rocBLAS, rocRAND, hipRTC, an OpenCL kernel, AMD SMI, Python's multiprocessing,
// gdb, strace, Valgrind and GCC's sanitizers. PyTorch has not been run.
//
// The guard against opening a real GPU has met only stand-in files. Under simulate, nvidia-smi found no H200, but the
// simulated driver alone may have hidden it.
package simulate_test
