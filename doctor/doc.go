// Package doctor finds what keeps GPU software from working on a machine, and says how to fix it.
//
// [Examine] checks the driver, the device files, the environment variables and the installed releases of ROCm.
// It then finds the GPU software in the usual places, and judges each piece as [gfxkit.Check] does.
// It reads files and opens the GPUs' device files. It changes nothing, runs nothing, and needs no root.
//
// Each cause is one [Finding]. The software is judged as if the machine's own faults had been fixed,
// so a bad variable is not reported again for every program, and does not hide the next fault.
// Its [Software.Verdict] is still for the machine as it is.
//
// These are not faults:
//
//   - a program that was built for the CPU alone
//   - a HIP runtime that none of the software uses
//   - a failing release of ROCm that nothing selects, beside the one in use
//   - a CUDA build on a machine that has an NVIDIA card
//   - a library that lacks only an iGPU which is not the first GPU
package doctor
