package kernels

import (
	"cmp"
	"slices"
	"strings"
)

// KernelChange is a kernel whose spills, scratch or occupancy changed.
type KernelChange struct {
	// Old is nil for a kernel that is new and spills. Its target may have other features than that of New.
	Old, New *Row
	Kind     ChangeKind
	Ruling
}

// Renamed reports whether the kernel was paired with an old one that has another symbol.
// Then Old, like New, has its demangled name.
func (c *KernelChange) Renamed() bool { return c.Old != nil && !sameSymbol(c.Old, c.New) }

// ChangeKind says what happened to a kernel.
type ChangeKind string

const (
	// Worse is a kernel that spills more, uses more scratch or has lower occupancy, and is no TradeOff.
	Worse ChangeKind = "worse"
	// NewSpilling is a kernel that only the new build has, and that spills.
	NewSpilling ChangeKind = "new"
	// TradeOff is a kernel that spills fewer VGPRs at lower occupancy, and is worse in nothing else.
	TradeOff ChangeKind = "trade_off"
	// Better is a kernel that is worse in nothing.
	Better ChangeKind = "better"

	unchanged ChangeKind = ""
)

// judge compares a kernel's two builds. oldRow is nil for a new kernel.
func judge(oldRow, newRow *Row, allow Allowance) KernelChange {
	c := KernelChange{Old: oldRow, New: newRow}
	added := c.addedCosts()
	// A spilled VGPR goes to memory, and to keep it in a register takes waves. Only a measurement can tell
	// which is faster. An SGPR spills to a VGPR, which is too cheap to be worth a wave.
	unexplained := added
	if added.vgprSpills < 0 {
		unexplained.lostWaves = 0
	}
	switch {
	case added == costs{}:
		return c
	case oldRow == nil:
		c.Kind = NewSpilling
	case unexplained.exceed(Allowance{}):
		c.Kind = Worse
	case added.lostWaves > 0:
		c.Kind = TradeOff
	default:
		c.Kind = Better
	}
	judged := added
	if allow.TradeOffs {
		judged = unexplained
	}
	if added.exceed(Allowance{}) {
		c.Ruling = ruleOnLoss(!judged.exceed(allow))
	}
	return c
}

// costs is the figures that a diff watches. For each, higher is worse.
type costs struct {
	vgprSpills, sgprSpills, scratch, dynamicStack, lostWaves int
}

func costsOf(r *Row) costs {
	return costs{
		vgprSpills:   r.VGPRSpills,
		sgprSpills:   r.SGPRSpills,
		scratch:      r.ScratchBytes,
		dynamicStack: oneIf(r.DynamicStack),
		lostWaves:    -r.Compiler.WavesPerSIMD,
	}
}

// addedCosts returns by how much each cost rose. Of a new kernel, only the spills count.
func (c *KernelChange) addedCosts() costs {
	if c.Old == nil {
		return costs{vgprSpills: c.New.VGPRSpills, sgprSpills: c.New.SGPRSpills}
	}
	added := costs{
		vgprSpills:   c.New.VGPRSpills - c.Old.VGPRSpills,
		sgprSpills:   c.New.SGPRSpills - c.Old.SGPRSpills,
		scratch:      c.New.ScratchBytes - c.Old.ScratchBytes,
		dynamicStack: oneIf(c.New.DynamicStack) - oneIf(c.Old.DynamicStack),
	}
	oldWaves, newWaves := c.Old.Compiler.WavesPerSIMD, c.New.Compiler.WavesPerSIMD
	if oldWaves > 0 && newWaves > 0 {
		added.lostWaves = oldWaves - newWaves
	}
	return added
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (c costs) exceed(allow Allowance) bool {
	// Each spilled VGPR takes four bytes of scratch, and the whole is rounded up.
	// Allowing the spills would be of no use if that counted against them.
	const bytesPerSpill, scratchRounding = 4, 16
	if c.vgprSpills > 0 && allow.VGPRSpills != 0 {
		c.scratch -= c.vgprSpills*bytesPerSpill + scratchRounding
	}
	over := func(added, allowed int) bool { return allowed >= 0 && added > allowed }
	unboundedScratch := c.dynamicStack > 0 && allow.ScratchBytes >= 0
	return over(c.vgprSpills, allow.VGPRSpills) ||
		over(c.sgprSpills, allow.SGPRSpills) ||
		over(c.lostWaves, allow.Waves) ||
		over(c.scratch, allow.ScratchBytes) ||
		unboundedScratch
}

// graverFirst puts regressions first, then goes by the kind of change, and then by its size.
func graverFirst(a, b KernelChange) int {
	kinds := []ChangeKind{Worse, NewSpilling, TradeOff, unchanged, Better}
	x, y := a.addedCosts(), b.addedCosts()
	return cmp.Or(
		oneIf(b.Regression)-oneIf(a.Regression),
		slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
		y.vgprSpills-x.vgprSpills,
		y.scratch-x.scratch,
		y.lostWaves-x.lostWaves,
		y.sgprSpills-x.sgprSpills,
	)
}

func worstChangeFirst(a, b KernelChange) int {
	if order := graverFirst(a, b); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.New.Name, b.New.Name), byTarget(a.New, b.New), byPath(a.New, b.New))
}
