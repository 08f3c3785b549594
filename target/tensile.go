package target

// TensileAccepts reports whether Tensile, the generator of rocBLAS's kernels, would select for
// the processor gpu a kernel that was written for another. It selects one written for
// the same processor, and one written for gfx900 on any later processor.
//
// The rule concerns a kernel's source and tuning, which Tensile assembles anew for
// each GPU. ROCm's loader does not follow it, and no verdict uses it: to learn
// whether compiled code loads, use [ID.Matches].
func TensileAccepts(gpu, writtenFor Processor) bool {
	if gpu == writtenFor {
		return gpu != ""
	}
	return writtenFor == "gfx900" && !gpu.IsGeneric() && gpu.ISA().Major >= writtenFor.ISA().Major
}
