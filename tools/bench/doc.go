// Command bench measures gfxkit's speed, beside a peer and a floor, and prints a Markdown table.
// Run it from the repository's root. docs/performance.md has the figures and the method.
//
// # Cases
//
// Each line gives a name for -cases, its input, and what stands for ten times the size.
//
//   - library, kernels: Debian 12's librocsparse, with 111 offload bundles and 777 code objects; ten copies without
//     their machine code. The floor is a minimal program that reads the same tables and headers, or the notes.
//     A release build, which library also runs, adds CGO_ENABLED=0, -trimpath and -ldflags='-s -w'.
//   - wheel, deb: that library compressed by zip, and Debian's package of it; ten copies.
//   - llama, image: Debian unstable's llama.cpp with all that it depends on, and that as four gzip layers.
//   - venv: 10 GB of Debian unstable's ROCm libraries in torch's directory, and 60,000 generated files.
//   - rocblas: Debian unstable's rocBLAS; ten copies with only the first page of other GPUs' files.
//   - hipblaslt, hipblaslt-kernels: hipBLASLt's directory of compressed bundles, with 83,002 kernels; ten copies.
//   - files: 100,000 text files of 1 kB, fifty to a directory; a million.
//   - fleet: 10,000 machine files of five kinds, against librocsparse; 100,000. gfxkit parses identical files once.
//   - detect: the saved KFD tree of eight partitioned MI300X; 630 GPUs.
//   - spirv: a generated module of 10,000 kernels and 100 MB; 1 GB.
//   - slim, slim-generated, slim-compressed: llama.cpp, four libraries of random code, and the rocBLAS of ROCm 7.2,
//     whose bundles are compressed; ten copies. What slim and cp write is removed outside the timing, and neither
//     waits for the disk. One huge bundle keeps under two cores busy, as its decompression and MD5 hash are serial.
//   - run: llama-bench on a simulated RX 6700 XT, for which run has to find an override; ten repetitions.
//   - simulate, simulate-llama: one launch on HIP 6.3, and llama-bench; ten GPUs, and ten repetitions. The peer is
//     the reference directory's bare driver. These programs vary by more than gfxkit adds, so give them -time 70s.
//   - doctor: a virtual environment of 5,000 files and three releases of ROCm; ten times both.
//   - explain, explain-dense: a generated server's log whose last line is an error, and real logs in random order.
//   - gpus, wheels, depth: inputs that have only one size, and are also run at a tenth of it.
//
// Copies are sparse files, since gfxkit reads hard links only once. A peer is given the original ten times.
// At that size a slow peer is not run, and ten times its usual time stands in for it, unless -slow-peers is given.
// A baseline is held to the exit status alone, since its wording may differ. Build it with plain go build.
//
// # What it needs
//
// Linux with apt and micromamba, and the Debian packages time, hipcc, llvm, llvm-22, clang-22, clang-tools-22,
// binutils, gcc, python3, umoci, zip, unzip and xz-utils. The cases fleet, detect and explain-dense, and the peer
// of simulate, also need the tests' reference directory (-reference).
//
// Beside the fetched packages, the inputs of all sizes take about 28 GB in ~/.cache/gfxkit-test/bench, or under
// GFXKIT_TEST_CACHE. The largest needs 8 GB of page cache, and the cases of slim write up to 9.5 GB beside them.
// The case depth needs a cache directory whose path is under 75 bytes, since Linux limits a path to 4,096.
//
// # Finding a slower start
//
// Most of the time for one library goes into starting a process and touching fresh memory.
// These two counts show a regression even on a busy machine:
//
//	GODEBUG=inittrace=1 gfxkit --version
//	/usr/bin/time -f '%R page faults' gfxkit inspect librocsparse.so.0
//
// Two copies of one binary can differ by a tenth, with the way that the page cache holds them, so compare several
// fresh copies of each build. What is left of the start is mostly not gfxkit's own code:
//
//   - The driver probes need the C library, through which threads then start. The static build has neither.
//   - The binary is several times the size of the floor. HTTP and TLS, for URLs and registries, are a large part.
//   - go-containerregistry, mpb, and the packages for zstd and YAML build tables and regular expressions before
//     main. Each is too little to justify own code for logins, progress, zstd or YAML.
//
// # Why deflate is left to a library
//
// On the layers of the case image, Intel's ISA-L, which is written in assembly, takes only a quarter less time than
// github.com/klauspost/compress.
package main
