package launch

import "github.com/gfxkit/gfxkit/target"

const (
	// trapHandlerSGPRs are set aside for the trap handler in each wave.
	trapHandlerSGPRs = 16
	// maxInputSGPRs is the most SGPRs that the hardware initialises before a kernel starts.
	maxInputSGPRs = 22
)

// The special registers that count as SGPRs. Each count includes the registers before it.
const (
	withVCC         = 2
	withXNACKMask   = 4
	withFlatScratch = 6
)

// sgprFile describes a processor's scalar registers, as LLVM's register allocator sees them.
type sgprFile struct {
	// total is what the waves of a SIMD share, in multiples of granule. It is 0 where each wave has its own.
	total, granule int
	// perWave is the most that one wave can have, and addressable the most that instructions can name.
	perWave, addressable int
	// special counts VCC, the XNACK mask and the flat scratch base, where they are in use.
	special int
	// fixed is the count that every kernel must claim on processors with a hardware bug, and otherwise 0.
	fixed int
	// wavesPerSIMD is the number of wave slots.
	wavesPerSIMD int
}

func newSGPRFile(id target.ID) sgprFile {
	p := id.Processor
	isa := p.ISA()
	var file sgprFile
	switch {
	case isa.Major < 8:
		file = sgprFile{total: 512, granule: 8, perWave: 104, addressable: 104, special: withVCC}
	case isa.Major < 10:
		file = sgprFile{total: 800, granule: 16, perWave: 112, addressable: 102, special: gfx8And9SpecialSGPRs(id)}
	default:
		file = sgprFile{perWave: 108, addressable: 106, special: withVCC}
	}
	if p == "gfx802" || p == "gfx805" {
		file.fixed = 96
	}
	file.wavesPerSIMD = p.Limits().WavesPerSIMD
	return file
}

func gfx8And9SpecialSGPRs(id target.ID) int {
	isa := id.Processor.ISA()
	switch {
	case isa.Major == 9 && isa.Minor >= 4: // the hardware always sets up flat scratch
		return withFlatScratch
	case id.Processor.Has(target.XNACK) && id.XNACK != target.Off:
		return withXNACKMask
	}
	return withVCC
}

// share returns the SGPRs that each of this many waves gets of the total.
func (f *sgprFile) share(waves int) int { return roundDown(f.total/waves-trapHandlerSGPRs, f.granule) }

// maxFor returns the largest count that leaves room for this many waves.
func (f *sgprFile) maxFor(waves int) int {
	if f.total == 0 {
		return f.perWave
	}
	return min(f.share(waves), f.perWave)
}

// minFor returns the smallest count that leaves room for no more than this many waves.
func (f *sgprFile) minFor(waves int) int {
	if f.total == 0 || waves >= f.wavesPerSIMD {
		return 0
	}
	return min(f.share(waves+1)+1, f.addressable)
}

// paddedFor returns the count that the descriptor of a small kernel claims under a maximum of waves.
func (f *sgprFile) paddedFor(waves int) int {
	if f.fixed != 0 {
		return f.fixed
	}
	return f.minFor(waves)
}

// usable returns the count that a kernel can reach under a limit.
func (f *sgprFile) usable(limit int) int {
	if f.fixed != 0 {
		return f.fixed
	}
	return min(limit, f.addressable+f.special)
}
