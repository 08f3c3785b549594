package launch

import "github.com/gfxkit/gfxkit/target"

const (
	// trapSGPRs go to the trap handler, for each wave.
	trapSGPRs = 16
	// mostInputSGPRs is what the hardware can fill in before a kernel starts.
	mostInputSGPRs = 22
)

// scalarFile is a processor's scalar registers, as LLVM's allocator sees them.
type scalarFile struct {
	// total is shared by the waves of a SIMD, in steps of granule. It is 0 where each wave has its own.
	total, granule int
	// perWave is the most for one wave, and numbered the most that instructions can name.
	perWave, numbered int
	// special counts VCC, the XNACK mask and the flat scratch base.
	special int
	// fixed is the count that every kernel must claim, on processors with a hardware bug.
	fixed int
	slots int
}

func scalarFileOf(id target.ID) scalarFile {
	p := id.Processor
	s := scalarFile{perWave: 108, numbered: 106, special: 2, slots: p.Limits().WavesPerSIMD}
	switch isa := p.ISA(); {
	case isa.Major >= 10:
		return s
	case isa.Major < 8:
		s.total, s.granule, s.perWave, s.numbered = 512, 8, 104, 104
		return s
	case isa.Major == 9 && isa.Minor >= 4: // the hardware always sets up flat scratch
		s.special = 6
	case p.Has(target.XNACK) && id.XNACK != target.Off:
		s.special = 4
	case p == "gfx802" || p == "gfx805":
		s.fixed = 96
	}
	s.total, s.granule, s.perWave, s.numbered = 800, 16, 112, 102
	return s
}

func (s *scalarFile) share(waves int) int { return (s.total/waves - trapSGPRs) / s.granule * s.granule }

// most is the largest count that leaves room for this many waves.
func (s *scalarFile) most(waves int) int {
	if s.total == 0 {
		return s.perWave
	}
	return min(s.share(waves), s.perWave)
}

// fewest is the smallest count that leaves no room for more than this many waves.
func (s *scalarFile) fewest(waves int) int {
	if s.total == 0 || waves >= s.slots {
		return 0
	}
	return min(s.share(waves+1)+1, s.numbered)
}

// padded is what the descriptor of a small kernel claims under a maximum of waves.
func (s *scalarFile) padded(waves int) int {
	if s.fixed != 0 {
		return s.fixed
	}
	return s.fewest(waves)
}

// allocated is the count that a kernel reaches under a limit.
func (s *scalarFile) allocated(limit int) int {
	if s.fixed != 0 {
		return s.fixed
	}
	return min(limit, s.numbered+s.special)
}
