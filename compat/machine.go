package compat

import (
	"cmp"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

func judgeMachine(subjects []*subject, machine device.Machine) Machine {
	judged := Machine{Fixes: []Fix{}, Hidden: []HiddenGPU{}, Notes: list(machine.Notes)}
	judged.ByName = machine.Device(0).Backend == device.Named
	for _, sub := range subjects {
		s := sub.on(machine)
		result := s.judge()
		visible := 0
		var fixes []Fix
		for i, gpu := range result.gpus {
			if gpu.verdict == "" {
				judged.Hidden = addNew(judged.Hidden, HiddenGPU{i, s.gpus[i].Name, s.gpus[i].Target, gpu.seen.HiddenBy})
				continue
			}
			visible++
			if !s.repeats(result, i) {
				fixes = s.fixes(result, i)
			}
			judged.GPUs = append(judged.GPUs, s.describeGPU(result, i, fixes))
			judged.Verdict = worse(judged.Verdict, gpu.verdict)
		}
		if visible == 0 {
			var verdict Verdict
			verdict, judged.Cause, judged.Fixes = s.explainNoGPU(result)
			judged.Verdict = worse(judged.Verdict, verdict)
		}
	}
	return judged
}

func (s scenario) describeGPU(result outcome, i int, fixes []Fix) GPU {
	judged := result.gpus[i]
	gpu := GPU{
		Install: s.install.Root, Index: i, Name: cmp.Or(s.gpus[i].Name, string(s.gpus[i].Target.Processor), "an AMD GPU"),
		Target: s.gpus[i].Target, SeenAs: judged.seen.Target,
		Verdict: judged.verdict, Cause: judged.cause, Error: judged.symptom,
		Parts: make([]Part, len(judged.parts)), Fixes: fixes, Warnings: s.warnings(result, i),
	}
	if s.gpus[i].Target.SRAMECC == target.Any && s.env[device.EnvSRAMECC] == "" {
		gpu.SeenAs.SRAMECC = target.Any // the state in the run was a guess
	}
	for p, found := range judged.parts {
		part := &s.parts[p]
		gpu.Parts[p] = Part{Path: part.Path, Role: part.Role, Verdict: found.verdict, Cause: found.cause, Targets: part.targets}
	}
	return gpu
}

// explainNoGPU judges a machine on which a program would see no GPU.
func (s scenario) explainNoGPU(result outcome) (verdict Verdict, cause string, fixes []Fix) {
	var variables []string
	for _, gpu := range result.gpus {
		if gpu.seen.HiddenBy != "" {
			variables = addNew(variables, s.quote(gpu.seen.HiddenBy))
		}
	}
	if len(variables) == 0 {
		return Unknown, "the machine has no AMD GPU that a program can reach", []Fix{}
	}
	cause = english.List(variables, 0) + english.Plural(len(variables), " leaves", " leave") + " no GPU visible"
	for i, gpu := range result.gpus {
		if gpu.seen.State == device.Hidden && len(fixes) == 0 {
			fixes = s.fixes(result, i)
		}
	}
	return Fails, cause, list(fixes)
}
