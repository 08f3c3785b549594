// Package slim shrinks software to the GPUs that it has to run on.
//
// GPU software holds its kernels once for each target. [Run] removes the code that the given machines would never
// load: it rewrites libraries, programs and offload bundles, and deletes other GPUs' side files.
// The code that stays is unchanged, and the stock runtime loads it.
//
// Before anything is written, the software is judged as it would be afterwards.
// If a verdict on a kept GPU would get worse, nothing is changed.
package slim
