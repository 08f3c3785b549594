package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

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
