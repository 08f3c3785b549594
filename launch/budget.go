package launch

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/target"
)

// Mode holds the compiler options that select how waves run, on processors that have a choice.
type Mode struct {
	// WaveSize is 32 or 64. Zero means the processor's default.
	WaveSize int
	// CUMode keeps each work-group on one compute unit of a work-group processor (-mcumode).
	CUMode bool
}

// Budget is the registers and the occupancy that a kernel's attributes allow on one processor,
// by the rules of LLVM 22. It assumes a kernel with no LDS and no flat access to its stack.
type Budget struct {
	// WaveSize is the number of work-items in a wave.
	WaveSize int
	// MinBlock and MaxBlock are the range of work-group sizes that the back end compiles for.
	MinBlock, MaxBlock int
	// VGPRs and SGPRs are the registers that the kernel can use before it spills to memory.
	// They are counted as in [Resources]: with AGPRs where both come from one register file,
	// and with VCC and the other special registers.
	VGPRs, SGPRs int
	// MinWaves is the occupancy of a kernel that uses all of these registers, and
	// MaxWaves that of a kernel that uses few.
	MinWaves, MaxWaves int
	// Unmet has one line for each request that the back end drops, changes or cannot meet.
	Unmet []string
}

// Budget returns what ir allows on a target. SPIR-V's !max_work_group_size counts as the
// flat work-group size that it is translated to. Budget fails for a processor or wave size
// that is not known, and for an attribute whose value is not a list of numbers.
func (ir IR) Budget(id target.ID, mode Mode) (Budget, error) {
	unit, err := newComputeUnit(id.Processor, mode.WaveSize, mode.CUMode)
	if err != nil {
		return Budget{}, err
	}
	b := budgetBuilder{ir: ir, unit: unit, sgprs: newSGPRFile(id), budget: Budget{WaveSize: unit.waveSize}}
	// Each step depends on those before it, as in the back end.
	b.setBlockRange()
	b.checkRequiredBlock()
	b.setWaveRange()
	b.setVGPRs(id.Processor)
	b.setSGPRs()
	b.setOccupancy()
	if b.err != nil {
		return Budget{}, b.err
	}
	return b.budget, nil
}

// budgetBuilder repeats the decisions of LLVM's back end for one kernel.
type budgetBuilder struct {
	ir    IR
	unit  computeUnit
	sgprs sgprFile

	// minWaves and maxWaves are the range of occupancy that the back end aims for.
	minWaves, maxWaves int
	// wavesRequested is set if that range comes from the kernel's amdgpu-waves-per-eu.
	wavesRequested bool

	budget Budget
	err    error
}

// requested returns the numbers of an attribute, or nil if it is absent or malformed.
func (b *budgetBuilder) requested(name string, minCount, maxCount int) []int {
	numbers, err := b.ir.numbers(name, minCount, maxCount)
	if err != nil {
		b.err = err
	}
	return numbers
}

// quote returns an attribute and its value, for a message.
func (b *budgetBuilder) quote(name string) string {
	return fmt.Sprintf("%q=%q", name, b.ir.Attributes[name])
}

// unmet records what becomes of a request that the back end does not follow.
func (b *budgetBuilder) unmet(request, format string, args ...any) {
	b.budget.Unmet = append(b.budget.Unmet, request+" "+fmt.Sprintf(format, args...))
}

func (b *budgetBuilder) setBlockRange() {
	b.budget.MinBlock, b.budget.MaxBlock = 1, target.MaxBlock
	sizes := b.requested(llvmir.FlatWorkGroupSize, 2, 2)
	request := b.quote(llvmir.FlatWorkGroupSize)
	spirvMax := b.ir.Metadata[llvmir.MaxWorkGroupSize]
	if sizes == nil && len(spirvMax) > 0 {
		sizes = []int{1, int(min(spirvMax[0], target.MaxBlock+1))}
		request = fmt.Sprintf("!%s of %d", llvmir.MaxWorkGroupSize, spirvMax[0])
	}
	if sizes == nil {
		return
	}
	minimum, maximum := sizes[0], sizes[1]
	if minimum < 1 || minimum > maximum || maximum > target.MaxBlock {
		b.unmet(request, "is dropped: a block has 1 to %d work-items, and that range is used", target.MaxBlock)
		return
	}
	b.budget.MinBlock, b.budget.MaxBlock = minimum, maximum
}

func (b *budgetBuilder) checkRequiredBlock() {
	size := b.ir.Metadata[llvmir.ReqdWorkGroupSize]
	if len(size) != 3 {
		return
	}
	items := float64(size[0]) * float64(size[1]) * float64(size[2]) // it can overflow 64 bits
	if items < float64(b.budget.MinBlock) || items > float64(b.budget.MaxBlock) {
		request := fmt.Sprintf("!%s of %s", llvmir.ReqdWorkGroupSize, joinNumbers(size, " x "))
		b.unmet(request, "cannot be met: the kernel is compiled for blocks of %d to %d work-items",
			b.budget.MinBlock, b.budget.MaxBlock)
	}
}

func (b *budgetBuilder) setWaveRange() {
	minBlock, maxBlock := b.budget.MinBlock, b.budget.MaxBlock
	b.maxWaves = b.unit.wavesByBlocks(minBlock, maxBlock, 0)
	b.minWaves = min(ceilDiv(b.unit.wavesInBlock(maxBlock), b.unit.simds), b.maxWaves)
	waves := b.requested(llvmir.WavesPerEU, 1, 2)
	if waves == nil {
		return
	}
	slots := b.unit.limits.WavesPerSIMD
	minimum, maximum := waves[0], slots
	if len(waves) > 1 {
		maximum = waves[1]
	}
	request := b.quote(llvmir.WavesPerEU)
	switch {
	case minimum > slots || maximum > slots:
		b.unmet(request, "is dropped: a SIMD holds at most %d waves", slots)
	case minimum > maximum:
		b.unmet(request, "is dropped: its minimum is above its maximum")
	case minimum < b.minWaves:
		b.unmet(request, "is dropped: one block of %d work-items already needs %d waves on a SIMD",
			maxBlock, b.minWaves)
	case minimum > b.maxWaves:
		b.unmet(request, "is dropped: blocks of %d to %d work-items allow at most %d waves",
			minBlock, maxBlock, b.maxWaves)
	default:
		b.minWaves, b.maxWaves = minimum, min(maximum, b.maxWaves)
		b.wavesRequested = true
	}
}

func (b *budgetBuilder) setVGPRs(p target.Processor) {
	available := b.unit.maxVGPRsFor(b.minWaves)
	b.budget.VGPRs = available
	numbers := b.requested(llvmir.NumVGPR, 1, 1)
	if numbers == nil {
		return
	}
	count, note := numbers[0], ""
	// Where AGPRs come from the same register file, the request is for that many of each.
	const addressableVGPRs = 256
	sharedWithAGPRs := p.Has(target.AGPRs) && b.unit.vgprs.PerWave > addressableVGPRs
	if sharedWithAGPRs && count != available {
		count *= 2
		note = " (it counts twice here, for the AGPRs)"
	}
	request := b.quote(llvmir.NumVGPR)
	reserved := b.unit.paddedVGPRsFor(b.maxWaves)
	switch {
	case count > available:
		b.unmet(request, "is lowered%s: %s allows %d VGPRs", note, b.registerLimit(), available)
	case count < reserved:
		b.budget.VGPRs = reserved
		b.unmet(request, "is raised%s: a maximum of %d waves reserves %d VGPRs in any case", note, b.maxWaves, reserved)
	default:
		b.budget.VGPRs = count
	}
}

func (b *budgetBuilder) setSGPRs() {
	file := &b.sgprs
	available, reserved := file.maxFor(b.minWaves), file.minFor(b.maxWaves)
	b.budget.SGPRs = file.usable(available)
	numbers := b.requested(llvmir.NumSGPR, 1, 1)
	if numbers == nil {
		return
	}
	count, request := numbers[0], b.quote(llvmir.NumSGPR)
	switch {
	case file.fixed != 0:
		if count != file.fixed {
			b.unmet(request, "is dropped: every kernel on this processor has %d SGPRs", file.fixed)
		}
	case count <= file.special:
		b.unmet(request, "is dropped: the special registers alone take %d SGPRs", file.special)
	case count > available:
		b.unmet(request, "is dropped: %s allows %d SGPRs", b.registerLimit(), b.budget.SGPRs)
	case count < reserved:
		b.unmet(request, "is dropped: a maximum of %d waves reserves %d SGPRs in any case", b.maxWaves, reserved)
	default:
		b.budget.SGPRs = file.usable(count)
		if b.budget.SGPRs < count {
			b.unmet(request, "is lowered: the processor allows %d SGPRs", b.budget.SGPRs)
		} else if count < maxInputSGPRs {
			b.unmet(request, "may be raised: a kernel's inputs arrive in up to %d SGPRs", maxInputSGPRs)
		}
	}
}

// registerLimit names what limits the registers, for a message.
func (b *budgetBuilder) registerLimit() string {
	if b.minWaves == 1 {
		return "the processor"
	}
	return fmt.Sprintf("a minimum of %d waves", b.minWaves)
}

func (b *budgetBuilder) setOccupancy() {
	unit, budget := &b.unit, &b.budget
	// The back end enforces a maximum of waves by padding the register counts in the kernel descriptor.
	budget.MaxWaves = min(
		unit.wavesByBlocks(budget.MinBlock, budget.MaxBlock, 0),
		unit.wavesByVGPRs(unit.paddedVGPRsFor(b.maxWaves)),
		unit.wavesBySGPRs(b.sgprs.paddedFor(b.maxWaves)),
	)
	budget.MinWaves = min(budget.MaxWaves, unit.wavesByVGPRs(budget.VGPRs), unit.wavesBySGPRs(budget.SGPRs))
	if !b.wavesRequested {
		return
	}
	request := b.quote(llvmir.WavesPerEU)
	switch {
	case budget.MaxWaves < b.minWaves:
		b.unmet(request, "cannot be met: the registers allow no more than %d waves", budget.MaxWaves)
	case budget.MaxWaves > b.maxWaves:
		b.unmet(request, "cannot be met: padding the registers brings the maximum down only to %d waves",
			budget.MaxWaves)
	}
}
