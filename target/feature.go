package target

// Feature is a set of a processor's capabilities. Combine them with |.
type Feature uint16

// The capabilities that [Processor.Has] tests for. The first eight are those of LLVM's target parser.
const (
	FMA             Feature = 1 << iota // single-precision fused multiply-add
	LDEXP                               // single-precision ldexp
	FP64                                // double precision
	FastFMA                             // single-precision FMA at full rate
	FastDenormals                       // single-precision denormals at full rate
	Wave32                              // waves of 32 work-items
	XNACK                               // can retry a memory access after a page fault
	SRAMECC                             // can protect its on-chip memory with ECC
	Wave64                              // waves of 64 work-items
	WGP                                 // pairs its compute units into work-group processors
	AGPRs                               // has accumulation registers for matrix instructions
	XNACKMayStartOn                     // some Linux kernels start a process with xnack on, as on Vega iGPUs
)

// MaxBlock is the largest number of work-items in a work-group (a block, in HIP), and in each of
// its dimensions, on every processor from GCN on.
const MaxBlock = 1024

// Limits are the resources that the waves on one SIMD or compute unit share.
type Limits struct {
	// WavesPerSIMD is the highest occupancy: the number of waves that one SIMD can hold.
	WavesPerSIMD int
	// VGPRs64 and VGPRs32 describe the vector register file for waves of 64 and of 32
	// work-items. Each is zero where the processor lacks that wave size.
	VGPRs64, VGPRs32 RegisterFile
	// LDSBytes is the most LDS (local memory) that one work-group may have.
	LDSBytes int
	// WGPLDSBytes is the LDS of a work-group processor, or 0 where there is none. In CU mode,
	// each of its two compute units has half.
	WGPLDSBytes int
	// LDSGranule is the granularity, in bytes, with which the hardware allocates LDS.
	LDSGranule int
}

// VGPRs returns the register file for waves of this size, which is zero if there is none.
func (l Limits) VGPRs(waveSize int) RegisterFile {
	switch waveSize {
	case 32:
		return l.VGPRs32
	case 64:
		return l.VGPRs64
	}
	return RegisterFile{}
}

// RegisterFile describes the vector registers of one SIMD. It counts registers per work-item.
type RegisterFile struct {
	// Total is what all waves share. Each is allocated a multiple of Granule.
	Total, Granule int
	// PerWave is the most registers that one wave can have.
	PerWave int
	// DescriptorUnit is the unit in which a kernel descriptor counts them. It can differ from Granule.
	DescriptorUnit int
}

// WaveSize returns the wave size that compilers use for p by default, or 0 on R600.
func (p Processor) WaveSize() int {
	switch {
	case p.Has(Wave32):
		return 32
	case p.Has(Wave64):
		return 64
	}
	return 0
}
