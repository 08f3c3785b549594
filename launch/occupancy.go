package launch

import (
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Limiter names the resource that keeps occupancy from being higher.
type Limiter string

// The resources that can limit occupancy. If several give the same figure, the first of these is named.
const (
	Unlimited       Limiter = "none"           // every wave slot is in use
	ByVGPRs         Limiter = "vgprs"          // the vector registers in use
	BySGPRs         Limiter = "sgprs"          // the scalar registers in use
	ByLDS           Limiter = "lds"            // the work-groups' local memory
	ByBlockSize     Limiter = "block_size"     // barriers, or wave slots too few for one more work-group
	ByReservedVGPRs Limiter = "reserved_vgprs" // the descriptor's padding, as from amdgpu_waves_per_eu
)

// Savings are the reductions that together raise occupancy by one step. They are all zero
// if no reduction would.
type Savings struct {
	VGPRs    int `json:"vgprs"`
	SGPRs    int `json:"sgprs"`
	LDSBytes int `json:"lds_bytes"`
}

// String returns a phrase such as "8 fewer VGPRs", or "" if all are zero.
func (s Savings) String() string {
	var phrases []string
	add := func(n int, singular, plural string) {
		switch {
		case n == 1:
			phrases = append(phrases, "1 fewer "+singular)
		case n > 1:
			phrases = append(phrases, strconv.Itoa(n)+" fewer "+plural)
		}
	}
	add(s.VGPRs, "VGPR", "VGPRs")
	add(s.SGPRs, "SGPR", "SGPRs")
	add(s.LDSBytes, "byte of LDS", "bytes of LDS")
	return strings.Join(phrases, " and ")
}

// Occupancy is the figure that the compiler reports for a kernel: the best case over the
// work-group sizes that it allows.
type Occupancy struct {
	WavesPerSIMD int
	LimitedBy    Limiter
	// ToGain is what the kernel must save to get at least one more wave when it is recompiled.
	ToGain Savings
}

// Occupancy returns the figure that LLVM 22 prints for the kernel. It fails for a processor
// or a wave size that is not known, and for counts that are negative or absurdly large.
func (r Resources) Occupancy(p target.Processor) (Occupancy, error) {
	u, err := r.computeUnit(p)
	if err != nil {
		return Occupancy{}, err
	}
	vgprs := r.vgprsInUse(&u)
	minBlock, maxBlock := r.blockRange()
	byVGPRs := max(u.wavesByVGPRs(vgprs), 1)
	byReservedVGPRs := max(u.wavesByVGPRs(r.ReservedVGPRs), 1)
	bySGPRs := u.wavesBySGPRs(r.SGPRs)
	byBlocksAndLDS := u.wavesByBlocks(minBlock, maxBlock, r.LDSBytes)
	byBlocks := u.wavesByBlocks(minBlock, maxBlock, 0)
	waves := min(byVGPRs, byReservedVGPRs, bySGPRs, byBlocksAndLDS)

	o := Occupancy{WavesPerSIMD: waves}
	switch {
	case waves == u.limits.WavesPerSIMD:
		o.LimitedBy = Unlimited
	case waves == byVGPRs:
		o.LimitedBy = ByVGPRs
	case waves == bySGPRs:
		o.LimitedBy = BySGPRs
	case waves == byBlocksAndLDS && byBlocks > waves:
		o.LimitedBy = ByLDS
	case waves == byBlocksAndLDS:
		o.LimitedBy = ByBlockSize
	default:
		o.LimitedBy = ByReservedVGPRs
	}
	if byBlocks <= waves || o.LimitedBy == ByReservedVGPRs {
		return o, nil // saving registers or LDS would not help
	}

	lds := r.LDSBytes
	for lds > 0 && u.wavesByBlocks(minBlock, maxBlock, lds) <= waves {
		lds = u.ldsTotal / (u.ldsTotal/lds + 1) // room for one more work-group
	}
	o.ToGain = Savings{
		VGPRs:    u.excessVGPRs(vgprs, waves+1),
		SGPRs:    u.excessSGPRs(r.SGPRs, waves+1),
		LDSBytes: r.LDSBytes - lds,
	}
	return o, nil
}
