package kernels

import (
	"cmp"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// SpillCause is what denied a kernel the registers that it wanted.
type SpillCause string

// A code object records the largest block, and none of the other attributes that cap registers.
// So the cause is inferred, from where the kernel's count stops.
const (
	// BlockBound is the cap at which the largest block that the kernel allows still fits.
	BlockBound SpillCause = "block_bound"
	// RequiredBlock is the same cap, of a kernel that allows only one block size.
	RequiredBlock SpillCause = "required_block"
	// BelowCap means that the kernel spills although its block allows more registers.
	BelowCap SpillCause = "below_cap"
	// HardwareLimit is the most registers that one wave can have.
	HardwareLimit SpillCause = "hardware_limit"
	// UnknownCause is for a kernel that has more registers than LLVM's rule gives its block.
	UnknownCause SpillCause = "unknown"
)

// Spill explains the spills of one kind of register.
type Spill struct {
	Cause SpillCause `json:"cause"`
	// Cap is how many registers the kernel's largest block allows, counted as in [launch.Budget].
	Cap int `json:"cap"`
	// Lift is the block size that raises the cap, for [BlockBound] and [RequiredBlock].
	Lift Lift `json:"lift,omitzero"`
	// SmallerLift is the largest power of two that raises the cap at all, if that is not Lift.
	// It may be enough, since a value that is spilled twice counts twice.
	SmallerLift Lift `json:"smaller_lift,omitzero"`
	// WGPCap is the cap without -mcumode, if that is higher and the block is the cause.
	WGPCap int `json:"wgp_mode_cap,omitzero"`
	// MinWaves is, for [BelowCap], a minimum occupancy whose cap is where the count stops, if there is one.
	MinWaves int `json:"min_waves,omitzero"`
	// InAGPRs is set if all the spills went to AGPRs, and none to memory.
	InAGPRs bool `json:"in_agprs,omitzero"`
}

// Lift is what a smaller bound on the block size gives and costs.
type Lift struct {
	Block int `json:"block"`
	Cap   int `json:"cap"`
	// WavesPerSIMD is the occupancy if the kernel then uses all of Cap.
	WavesPerSIMD int `json:"waves_per_simd"`
}

// The register allocator keeps a few registers for spilling, and cannot always fill the gaps between
// tuples. So a kernel that spills at a cap may report this many fewer.
const (
	vgprSlack = 7
	sgprSlack = 9
)

// budget returns the registers that the kernel would get with another largest block and minimum occupancy.
func (r *Row) budget(block, minWaves int, cuMode bool) launch.Budget {
	attributes := map[string]string{llvmir.FlatWorkGroupSize: "1," + strconv.Itoa(block)}
	if minWaves > 0 {
		attributes[llvmir.WavesPerEU] = strconv.Itoa(minWaves)
	}
	mode := launch.Mode{WaveSize: r.WaveSize, CUMode: cuMode}
	budget, _ := launch.IR{Attributes: attributes}.Budget(r.Target, mode) // Advice has made sure that it is known
	return budget
}

func (r *Row) blockBound() int { return min(cmp.Or(r.MaxBlock, target.MaxBlock), target.MaxBlock) }

func (r *Row) maxVGPRs() int {
	p := r.Target.Processor
	return p.Limits().VGPRs(cmp.Or(r.WaveSize, p.WaveSize())).PerWave
}

// sharesFileWithAGPRs reports whether VGPRs and AGPRs come out of one cap, as from gfx90a on.
func (r *Row) sharesFileWithAGPRs() bool {
	return r.Target.Processor.Has(target.AGPRs) && r.maxVGPRs() > maxRegistersOfOneKind
}

// stopsAtVGPRs reports whether the kernel's vector registers are what a cap leaves.
func (r *Row) stopsAtVGPRs(limit int) bool {
	reaches := func(count, limit int) bool { return count >= limit-vgprSlack }
	if r.VGPRs > limit+agprAlignment {
		return false
	}
	// A kernel that uses AGPRs gets half of a shared cap for each kind, and spills once either half is full.
	if r.AGPRs > 0 && r.sharesFileWithAGPRs() {
		larger := max(r.VGPRs-r.AGPRs, r.AGPRs)
		if reaches(larger, limit/2) && larger <= limit/2+agprAlignment {
			return true
		}
	}
	return reaches(r.VGPRs, limit)
}

func (r *Row) vgprSpill() *Spill {
	limit := r.budget(r.blockBound(), 0, r.CUMode).VGPRs
	s := &Spill{Cap: limit, InAGPRs: r.AGPRs > 0 && r.ScratchBytes == 0 && !r.DynamicStack}
	switch atCap := r.stopsAtVGPRs(limit); {
	case !atCap && r.VGPRs > limit:
		s.Cause = UnknownCause
	case !atCap:
		s.Cause = BelowCap
		s.MinWaves = r.minWavesFor(limit)
	case limit == r.maxVGPRs():
		s.Cause = HardwareLimit
	default:
		s.Cause = BlockBound
		if r.HasRequiredBlock() {
			s.Cause = RequiredBlock
		}
		s.Lift = r.lift(limit + min(r.VGPRSpills, r.maxVGPRs()))
		if least := r.lift(limit + 1); least != s.Lift {
			s.SmallerLift = least
		}
		if wgpCap := r.budget(r.blockBound(), 0, false).VGPRs; wgpCap > limit {
			s.WGPCap = wgpCap
		}
	}
	return s
}

// minWavesFor returns the minimum occupancy with the lowest cap that the kernel's VGPRs stop at, or 0.
// Of several with that cap it returns the highest, which is the occupancy that results.
func (r *Row) minWavesFor(blockCap int) int {
	for waves := r.Target.Processor.Limits().WavesPerSIMD; waves > 1; waves-- {
		limit := r.budget(r.blockBound(), waves, r.CUMode).VGPRs
		if limit < blockCap && r.VGPRs <= limit && r.stopsAtVGPRs(limit) {
			return waves
		}
	}
	return 0
}

// lift returns the largest power of two whose cap has room for the wanted VGPRs,
// or else the largest that gives all that the hardware has.
func (r *Row) lift(wanted int) Lift {
	wanted = min(wanted, r.maxVGPRs())
	block := target.MaxBlock
	limit := r.budget(block, 0, r.CUMode).VGPRs
	for limit < wanted && block > 1 {
		block /= 2
		limit = r.budget(block, 0, r.CUMode).VGPRs
	}
	lifted := r.Resources
	lifted.VGPRs, lifted.ReservedVGPRs, lifted.MaxBlock = limit, 0, block
	if r.HasRequiredBlock() {
		lifted.RequiredBlock = [3]int{block, 1, 1}
	}
	return Lift{Block: block, Cap: limit, WavesPerSIMD: compilerWaves(r.Target.Processor, lifted)}
}

// sgprSpill has only two causes, since even a block of 1,024 leaves each wave all its SGPRs.
func (r *Row) sgprSpill() *Spill {
	limit := r.budget(r.blockBound(), 0, r.CUMode).SGPRs
	below := r.SGPRs < limit-sgprSlack
	for waves := r.Target.Processor.Limits().WavesPerSIMD; waves > 1 && !below; waves-- {
		lower := r.budget(r.blockBound(), waves, r.CUMode).SGPRs
		below = lower < limit && r.SGPRs < lower // at the hardware's limit, the count can equal the next lower cap
	}
	if below {
		return &Spill{Cause: BelowCap, Cap: limit}
	}
	return &Spill{Cause: HardwareLimit, Cap: max(limit, r.SGPRs)} // the budget leaves out flat scratch
}
