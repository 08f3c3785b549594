// Package simulate runs a program on GPUs that are not there.
//
// A [Simulation] is a private temporary directory. Package hardware writes the machine into it, and package driver
// the library that the program preloads. This package starts the program, keeps it from the real GPUs,
// and removes the directory.
//
// # How it works
//
// GFXKIT_SIMULATION names the directory. It holds the library, the files in which Linux would describe the machine,
// and the counters that all processes share. The library redirects the C library's calls for /dev/kfd, the render
// nodes, KFD's topology, /sys/class/drm, /sys/module/amdgpu and the PCI bus into that directory, and answers the
// ioctls of KFD and DRM. It polls each queue, counts the kernel dispatches, and signals their completion at once.
// Graph and cooperative launches count, and barriers do not. HIP's own kernels are recognized by their symbols.
//
// A child stays in the simulation even if its environment is cleared. A nested simulation has its own machine.
//
// Two idle shells run beside the program. One removes the directory if this process is killed, or within about two
// seconds of the end of the last process that outlives it. The other, in package process, shows which signals were
// sent to the whole process group, so that the program gets each signal once.
//
// # Differences from hardware
//
// docs/simulate.md has those that most programs meet. These are the others.
//
// The machine:
//
//   - It has one CPU, at most 128 GPUs, and no XGMI links. Cache sizes, firmware versions, the memory bus and an
//     unstated clock rate are placeholders.
//   - HSA_XNACK=1 is refused beside an RDNA GPU, and granted otherwise. A real kernel also refuses it on gfx900,
//     gfx906 and gfx908, unless amdgpu.noretry=0 is set.
//   - A GPU has a UUID only if its source states one, so AMD SMI gives the same to two cards of one product.
//     AMD SMI 6.1 counts too many GPUs on a partitioned MI300.
//
// HIP:
//
//   - Without HSA_DISABLE_IMAGE=0, hipMallocPitch, arrays and textures fail. HIP may call that "out of memory".
//   - An allocation beyond a GPU's memory fails, and hipMemGetInfo follows the process's own allocations.
//   - Managed memory works, but hipMemRangeGetAttribute fails. A kernel's printf prints nothing.
//   - A process can have 2,048 queues, including the runtime's own (1,024 before GFX9). Only AQL queues exist,
//     so ROCr copies with kernels in place of SDMA.
//   - Streams wait for events and host callbacks. hipStreamWriteValue writes, but hipStreamWaitValue does not wait.
//   - Beside a GFX7 or GFX8 GPU there is no managed memory, and a wait for an interprocess event may never end.
//
// The counts:
//
//   - A process that is killed by a signal, or that exits without the C library, can lose the dispatches since the
//     last poll. Polls are at most 4 ms apart.
//   - HIP's own kernels count as the program's if ROCr is linked statically, and is either older than 5.7 or runs
//     beside a GPU older than GFX9.
//
// Files:
//
//   - glibc's fts_open and readdir_r, and musl's glob, see the real files. ftw and nftw see the simulated ones only
//     when they start in a simulated directory.
//   - If a program that bypasses the C library starts a child with a cleared environment, the child leaves the
//     simulation.
//   - A process that hides from its own user in /proc, as ssh-agent does, is not seen to outlive the program.
//     Its children then preload a removed file, which another user could create again in a shared directory.
//   - Under Landlock, the program cannot open what is created directly in / or /dev after it starts. Without
//     CAP_SYS_ADMIN, its setuid children gain no privileges. A GPU's device file outside /dev is not guarded.
//
// Signals:
//
//   - A stop signal that is sent to gfxkit alone stops only gfxkit. SIGKILL ends the program too, but not its
//     children.
//   - Without /bin/sh, a signal to the process group arrives twice, and SIGKILL leaves the directory behind.
//   - A signal to the group in the program's first moments can arrive twice, if the program uses sigwait.
//
// # Faults of the runtimes
//
// These are not caused by the simulation:
//
//   - A child of fork can start HIP only if its parent has not. If it calls exit after its parent used HIP,
//     ROCm 5.7, 6.3 and 6.4 abort, because libhsakmt refuses every call in a child. _exit and exec work.
//   - ROCr 5.7 can hang in hsa_shut_down after a queue was used, on a mutex that it has freed.
//   - AMD's libraries leave small files in /dev/shm, such as hsakmt_shared_mem.
package simulate
