// Package device describes GPUs and the machines that hold them.
//
// A [Machine] is a list of [Device] values, with the environment variables that the ROCm runtime
// reads. There are four ways to get one:
//
//   - [Local] and [Host] read this machine from KFD, the Linux kernel's compute driver for AMD GPUs.
//     They need no ROCm and load no library. Package probe also asks HIP, Vulkan and other drivers.
//   - [Read], [Load] and [LoadFleet] read a machine file, which is the JSON that [Machine.Save] and
//     "gfxkit detect --json" write. The last two also read a copy of KFD's topology directory.
//   - The same functions read the output of rocminfo, lspci and similar tools, and the logs of
//     programs such as llama.cpp, as people paste them into bug reports.
//   - [ForGPU] makes a machine from the name of a GPU.
//
// A Device is always the real hardware. Environment variables can change what a program sees:
// HSA_OVERRIDE_GFX_VERSION makes the runtime treat a GPU as another processor, and
// HIP_VISIBLE_DEVICES hides GPUs. [Machine.View] applies them.
//
// # Pasted text
//
// One text can hold the output of several tools. The most trusted gives the GPUs and their order: first those that
// ask ROCm, then those that list hardware, then error messages. The others fill its gaps, where only one pairing is
// possible. A GPU that the text names is never dropped silently:
//
//   - One that only another tool lists is added if the first tool often omits GPUs, as collect_env, ComfyUI,
//     amdgpu-arch and dmesg do. Otherwise a note names it.
//   - One in a line of no known form is named in a note. If no tool lists any GPU, it is the machine.
//   - One with an ambiguous name, or that Ollama skipped without naming it, is a device with no processor.
//   - One that dmesg says KFD left out, or that is bound to vfio-pci, is [Refused]. Beside a GPU that KFD took,
//     it is [OutsideROCm].
//
// Of several runs of a program, the last counts. Two runs of a GPU tool that disagree are an error, and so is the
// output of a GPU tool that gives no processor. Identical cards cannot be counted in dxdiag or in error messages.
//
// Where a chip ID or a product name contradicts the printed processor, an override was active. The device gets its real
// processor, and the machine gets the variable. A compute capability has no stepping, so 10.3 shows an override on a
// gfx1010, and shows nothing on a gfx1031.
//
// An environment variable counts where the text sets it: in a command, a unit file, Python, YAML, JSON or Ollama's
// log, but not in a sentence or after "unset". It is left out, with a note, if the listed GPUs contradict it. So is a
// list of visible devices that the listing already reflects, or whose numbers may not follow the listing's order.
//
// Of a log over 16 MiB, only the first 256 KiB and the later lines that may describe a GPU are read. One over 256 MiB
// or about 4 million lines is an error. A text of over 100,000 lines is not searched for wrapped lines, and a line
// break that cuts none of a tool's known words is not noticed.
package device
