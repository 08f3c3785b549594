package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// knownProcessors says which releases of HIP and ROCr know a processor. Both must.
// rocr is given only where it differs. Knowing a processor is not official support for it.
//
// Source: each tag of ROCm/ROCR-Runtime core/runtime/isa.cpp and ROCm/clr rocclr/device/device.cpp.
var knownProcessors = [...]struct {
	processors processors
	hip, rocr  History
}{
	{
		processors: processors{"gfx700", "gfx701", "gfx702"},
		hip:        History{{0, Yes}, {6_03, No}},
		rocr:       History{{0, Yes}, {7_00, No}},
	},
	{processors: processors{"gfx801", "gfx802", "gfx803", "gfx805", "gfx810"}, hip: History{{0, Yes}, {7_00, No}}},
	{processors: processors{"gfx900", "gfx902", "gfx904", "gfx906", "gfx908"}, hip: History{{0, Yes}}},
	{processors: processors{"gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031", "gfx1032"}, hip: History{{0, Yes}}},
	{processors: processors{"gfx1033"}, hip: History{{4_02, Yes}}},
	{processors: processors{"gfx90a", "gfx90c"}, hip: History{{4_03, Yes}}},
	{processors: processors{"gfx909"}, rocr: History{{4_03, Yes}}},
	{processors: processors{"gfx1034", "gfx1035"}, hip: History{{4_05, Yes}}},
	{processors: processors{"gfx1013"}, hip: History{{5_00, Yes}}},
	{processors: processors{"gfx1036", "gfx1100", "gfx1102", "gfx1103"}, hip: History{{5_03, Yes}}},
	{processors: processors{"gfx1101"}, hip: History{{5_05, Yes}}},
	{processors: processors{"gfx940", "gfx941"}, hip: History{{5_07, Yes}, {6_04, No}}},
	{processors: processors{"gfx942"}, hip: History{{5_07, Yes}}},
	{processors: processors{"gfx1150", "gfx1151"}, hip: History{{6_01, Yes}}},
	{processors: processors{"gfx1200", "gfx1201"}, hip: History{{6_02, Yes}}},
	{processors: processors{"gfx1152"}, hip: History{{6_04, Yes}}, rocr: History{{6_03, Yes}}},
	{processors: processors{"gfx1153"}, hip: History{{6_04, Yes}}},
	{processors: processors{"gfx950"}, hip: History{{7_00, Yes}}, rocr: History{{6_04, Yes}}},
	{processors: processors{"gfx1250"}, hip: History{{7_09, Unsure}, {7_14, Yes}}},
	{processors: processors{"gfx1251"}, hip: History{{7_14, Unsure}}},
	{processors: processors{"gfx1250-strict"}, hip: History{{10_01, Yes}}}, // ROCm/rocm-systems#10680
	{processors: processors{"gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx1310"}, hip: History{{7_12, Unsure}}},
}

type processors = []target.Processor

// UnlistedProcessor is the history of a processor that is newer than package target.
var UnlistedProcessor = History{{7_12, Unsure}}

// ProcessorHistory returns the releases in which HIP and ROCr know a processor.
func ProcessorHistory(p target.Processor) (hip, rocr History) {
	for _, row := range knownProcessors {
		if !slices.Contains(row.processors, p) {
			continue
		}
		if row.rocr == nil {
			return row.hip, row.hip
		}
		return row.hip, row.rocr
	}
	return nil, nil
}

// IsMisnumbered reports whether the HIP of [OwnUnbundlerMisreadsHeaders] has the wrong ELF machine value for
// a processor. Its table is shifted from gfx1100's on.
//
// Source: measured; ROCm/clr hipamd/src/amd_hsa_elf.hpp at rocm-5.7.1 and rocm-6.0.2.
func IsMisnumbered(p target.Processor) bool {
	return p.ELFMachine() >= target.Processor("gfx1100").ELFMachine()
}
