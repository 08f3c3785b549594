// Package loader simulates how AMD's HIP runtime finds GPUs and loads code for them.
//
// It takes a [Scenario], which is some software on one machine, and returns a [Finding] for each
// GPU and for each part of the software. A finding is a verdict, a [Reason] and the reason's
// operands. The package does no I/O, words no sentences and knows nothing of fixes; package compat
// does the last two. What each release does is in package rocm.
//
// # The steps
//
// A simulation follows the runtime's own order:
//
//  1. Environment variables override, hide and reorder the GPUs (view.go, devices.go).
//  2. Each offload bundle is opened, if the release reads its format (bundle.go).
//  3. One entry of the bundle is selected for each GPU (select.go, entryid.go).
//  4. The header of that entry's code object is checked (codeobject.go).
//  5. A GPU that has no entry can make the bundle fail on other GPUs too (propagate.go).
//  6. Libraries look for their side files (side.go, kpack.go).
//  7. The parts' findings are summed up for each GPU (software.go, simulation.go).
//
// Some software departs from that. A binary may be refused before any of it (refusal.go), a library may leave
// GPUs out of some bundles on purpose (partial.go), and an application may choose its GPUs (application.go).
// Some has been slimmed (slimmed.go).
//
// # Unknowns
//
// Some facts are not known: a release's behavior was never measured, or the machine does not say
// whether sramecc is on. Each is a [Question]. [Scenario.Judge] runs one simulation for each
// combination of answers. If they agree on a GPU's verdict, the questions do not matter. If not,
// the verdict is [Unknown], and the finding lists the questions that decide it.
//
// # An example
//
// A library has one bundle, with an entry for gfx1100. The machine has an iGPU (gfx1036) as GPU 0
// and a Radeon RX 7900 XTX (gfx1100) as GPU 1. The runtime is ROCm 6.3.
//
// No variable is set, so both GPUs are visible. The bundle has no entry for GPU 0, whose finding
// for the library is [NotBuilt], with Targets [gfx1100]. GPU 1 has an entry, and its header is
// valid. But ROCm 6.3 has the behavior [rocm.MissingCodeFailsLaterGPUs], so GPU 1 gets the finding
// [OtherGPUNotBuilt], with OtherGPU 0. Both verdicts are [Fails].
//
// In ROCm 10.0 that behavior is unsure. The simulation runs twice, GPU 1 passes in one run only,
// and its verdict is [Unknown] with the reason [Uncertain].
package loader
