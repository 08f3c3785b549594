// Package slim_test runs the slim command on real and generated software.
//
// # Method
//
//   - Seeded ELF libraries and programs from GNU ld, gold, lld and mold launch a kernel and unwind a C++ exception on
//     HIP 5.7, 6.0, 6.1, 6.3 and 7.2, also after GNU strip, llvm-strip and patchelf 0.14. clang-offload-bundler
//     extracts the same code, and readelf and eu-elflint have no new complaint.
//   - Bundles with notes, and empty ones, launch as before. clang-offload-bundler confirms the hashes, and
//     llvm-objdump and roc-obj-ls list them.
//   - The rocBLAS of ROCm 7.2, with compressed bundles, and that of Debian 13 launch an sgemm.
//   - lld-link's DLLs and programs register the same code under Wine, with a stand-in for HIP. llvm-readobj and
//     osslsigncode read them.
//   - pip and uv install, reinstall and uninstall the wheels. Python checks every row of RECORD.
//   - The gfxkit lines of the manual's Dockerfiles run in a root directory without /sys, /proc, /dev and /tmp.
//   - A seccomp filter stops the command at the system calls that change a file, with SIGKILL, SIGINT, EIO or ENOSPC.
//     check then passes, and a second run gives the tree of an undisturbed one. A tmpfs is really filled.
//
// Package internal/slimming/tree compares a copy's modes, owners, times, links and holes with those of GNU "cp -a".
//
// These commands add Debian's moving suites, more ELF files, and a fault at every system call:
//
//	GFXKIT_TEST_SID=1 go test -v ./test/slim ./test/llama -run 'NotesAndEmpty|ROCm7|Slimmed'
//	GFXKIT_TEST_ELF_CASES=200 GFXKIT_TEST_ELF_SEED=7 go test -timeout 60m ./test/slim -run RandomELF
//	GFXKIT_TEST_ALL_FAULTS=1 go test ./test/slim -run TestDisk
//
// # Checked once, with no test
//
//   - None of 13 of Debian's libraries was skipped (rocBLAS, rocRAND, rocSPARSE, RCCL, MAGMA, MIGraphX, hipSPARSELt,
//     ggml). Every bundle loads on the kept GPU, and four linkers link with them.
//   - 62 other layouts launch on HIP 6.3 wherever the unslimmed file does: GNU ld 2.46, patchelf 0.19, auditwheel's
//     edits, LTO, ICF and linker scripts, each also after strip, objcopy and patchelf.
//   - In 90 random cases on HIP 5.7 to 7.2, with up to three GPUs, overrides, hidden GPUs and xnack, the same 139
//     launches succeed before and after. 3 more cases were refused.
//   - By strace, rocBLAS of ROCm 6.4 and 7.2 opens the same files as before.
//   - The Dockerfile with pip builds with buildah.
//   - Debian's llama.cpp, stopped 17 times at random, came to the same tree.
//
// # Not tried
//
// A real wheel of torch; real files of MIOpen, AOTriton, aiter, rocFFT and kpack; SPIR-V on a runtime; real databases
// of pacman, apk and Portage, and RPM's other than SQLite. docs/verification.md lists the systems that were not
// tried.
package slim_test
