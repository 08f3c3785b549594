// Package compat judges whether software runs on an AMD GPU, as AMD's runtime would decide it,
// and finds fixes. It does no I/O: package scan reads the software, and package device the machine.
//
// # Terms
//
// A compiler builds GPU code for a target, such as gfx1100, and the result is a code object.
// The code objects of one source file, one for each target, make up an offload bundle. A library
// holds one bundle for each of its source files. HIP, the runtime of ROCm, picks from each bundle
// the code object for the GPU, often with the help of comgr, the code object manager. A target can
// also state a mode of the GPU: xnack (retrying after a page fault) or sramecc (error correction).
// An override is the environment variable that makes ROCm treat a GPU as another processor.
//
// # The model
//
// An inventory has installs, each of which loads one runtime. An install has parts: libraries,
// programs, and directories of kernels. [Check] judges every part on every GPU of a machine, and
// sums the parts up into a [Verdict] for the GPU. Each verdict comes with a [Reason], which is
// stable and meant for programs, and a cause, which is a sentence for people.
//
// A GPU that does not pass gets fixes. A [Fix] is a list of steps. It is offered only if the
// judgement passes when it is run again with those steps applied. Two kinds cannot be
// judged: a switch to Vulkan, and a ROCm build in place of a CUDA or CPU build.
//
// A fact that is not known never gives [OK]. If the verdict depends on one, it is [Unknown].
//
// # An example
//
// A library was built for gfx1030 and gfx1100, and the GPU is a Radeon RX 6700 XT, which is gfx1031.
// No bundle has a code object for it, so the verdict is [Fails] and the reason [ReasonMissingCode].
//
// The search for fixes then tries its strategies in order. A build for gfx1031 passes, which gives a
// fix of the kind [FixRebuild]. gfx1030 is of the same family, and the judgement also passes with
// HSA_OVERRIDE_GFX_VERSION=10.3.0, which gives a fix of the kind [FixOverride]. The example of
// [Fix] prints this.
package compat
