package rocm

import "github.com/gfxkit/gfxkit/target"

// Experience is what users have reported of an override.
type Experience uint8

// The experiences, from the best to the worst.
const (
	WidelyWorks Experience = iota
	SometimesReported
	MixedReports
	Unconfirmed
)

// overrideReports grades running the code of one processor on another.
//
// Source: threads in the public trackers of ROCm, PyTorch, Ollama and llama.cpp. The grades are model-labelled.
var overrideReports = [...]struct {
	gpu, as    target.Processor
	experience Experience
}{
	{"gfx90c", "gfx900", MixedReports},
	{"gfx1031", "gfx1030", WidelyWorks},
	{"gfx1032", "gfx1030", WidelyWorks},
	{"gfx1033", "gfx1030", MixedReports},
	{"gfx1035", "gfx1030", MixedReports},
	{"gfx1036", "gfx1030", MixedReports},
	{"gfx1101", "gfx1100", WidelyWorks},
	{"gfx1102", "gfx1100", MixedReports},
	{"gfx1103", "gfx1100", MixedReports},
	{"gfx1103", "gfx1102", SometimesReported},
	{"gfx1150", "gfx1100", MixedReports},
	{"gfx1150", "gfx1151", MixedReports},
	{"gfx1151", "gfx1100", WidelyWorks},
	{"gfx1152", "gfx1150", WidelyWorks},
}

// OverrideExperience returns what users report of running code for as on gpu.
func OverrideExperience(gpu, as target.Processor) Experience {
	for _, row := range overrideReports {
		if row.gpu == gpu && row.as == as {
			return row.experience
		}
	}
	return Unconfirmed
}
