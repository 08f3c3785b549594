package launch

import (
	"fmt"

	"github.com/gfxkit/gfxkit/target"
)

// Mode is how code is compiled for a processor that has a choice.
type Mode struct {
	// WaveSize is 32 or 64. Zero stands for the processor's default.
	WaveSize int
	// CUMode keeps blocks to one compute unit where the processor pairs them (-mcumode).
	CUMode bool
}

// Budget is what a kernel's attributes mean on one processor, by the rules of LLVM 22.
// It is for a kernel with no LDS and no flat access to its stack.
type Budget struct {
	WaveSize int
	// MinBlock and MaxBlock are the range of work-items in a block that the back end assumes.
	MinBlock, MaxBlock int
	// VGPRs and SGPRs are the most that the kernel gets before it spills. They count as
	// those of [Resources] do: with AGPRs where both come from one file, and with VCC
	// and the other special registers.
	VGPRs, SGPRs int
	// MinWaves is the occupancy of a kernel that takes all of these registers, and
	// MaxWaves that of a kernel that takes few.
	MinWaves, MaxWaves int
	// Unmet has one line for each request that the back end drops, changes or cannot meet.
	Unmet []string
}

// Budget returns what ir allows on a target. A SPIR-V maximum counts as the flat size
// that it comes back as. It fails for a processor or wave size that the table lacks, and
// for a value that is not a list of numbers.
func (ir IR) Budget(id target.ID, mode Mode) (Budget, error) {
	u, err := newComputeUnit(id.Processor, mode.WaveSize, mode.CUMode)
	if err != nil {
		return Budget{}, err
	}
	b := budgeter{u: u, scalars: scalarFileOf(id), ir: ir}
	b.WaveSize = u.waveSize
	b.chooseBlocks()
	least, most := b.chooseWaves()
	b.chooseVGPRs(id.Processor, least, most)
	b.chooseSGPRs(least, most)

	// A maximum is enforced by padding the register counts in the kernel's descriptor.
	byBlocks := u.wavesByBlocks(b.MinBlock, b.MaxBlock, 0)
	b.MaxWaves = min(byBlocks, u.wavesByVGPRs(u.fewestVGPRs(most)), u.wavesBySGPRs(b.scalars.padded(most)))
	b.MinWaves = min(b.MaxWaves, u.wavesByVGPRs(b.VGPRs), u.wavesBySGPRs(b.SGPRs))
	switch {
	case !b.wavesAccepted:
	case b.MaxWaves < least:
		b.unmet(wavesKey, "cannot be met: the registers allow no more than %d waves", b.MaxWaves)
	case b.MaxWaves > most:
		b.unmet(wavesKey, "cannot be met: padding the registers brings the maximum down only to %d waves", b.MaxWaves)
	}
	if b.err != nil {
		return Budget{}, b.err
	}
	return b.Budget, nil
}

// budgeter takes the back end's decisions in its order.
type budgeter struct {
	Budget
	u             computeUnit
	scalars       scalarFile
	ir            IR
	wavesAccepted bool
	err           error
}

func (b *budgeter) request(key string, fewest, most int) []int {
	numbers, err := b.ir.numbers(key, fewest, most)
	if err != nil {
		b.err = err
	}
	return numbers
}

func (b *budgeter) unmet(key, format string, args ...any) {
	b.Unmet = append(b.Unmet, fmt.Sprintf("%q=%q ", key, b.ir.Attributes[key])+fmt.Sprintf(format, args...))
}

func (b *budgeter) chooseBlocks() {
	b.MinBlock, b.MaxBlock = 1, largestBlock
	size := b.request(flatKey, 2, 2)
	name := fmt.Sprintf("%q=%q", flatKey, b.ir.Attributes[flatKey])
	if maximum := b.ir.Metadata[maximumKey]; size == nil && len(maximum) > 0 {
		size, name = []int{1, int(min(maximum[0], largestBlock+1))}, fmt.Sprintf("!%s of %d", maximumKey, maximum[0])
	}
	switch {
	case size == nil:
	case size[0] < 1 || size[0] > size[1] || size[1] > largestBlock:
		b.Unmet = append(b.Unmet, fmt.Sprintf("%s is dropped: a block has 1 to %d work-items, and that range is used", name, largestBlock))
	default:
		b.MinBlock, b.MaxBlock = size[0], size[1]
	}
	if shape := b.ir.Metadata[reqdKey]; len(shape) == 3 {
		items := float64(shape[0]) * float64(shape[1]) * float64(shape[2])
		if items < float64(b.MinBlock) || items > float64(b.MaxBlock) {
			b.Unmet = append(b.Unmet, fmt.Sprintf("!%s of %s cannot be met: the kernel is compiled for blocks of %d to %d work-items",
				reqdKey, joinNumbers(shape, " x "), b.MinBlock, b.MaxBlock))
		}
	}
}

// chooseWaves returns the range of waves that the back end aims for.
func (b *budgeter) chooseWaves() (least, most int) {
	slots := b.u.limits.WavesPerSIMD
	most = b.u.wavesByBlocks(b.MinBlock, b.MaxBlock, 0)
	least = min(ceilDiv(b.u.wavesIn(b.MaxBlock), b.u.simds), most)
	waves := b.request(wavesKey, 1, 2)
	if len(waves) == 1 {
		waves = append(waves, slots)
	}
	switch {
	case waves == nil:
	case waves[0] > slots || waves[1] > slots:
		b.unmet(wavesKey, "is dropped: a SIMD holds at most %d waves", slots)
	case waves[0] > waves[1]:
		b.unmet(wavesKey, "is dropped: its minimum is above its maximum")
	case waves[0] < least:
		b.unmet(wavesKey, "is dropped: one block of %d work-items already needs %d waves on a SIMD", b.MaxBlock, least)
	case waves[0] > most:
		b.unmet(wavesKey, "is dropped: blocks of %d to %d work-items allow at most %d waves", b.MinBlock, b.MaxBlock, most)
	default:
		b.wavesAccepted = true
		return waves[0], min(waves[1], most)
	}
	return least, most
}

func (b *budgeter) chooseVGPRs(p target.Processor, least, most int) {
	b.VGPRs = b.u.vgprsFor(least)
	request := b.request(vgprKey, 1, 1)
	if request == nil {
		return
	}
	wanted, doubled := request[0], ""
	// Where AGPRs come from the same file, the request is for that many of each.
	const namedVGPRs = 256
	if p.Has(target.AGPRs) && b.u.vgprs.PerWave > namedVGPRs && wanted != b.VGPRs {
		wanted, doubled = 2*wanted, " (it counts twice here, for the AGPRs)"
	}
	switch fewest := b.u.fewestVGPRs(most); {
	case wanted > b.VGPRs:
		b.unmet(vgprKey, "is lowered%s: %s allows %d VGPRs", doubled, b.reason(least), b.VGPRs)
	case wanted < fewest:
		b.VGPRs = fewest
		b.unmet(vgprKey, "is raised%s: a maximum of %d waves reserves %d VGPRs in any case", doubled, most, fewest)
	default:
		b.VGPRs = wanted
	}
}

func (b *budgeter) reason(least int) string {
	if least == 1 {
		return "the processor"
	}
	return fmt.Sprintf("a minimum of %d waves", least)
}

// fewestVGPRs is the count to which LLVM pads a kernel to keep it to this many waves.
func (u *computeUnit) fewestVGPRs(waves int) int {
	share := func(waves int) int { return u.vgprs.Total / waves / u.vgprs.Granule * u.vgprs.Granule }
	waves = max(waves, u.wavesByVGPRs(u.vgprs.PerWave))
	if share(waves) == share(u.limits.WavesPerSIMD) {
		return 0
	}
	return min(1+min(share(waves)-u.vgprs.Granule, share(waves+1)), u.vgprs.PerWave)
}

func (b *budgeter) chooseSGPRs(least, most int) {
	s := &b.scalars
	b.SGPRs = s.allocated(s.most(least))
	request := b.request(sgprKey, 1, 1)
	switch {
	case request == nil:
	case s.fixed != 0:
		if request[0] != s.fixed {
			b.unmet(sgprKey, "is dropped: every kernel on this processor has %d SGPRs", s.fixed)
		}
	case request[0] <= s.special:
		b.unmet(sgprKey, "is dropped: the special registers alone take %d SGPRs", s.special)
	case request[0] > s.most(least):
		b.unmet(sgprKey, "is dropped: %s allows %d SGPRs", b.reason(least), b.SGPRs)
	case request[0] < s.fewest(most):
		b.unmet(sgprKey, "is dropped: a maximum of %d waves reserves %d SGPRs in any case", most, s.fewest(most))
	default:
		b.SGPRs = s.allocated(request[0])
		if b.SGPRs < request[0] {
			b.unmet(sgprKey, "is lowered: the processor allows %d SGPRs", b.SGPRs)
		} else if request[0] < mostInputSGPRs {
			b.unmet(sgprKey, "may be raised: a kernel's inputs arrive in up to %d SGPRs", mostInputSGPRs)
		}
	}
}
