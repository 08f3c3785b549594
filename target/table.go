package target

// processorInfo holds what is known about one processor or generic target. The facts are
// those of LLVM 24 (2026-10-25), and of LLVM 19 for the retired processors.
type processorInfo struct {
	name    Processor
	aliases []string
	isa     ISA
	// machine is the processor's number in the e_flags of an ELF header.
	machine uint8
	family  Family
	// generic is the generic target that covers the processor, if one does.
	generic  Processor
	features Feature
	limits   Limits
	// retired is set if LLVM has dropped the processor.
	retired bool
}

// The features that whole generations share.
const (
	gfx6Features   = FMA | LDEXP | FP64 | Wave64
	gfx8Features   = gfx6Features | FastDenormals
	gfx9Features   = gfx8Features | FastFMA | XNACK
	cdnaFeatures   = gfx9Features | SRAMECC | AGPRs
	rdnaFeatures   = gfx8Features | FastFMA | Wave32 | WGP
	gfx125Features = FMA | LDEXP | FP64 | FastDenormals | FastFMA | Wave32
)

// The limits that several processors share.
var (
	gfx6Limits = Limits{
		WavesPerSIMD: 10, LDSBytes: 32 << 10, LDSGranule: 256,
		VGPRs64: RegisterFile{Total: 256, Granule: 4, PerWave: 256, DescriptorUnit: 4},
	}
	gcnLimits = Limits{
		WavesPerSIMD: 10, LDSBytes: 64 << 10, LDSGranule: 512,
		VGPRs64: RegisterFile{Total: 256, Granule: 4, PerWave: 256, DescriptorUnit: 4},
	}
	cdna2Limits = Limits{
		WavesPerSIMD: 8, LDSBytes: 64 << 10, LDSGranule: 512,
		VGPRs64: RegisterFile{Total: 512, Granule: 8, PerWave: 512, DescriptorUnit: 8},
	}
	cdna4Limits = Limits{
		WavesPerSIMD: 8, LDSBytes: 160 << 10, LDSGranule: 1280,
		VGPRs64: RegisterFile{Total: 512, Granule: 8, PerWave: 512, DescriptorUnit: 8},
	}
	rdna1Limits = Limits{
		WavesPerSIMD: 20, LDSBytes: 64 << 10, WGPLDSBytes: 128 << 10, LDSGranule: 512,
		VGPRs64: RegisterFile{Total: 512, Granule: 4, PerWave: 256, DescriptorUnit: 4},
		VGPRs32: RegisterFile{Total: 1024, Granule: 8, PerWave: 256, DescriptorUnit: 8},
	}
	rdnaLimits = Limits{
		WavesPerSIMD: 16, LDSBytes: 64 << 10, WGPLDSBytes: 128 << 10, LDSGranule: 1024,
		VGPRs64: RegisterFile{Total: 512, Granule: 8, PerWave: 256, DescriptorUnit: 4},
		VGPRs32: RegisterFile{Total: 1024, Granule: 16, PerWave: 256, DescriptorUnit: 8},
	}
	rdnaLargeLimits = Limits{
		WavesPerSIMD: 16, LDSBytes: 64 << 10, WGPLDSBytes: 128 << 10, LDSGranule: 1024,
		VGPRs64: RegisterFile{Total: 768, Granule: 12, PerWave: 256, DescriptorUnit: 4},
		VGPRs32: RegisterFile{Total: 1536, Granule: 24, PerWave: 256, DescriptorUnit: 8},
	}
	gfx125Limits = Limits{
		WavesPerSIMD: 16, LDSBytes: 320 << 10, LDSGranule: 2048,
		VGPRs32: RegisterFile{Total: 1024, Granule: 16, PerWave: 1024, DescriptorUnit: 16},
	}
	gfx13Limits = Limits{
		WavesPerSIMD: 16, LDSBytes: 192 << 10, WGPLDSBytes: 192 << 10, LDSGranule: 1024,
		VGPRs64: RegisterFile{Total: 512, Granule: 8, PerWave: 256, DescriptorUnit: 4},
		VGPRs32: RegisterFile{Total: 1024, Granule: 16, PerWave: 256, DescriptorUnit: 8},
	}
)

// processorTable lists the processors, oldest first, and then the generic targets.
var processorTable = []processorInfo{
	{name: "r600", machine: 0x01, family: "TeraScale1", aliases: []string{"rv630", "rv635"}},
	{name: "r630", machine: 0x02, family: "TeraScale1"},
	{name: "rs880", machine: 0x03, family: "TeraScale1", aliases: []string{"rs780", "rv610", "rv620"}},
	{name: "rv670", machine: 0x04, family: "TeraScale1"},
	{name: "rv710", machine: 0x05, family: "TeraScale1"},
	{name: "rv730", machine: 0x06, family: "TeraScale1"},
	{name: "rv770", machine: 0x07, family: "TeraScale1", aliases: []string{"rv740"}},
	{name: "cedar", machine: 0x08, family: "TeraScale2", aliases: []string{"palm"}},
	{name: "cypress", machine: 0x09, family: "TeraScale2", features: FMA, aliases: []string{"hemlock"}},
	{name: "juniper", machine: 0x0a, family: "TeraScale2"},
	{name: "redwood", machine: 0x0b, family: "TeraScale2"},
	{name: "sumo", machine: 0x0c, family: "TeraScale2", aliases: []string{"sumo2"}},
	{name: "barts", machine: 0x0d, family: "TeraScale2"},
	{name: "caicos", machine: 0x0e, family: "TeraScale2"},
	{name: "cayman", machine: 0x0f, family: "TeraScale3", features: FMA, aliases: []string{"aruba"}},
	{name: "turks", machine: 0x10, family: "TeraScale2"},

	{name: "gfx600", isa: ISA{6, 0, 0}, machine: 0x20, family: "GCN1",
		features: gfx6Features | FastFMA, limits: gfx6Limits, aliases: []string{"tahiti"}},
	{name: "gfx601", isa: ISA{6, 0, 1}, machine: 0x21, family: "GCN1",
		features: gfx6Features, limits: gfx6Limits, aliases: []string{"pitcairn", "verde"}},
	{name: "gfx602", isa: ISA{6, 0, 2}, machine: 0x3a, family: "GCN1",
		features: gfx6Features, limits: gfx6Limits, aliases: []string{"hainan", "oland"}},

	{name: "gfx700", isa: ISA{7, 0, 0}, machine: 0x22, family: "GCN2",
		features: gfx6Features, limits: gcnLimits, aliases: []string{"kaveri"}},
	{name: "gfx701", isa: ISA{7, 0, 1}, machine: 0x23, family: "GCN2",
		features: gfx6Features | FastFMA, limits: gcnLimits, aliases: []string{"hawaii"}},
	{name: "gfx702", isa: ISA{7, 0, 2}, machine: 0x24, family: "GCN2",
		features: gfx6Features | FastFMA, limits: gcnLimits},
	{name: "gfx703", isa: ISA{7, 0, 3}, machine: 0x25, family: "GCN2",
		features: gfx6Features, limits: gcnLimits, aliases: []string{"kabini", "mullins"}},
	{name: "gfx704", isa: ISA{7, 0, 4}, machine: 0x26, family: "GCN2",
		features: gfx6Features, limits: gcnLimits, aliases: []string{"bonaire"}},
	{name: "gfx705", isa: ISA{7, 0, 5}, machine: 0x3b, family: "GCN2",
		features: gfx6Features, limits: gcnLimits},

	{name: "gfx801", isa: ISA{8, 0, 1}, machine: 0x28, family: "GCN3",
		features: gfx8Features | FastFMA | XNACK, limits: gcnLimits, aliases: []string{"carrizo"}},
	{name: "gfx802", isa: ISA{8, 0, 2}, machine: 0x29, family: "GCN3",
		features: gfx8Features, limits: gcnLimits, aliases: []string{"iceland", "tonga"}},
	{name: "gfx803", isa: ISA{8, 0, 3}, machine: 0x2a, family: "GCN3/4",
		features: gfx8Features, limits: gcnLimits, aliases: []string{"fiji", "polaris10", "polaris11"}},
	{name: "gfx805", isa: ISA{8, 0, 5}, machine: 0x3c, family: "GCN3",
		features: gfx8Features, limits: gcnLimits, aliases: []string{"tongapro"}},
	{name: "gfx810", isa: ISA{8, 1, 0}, machine: 0x2b, family: "GCN3",
		features: gfx8Features | XNACK, limits: gcnLimits, aliases: []string{"stoney"}},

	{name: "gfx900", isa: ISA{9, 0, 0}, machine: 0x2c, family: "GCN5",
		features: gfx9Features, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx902", isa: ISA{9, 0, 2}, machine: 0x2d, family: "GCN5",
		features: gfx9Features | XNACKMayStartOn, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx904", isa: ISA{9, 0, 4}, machine: 0x2e, family: "GCN5",
		features: gfx9Features, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx906", isa: ISA{9, 0, 6}, machine: 0x2f, family: "GCN5",
		features: gfx9Features | SRAMECC, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx908", isa: ISA{9, 0, 8}, machine: 0x30, family: "CDNA1",
		features: cdnaFeatures, limits: gcnLimits},
	{name: "gfx909", isa: ISA{9, 0, 9}, machine: 0x31, family: "GCN5",
		features: gfx9Features | XNACKMayStartOn, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx90a", isa: ISA{9, 0, 10}, machine: 0x3f, family: "CDNA2",
		features: cdnaFeatures, limits: cdna2Limits},
	{name: "gfx90c", isa: ISA{9, 0, 12}, machine: 0x32, family: "GCN5",
		features: gfx9Features | XNACKMayStartOn, limits: gcnLimits, generic: "gfx9-generic"},
	{name: "gfx940", isa: ISA{9, 4, 0}, machine: 0x40, family: "CDNA3",
		features: cdnaFeatures, limits: cdna2Limits, retired: true},
	{name: "gfx941", isa: ISA{9, 4, 1}, machine: 0x4b, family: "CDNA3",
		features: cdnaFeatures, limits: cdna2Limits, retired: true},
	{name: "gfx942", isa: ISA{9, 4, 2}, machine: 0x4c, family: "CDNA3",
		features: cdnaFeatures, limits: cdna2Limits, generic: "gfx9-4-generic"},
	{name: "gfx950", isa: ISA{9, 5, 0}, machine: 0x4f, family: "CDNA4",
		features: cdnaFeatures, limits: cdna4Limits, generic: "gfx9-4-generic"},

	{name: "gfx1010", isa: ISA{10, 1, 0}, machine: 0x33, family: "RDNA1",
		features: rdnaFeatures | XNACK, limits: rdna1Limits, generic: "gfx10-1-generic"},
	{name: "gfx1011", isa: ISA{10, 1, 1}, machine: 0x34, family: "RDNA1",
		features: rdnaFeatures | XNACK, limits: rdna1Limits, generic: "gfx10-1-generic"},
	{name: "gfx1012", isa: ISA{10, 1, 2}, machine: 0x35, family: "RDNA1",
		features: rdnaFeatures | XNACK, limits: rdna1Limits, generic: "gfx10-1-generic"},
	{name: "gfx1013", isa: ISA{10, 1, 3}, machine: 0x42, family: "RDNA1",
		features: rdnaFeatures | XNACK, limits: rdna1Limits, generic: "gfx10-1-generic"},
	{name: "gfx1030", isa: ISA{10, 3, 0}, machine: 0x36, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1031", isa: ISA{10, 3, 1}, machine: 0x37, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1032", isa: ISA{10, 3, 2}, machine: 0x38, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1033", isa: ISA{10, 3, 3}, machine: 0x39, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1034", isa: ISA{10, 3, 4}, machine: 0x3e, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1035", isa: ISA{10, 3, 5}, machine: 0x3d, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},
	{name: "gfx1036", isa: ISA{10, 3, 6}, machine: 0x45, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx10-3-generic"},

	{name: "gfx1100", isa: ISA{11, 0, 0}, machine: 0x41, family: "RDNA3",
		features: rdnaFeatures, limits: rdnaLargeLimits, generic: "gfx11-generic"},
	{name: "gfx1101", isa: ISA{11, 0, 1}, machine: 0x46, family: "RDNA3",
		features: rdnaFeatures, limits: rdnaLargeLimits, generic: "gfx11-generic"},
	{name: "gfx1102", isa: ISA{11, 0, 2}, machine: 0x47, family: "RDNA3",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1103", isa: ISA{11, 0, 3}, machine: 0x44, family: "RDNA3",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1150", isa: ISA{11, 5, 0}, machine: 0x43, family: "RDNA3.5",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1151", isa: ISA{11, 5, 1}, machine: 0x4a, family: "RDNA3.5",
		features: rdnaFeatures, limits: rdnaLargeLimits, generic: "gfx11-generic"},
	{name: "gfx1152", isa: ISA{11, 5, 2}, machine: 0x55, family: "RDNA3.5",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1153", isa: ISA{11, 5, 3}, machine: 0x58, family: "RDNA3.5",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1154", isa: ISA{11, 5, 4}, machine: 0x57, family: "RDNA3.5",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-generic"},
	{name: "gfx1170", isa: ISA{11, 7, 0}, machine: 0x5d, family: "GFX11.7",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-7-generic"},
	{name: "gfx1171", isa: ISA{11, 7, 1}, machine: 0x5e, family: "GFX11.7",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-7-generic"},
	{name: "gfx1172", isa: ISA{11, 7, 2}, machine: 0x5c, family: "GFX11.7",
		features: rdnaFeatures, limits: rdnaLimits, generic: "gfx11-7-generic"},

	{name: "gfx1200", isa: ISA{12, 0, 0}, machine: 0x48, family: "RDNA4",
		features: rdnaFeatures, limits: rdnaLargeLimits, generic: "gfx12-generic"},
	{name: "gfx1201", isa: ISA{12, 0, 1}, machine: 0x4e, family: "RDNA4",
		features: rdnaFeatures, limits: rdnaLargeLimits, generic: "gfx12-generic"},
	{name: "gfx1250", isa: ISA{12, 5, 0}, machine: 0x49, family: "GFX12.5",
		features: gfx125Features | XNACK, limits: gfx125Limits, generic: "gfx12-5-generic"},
	{name: "gfx1250-strict", isa: ISA{12, 5, 0}, machine: 0xeb, family: "GFX12.5",
		features: gfx125Features | XNACK, limits: gfx125Limits},
	{name: "gfx1251", isa: ISA{12, 5, 1}, machine: 0x5a, family: "GFX12.5",
		features: gfx125Features | XNACK, limits: gfx125Limits, generic: "gfx12-5-generic"},

	{name: "gfx1310", isa: ISA{13, 1, 0}, machine: 0x50, family: "GFX13",
		features: rdnaFeatures, limits: gfx13Limits, generic: "gfx13-generic"},

	{name: "gfx9-generic", isa: ISA{9, 0, 0}, machine: 0x51, family: "GCN5",
		features: gfx9Features, limits: gcnLimits},
	{name: "gfx9-4-generic", isa: ISA{9, 4, 0}, machine: 0x5f, family: "CDNA3",
		features: cdnaFeatures, limits: cdna2Limits},
	{name: "gfx10-1-generic", isa: ISA{10, 1, 0}, machine: 0x52, family: "RDNA1",
		features: rdnaFeatures | XNACK, limits: rdna1Limits},
	{name: "gfx10-3-generic", isa: ISA{10, 3, 0}, machine: 0x53, family: "RDNA2",
		features: rdnaFeatures, limits: rdnaLimits},
	{name: "gfx11-generic", isa: ISA{11, 0, 3}, machine: 0x54, family: "RDNA3",
		features: rdnaFeatures, limits: rdnaLimits},
	{name: "gfx11-7-generic", isa: ISA{11, 7, 0}, machine: 0x62, family: "GFX11.7",
		features: rdnaFeatures, limits: rdnaLimits},
	{name: "gfx12-generic", isa: ISA{12, 0, 0}, machine: 0x59, family: "RDNA4",
		features: rdnaFeatures, limits: rdnaLargeLimits},
	{name: "gfx12-5-generic", isa: ISA{12, 5, 0}, machine: 0x5b, family: "GFX12.5",
		features: gfx125Features, limits: gfx125Limits},
	{name: "gfx13-generic", isa: ISA{13, 1, 0}, machine: 0x63, family: "GFX13",
		features: rdnaFeatures, limits: gfx13Limits},
}
