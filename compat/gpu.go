package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// judgeGPU gives the verdict on a GPU whose parts have been judged.
func (t *trial) judgeGPU(i int, gpus []judgedGPU) finding {
	if found, bad := t.judgeVariables(i); bad {
		return found
	}
	software := t.judgeSoftware(gpus[i].parts)
	if software.verdict == NoCode {
		return software
	}
	if found, bad := t.judgeDevice(i); bad {
		return found
	}
	if kinds := len(t.visibleLabels()); kinds > 2 && t.usesComgr() && t.follows(&comgrCrashesOnThreeKinds) && slices.ContainsFunc(t.parts, part.registersPlainBundle) {
		if software.verdict == Fails && software.fault != faultNeighbour {
			software.symptom = errorCrash
			return software
		}
		return finding{verdict: Fails, fault: faultNeighbour, symptom: errorCrash,
			cause: fmt.Sprintf("ROCm %s crashes when it sees more than two kinds of GPU, and here it sees %d", t.release, kinds)}
	}
	if software.verdict != Fails {
		if found, bad := t.judgeProcess(i, gpus); bad {
			return found
		}
	}
	return software
}

func (p part) registersPlainBundle() bool {
	return p.Loading == inventory.Linked && slices.ContainsFunc(p.shapes, func(s shape) bool { return s.Container == inventory.Plain })
}

// judgeVariables finds the settings that fail whatever the files hold.
func (t *trial) judgeVariables(i int) (found finding, bad bool) {
	seen, hardware := t.view.GPUs[i], t.gpus[i].Target.Processor
	label := seen.Target.Processor
	found = finding{verdict: Fails, symptom: errorNoDevice}
	switch name := t.view.BadVariable; {
	case name == device.EnvROCrVisible:
		found.cause = t.quote(name) + " has an empty item, so the runtime does not start"
	case name != "":
		found.cause = t.quote(name) + " is not three decimal numbers such as 10.3.0, so the runtime finds no GPU"
	case seen.OverriddenBy == "" || label == hardware:
		return finding{}, false
	case !label.Known():
		found.cause = t.quote(seen.OverriddenBy) + " names no processor, so the runtime drops the GPU"
	case hardware.Known() && !sameFamily(hardware, label):
		found.symptom = ""
		found.cause = fmt.Sprintf("%s passes it off as %s, whose instruction set differs: expect a crash or a hung machine", t.quote(seen.OverriddenBy), label)
	default:
		return finding{}, false
	}
	return found, true
}

func (s scenario) quote(variable string) string {
	if value := s.env[variable]; value != "" {
		return variable + "=" + value
	}
	return variable + ", which is set and empty,"
}

// judgeDevice finds what keeps the runtime from offering the GPU to the program.
func (t *trial) judgeDevice(i int) (found finding, bad bool) {
	seen, hardware := t.view.GPUs[i], t.gpus[i].Target.Processor
	switch {
	case seen.State == device.Blocked:
		denied := slices.IndexFunc(t.gpus, isDenied)
		return finding{verdict: Fails, symptom: errorNoDevice,
			cause: "this user has no permission to open " + t.nameGPU(denied) + ", so the runtime finds no GPU"}, true
	case hardware == "":
		return finding{verdict: Unknown, cause: "its processor could not be told; name it with --gpu"}, true
	case !hardware.Known():
		return finding{verdict: Unknown, cause: "gfxkit does not know the processor " + string(hardware)}, true
	case seen.State == device.Unrecognized:
		return finding{verdict: Fails, fault: faultRuntime, symptom: errorNoDevice, cause: t.explainUnrecognized(seen.Target.Processor)}, true
	case t.lacksAtomics(i):
		return finding{verdict: Fails, symptom: errorNoDevice,
			cause: fmt.Sprintf("HIP needs atomics on shared memory, which %s lacks, and no newer GPU is visible to lend them", hardware)}, true
	}
	for other, gpu := range t.gpus {
		switch {
		case t.stopsROCr(other):
			found = finding{verdict: Fails, fault: faultNeighbour, symptom: errorNoDevice,
				cause: fmt.Sprintf("ROCm %s does not start on a machine with a GPU older than Vega, such as %s", t.release, t.nameGPU(other))}
			return found, true
		case t.abortsHIP(other):
			return finding{verdict: Fails, fault: faultNeighbour, symptom: errorAbort,
				cause: fmt.Sprintf("HIP of ROCm %s does not know %s, and aborts when it sees GPU %d", t.release, gpu.Target.Processor, other)}, true
		}
	}
	return finding{}, false
}

func isDenied(gpu device.Device) bool { return gpu.Access == device.Denied }

func isPreVega(gpu device.Device) bool {
	isa := gpu.Target.Processor.ISA()
	return isa.Major == 7 || isa.Major == 8
}

func (t *trial) stopsROCr(i int) bool {
	if t.os == target.Windows || t.gpus[i].Access == device.NotPassed || !isPreVega(t.gpus[i]) || !t.follows(&failsBesidePreVega) {
		return false
	}
	return t.view.GPUs[i].HiddenBy != device.EnvROCrVisible || t.settle(unsure, "fails on a GPU older than Vega that is hidden")
}

// lacksAtomics reports whether HIP drops a GPU because it cannot allocate the buffer that synchronises
// GPUs. That takes one visible GPU of gfx8 or later, or an APU that shares memory through an IOMMU.
func (t *trial) lacksAtomics(i int) bool {
	gpus, order := t.view.GPUs, t.view.Order
	if t.os == target.Windows || slices.ContainsFunc(order, func(o int) bool { return gpus[o].Target.Processor.ISA().Major != 7 }) {
		return false
	}
	// The older releases allocate it as they set up the last GPU, unless they do not know that one.
	isLater := func(o device.SeenGPU) bool { return o.State == device.Unrecognized && o.HIPIndex > gpus[i].HIPIndex }
	if !t.follows(&losesAllWithoutAtomics) && (i != order[len(order)-1] || slices.ContainsFunc(gpus, isLater)) {
		return false
	}
	hasAPU := slices.ContainsFunc(order, func(o int) bool { return t.gpus[o].Integrated })
	return !hasAPU || t.settle(unsure, "lacks shared memory on this APU, which takes a kernel with IOMMUv2")
}

func (t *trial) abortsHIP(i int) bool {
	seen := t.view.GPUs[i]
	return seen.State == device.Unrecognized && seen.HIPIndex >= 0 && t.os != target.Windows && t.follows(&abortsOnHalfKnownGPU)
}

func (t *trial) explainUnrecognized(p target.Processor) string {
	hip, _ := processorHistory(p)
	switch since := hip.since(t.release); {
	case since != 0:
		return fmt.Sprintf("ROCm %s does not know %s; ROCm %s is the first that does", t.release, p, since)
	case len(hip) > 0:
		return fmt.Sprintf("ROCm %s does not support %s", t.release, p)
	}
	return "no release of ROCm supports " + string(p)
}

// judgeProcess finds an optional library whose gap takes the whole process down.
func (t *trial) judgeProcess(i int, gpus []judgedGPU) (found finding, bad bool) {
	for p, part := range t.parts {
		found = gpus[i].parts[p]
		if found.verdict != Fails || part.Loading != inventory.Linked || part.Side != nil {
			continue
		}
		fatal := found.symptom == errorCrash && (found.fault == faultRuntime || found.fault == faultOther) || !t.flag(envDeferredLoading, true) || t.follows(&gapFailsProcess)
		if fatal && t.guesses.choose("whether the program loads "+part.Path+", which would stop it", 2) == 0 {
			found.cause = part.Path + " is optional, but on this runtime its gap stops the whole program"
			return found, true
		}
		if fatal {
			break // one such doubt is enough to make the verdict unknown
		}
	}
	return finding{}, false
}
