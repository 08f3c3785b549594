// Package software_test runs check on stand-ins for the software that people really run.
//
// No real wheel, and no download from an application's makers, was tested. Each stand-in follows its project's source
// and build scripts, which internal/rocm/lib_*.go cite. torch's CMake files and vLLM were read in forks. Debian's
// builds of MIGraphX, RCCL, hipSPARSELt, MAGMA, Composable Kernel, Blender and hashcat were scanned once, and not
// run.
//
// These are compared with real programs:
//
//   - Bundles that leave out GPUs on purpose, and host calls without PCIe atomics over 10 kinds of link, with
//     launches on AMD's runtimes. That torch up to 2.1 and RCCL from ROCm 7.2.1 need atomics was only read.
//   - Executable stacks and missing libraries, with the dynamic linkers of Debian 12, 13 and unstable.
//   - OpenMP, with results that libomptarget 19 and 22 gave once on the simulator.
//   - A file's package, with dpkg, micromamba and rpmbuild. pip and uv run the commands that repair it. Those of
//     apt-get, dnf, zypper and pacman were run once. The commands that uninstall were not, and most of Arch's package
//     names are taken to be AMD's.
//   - run, with GNU env for arguments, variables, descriptors, process ID, limits, signals and exit statuses. The
//     Windows build ran once, under Wine. The variables of batch schedulers follow Slurm's and Flux's manuals, and
//     other programs for PBS and LSF.
//   - The settings that check prints for env and systemd, with sh and "systemd-analyze verify", which read them back.
//   - doctor, in a mount namespace, where the kernel decides access.
//   - explain, with failures of HIP on the simulator, which the fix from the log alone must cure.
//   - The table of builds, with Debian 13's rocBLAS. Debian's other rows were measured once, and the rest were read.
//
// The messages that explain knows of HIP, ROCr, Ollama, Blender, vLLM, bitsandbytes and torch were read in their
// sources. Many of those of the kernel, Windows, OpenCL, TensorFlow, MIOpen and NVIDIA were not checked against a
// source.
package software_test
