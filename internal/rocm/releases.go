package rocm

// This file holds the behaviors that differ between releases of ROCm. To add a release, add its row
// to Releases, and a Change to each History that it changes.
// Mark a change Unsure until it has been measured or read.
//
// Releases 5.2, 5.7, 6.0, 6.1, 6.3, 6.4 and 7.2 were measured, and 5.2, 5.7, 6.4 and 7.2 in Debian's build only.
// The others were read in the source that each table names. What 7.2 does is taken to hold from 7.1 on, as
// HIP's choice of code is the same in rocm-systems c69a272a (2025) and 0065b2aa (2026). The line numbers in
// a log of ROCm 7.0 fit the code before that, which is closer to 6.4's.
//
// 7.9 to 7.11 are from TheRock. They have HIP 7.1 or 7.2, but are not those releases.

// Releases lists the releases of ROCm in order.
//
// Source: ROCm/rocm-systems projects/clr/CHANGELOG.md; ROCm/TheRock docs/packaging/versioning.md;
// CMakeLists.txt of each tag of ROCm/ROCR-Runtime.
var Releases = [...]struct {
	ROCm, HIP Release
	// HSA is the N of libhsa-runtime64.so.1.N, where no other release has the same.
	HSA int
}{
	{ROCm: 4_00, HIP: 4_00},
	{ROCm: 4_01, HIP: 4_01},
	{ROCm: 4_02, HIP: 4_02},
	{ROCm: 4_03, HIP: 4_03},
	{ROCm: 4_05, HIP: 4_04},
	{ROCm: 5_00, HIP: 5_00},
	{ROCm: 5_01, HIP: 5_01},
	{ROCm: 5_02, HIP: 5_02, HSA: 5},
	{ROCm: 5_03, HIP: 5_03},
	{ROCm: 5_04, HIP: 5_04},
	{ROCm: 5_05, HIP: 5_05},
	{ROCm: 5_06, HIP: 5_06},
	{ROCm: 5_07, HIP: 5_07, HSA: 11},
	{ROCm: 6_00, HIP: 6_00, HSA: 12},
	{ROCm: 6_01, HIP: 6_01, HSA: 13},
	{ROCm: 6_02, HIP: 6_02},
	{ROCm: 6_03, HIP: 6_03},
	{ROCm: 6_04, HIP: 6_04, HSA: 15},
	{ROCm: 7_00, HIP: 7_00},
	{ROCm: 7_01, HIP: 7_01},
	{ROCm: 7_02, HIP: 7_02},
	{ROCm: 7_12, HIP: 7_12},
	{ROCm: 7_13, HIP: 7_13},
	{ROCm: 7_14, HIP: 7_14},
	{ROCm: 10_00, HIP: 7_15},
	{ROCm: 10_01, HIP: 7_16},
	{ROCm: 10_02, HIP: 7_17},
	{ROCm: 10_03, HIP: 7_18},
}

// Compression is one version of the compressed offload bundle (CCOB).
type Compression struct {
	Loads Behavior
	// Error is what a release prints that does not load it. Nil stands for the error of a missing entry.
	Error *Error
}

// The formats that the runtime reads.
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp and hip_code_object.cpp; ROCm/ROCR-Runtime loader/executable.cpp;
// ROCm/ROCm-CompilerSupport lib/comgr/src/comgr-metadata.cpp.
var (
	loadsCodeObject = [...]Behavior{
		2: {
			Question: "still loads code object v2",
			History: History{
				{0, Yes}, {5_00, Unsure}, {6_00, Yes}, {7_00, Unsure}, {7_02, No}, {7_09, Unsure}, {7_11, No},
			},
			Debian: []Change{{5_07, No}},
		},
		3: {
			Question: "still loads code object v3",
			History:  History{{0, Yes}, {7_01, Unsure}, {7_02, No}, {7_09, Unsure}, {7_11, No}},
		},
		4: {History: History{{4_01, Yes}}},
		5: {History: History{{5_03, Yes}}},
		6: {History: History{{6_02, Yes}}},
		7: {Question: "loads code objects newer than v6", History: History{{7_11, Unsure}}},
	}
	compressedFormats = [...]Compression{
		1: {}, // HIP looks for a size field that this version lacks
		2: {Loads: Behavior{History: History{{6_02, Yes}}}, Error: Segfault},
		3: {
			Loads: Behavior{
				Question: "reads compressed bundles of version 3",
				History:  History{{6_04, Unsure}, {7_00, Yes}},
				Debian:   []Change{{6_04, Yes}},
			},
			Error: InvalidDeviceFunction,
		},
	}
	LoadsGeneric = Behavior{History: History{{6_04, Yes}}}
	LoadsSPIRV   = Behavior{History: History{{6_04, Yes}}, Debian: []Change{{6_04, No}, {7_02, No}}}

	// TruncatesTable means that comgr is given only the first [TableLimit] bytes of a plain bundle's table.
	TruncatesTable = Behavior{History: History{{6_00, Yes}}}
	// RejectsLongTable follows from that once HIP also asks for SPIR-V, which makes comgr read on to the end.
	RejectsLongTable = Behavior{History: History{{6_04, Yes}}}
	// SkipsEmptyEntry applies where comgr reads a plain bundle.
	SkipsEmptyEntry = Behavior{
		Question: "passes over an empty entry of an offload bundle",
		History:  History{{6_04, Unsure}, {7_00, Yes}},
		Debian:   []Change{{6_04, Yes}},
	}
	// FailsOnSpaceInPath applies where HIP opens a binary again for comgr, by a path that it cuts at the first space.
	// The source of 6.4.3 no longer does (ROCm/clr#110, ROCm/ROCm#4478).
	FailsOnSpaceInPath = Behavior{
		Question: "loads code from a path with a space, as 6.4.3 does",
		History:  History{{5_06, Yes}, {6_04, Unsure}, {7_00, No}},
		Debian:   []Change{{6_04, No}},
	}
)

// The spellings of an entry ID that are accepted besides "hipv4-amdgcn-amd-amdhsa--gfx1100".
//
// Source: measured; ROCm/llvm-project amd/comgr/src/comgr-metadata.cpp (044d0875); llvm/llvm-project#217640.
var (
	// Old compilers wrote one hyphen before the processor. That passes for an environment in the triple.
	AcceptsOddIDCompressed = Behavior{
		Question: "accepts the entry IDs that old compilers wrote",
		History:  History{{6_02, Unsure}, {6_03, Yes}, {6_04, Unsure}, {7_00, No}},
		Debian:   []Change{{6_04, No}},
	}
	AcceptsUnknownIDPlain = Behavior{
		Question: `accepts "-unknown-" in the entry IDs of a plain bundle`,
		History:  History{{7_11, Unsure}},
	}
	AcceptsUnknownIDCompressed = Behavior{
		Question: `accepts "-unknown-" in the entry IDs of a compressed bundle`,
		History:  History{{6_02, Unsure}, {6_03, Yes}},
	}
	// AcceptsAMDGPUTriple is for triples such as amdgpu12.00-amd-amdhsa, which LLVM has had since July 2026.
	AcceptsAMDGPUTriple = Behavior{
		Question: `accepts "amdgpu" in place of "amdgcn" in entry IDs`,
		History:  History{{10_00, Unsure}},
	}
)

const (
	// TableLimit is how many bytes of a plain bundle's table some releases read.
	TableLimit = 4096
	// GenericCodeObject is the first version of code object that has generic targets.
	GenericCodeObject = 6
)

// genericExceptions lists the members for which a generic target does not follow [LoadsGeneric].
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp.
var genericExceptions = [...]struct {
	processors processors
	// bundlesOnly is set if the exception lies in HIP's choice of an entry, and ROCr takes the code.
	bundlesOnly bool
	loads       Behavior
}{
	{
		// HIP asks for the generic target with the GPU's sramecc, which gfx9-generic does not have.
		processors:  processors{"gfx906"},
		bundlesOnly: true,
		loads: Behavior{
			Question: "finds gfx9-generic code for gfx906",
			History:  History{{6_04, Yes}, {7_00, Unsure}, {7_01, No}},
		},
	},
	{
		processors:  processors{"gfx1152", "gfx1153"},
		bundlesOnly: true,
		loads: Behavior{
			Question: "counts gfx1152 and gfx1153 as members of gfx11-generic",
			History:  History{{7_00, Unsure}, {7_01, Yes}},
		},
	},
	{
		processors: processors{"gfx1250"},
		loads: Behavior{
			Question: "counts gfx1250 as a member of gfx12-5-generic",
			History:  History{{7_14, Unsure}, {10_01, Yes}},
		},
	},
	{
		processors: processors{"gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx1251", "gfx1310"},
		loads:      Behavior{Question: "loads generic code on so new a GPU", History: History{{7_12, Unsure}}},
	},
}

// What happens to the other GPUs when one visible GPU has no code in a bundle.
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp and hip_platform.cpp; ROCm/rocm-systems pull request 9498.
var (
	MissingCodeFailsAllGPUs = Behavior{History: History{{0, Yes}, {6_01, No}}}
	// MissingCodeFailsLaterGPUs affects the GPUs that come after it in HIP's order.
	MissingCodeFailsLaterGPUs = Behavior{
		Question: "keeps working on the other GPUs when one has no code",
		History:  History{{6_01, Yes}, {10_00, Unsure}, {10_01, No}},
	}
	MissingCodeStopsProcess = Behavior{
		Question: "still loads other libraries after one that has no code for a GPU",
		History:  History{{0, Yes}, {5_03, Unsure}, {5_07, No}, {6_00, Unsure}, {6_01, No}},
	}
	// In these releases, such bundles are loaded for each GPU independently.
	CompressedIsPerGPU = Behavior{
		Question: "loads a compressed bundle for each GPU independently",
		History:  History{{6_02, Yes}, {7_00, Unsure}, {7_01, No}},
	}
	GenericIsPerGPU = Behavior{
		Question: "loads a bundle with generic code for each GPU independently",
		History:  History{{6_04, Yes}, {7_00, Unsure}, {7_01, No}},
	}
)

// comgr gives each entry to one of the target IDs that HIP asks for. So GPUs that differ
// only in sramecc compete for an entry that suits both.
//
// Source: measured; ROCm/llvm-project amd/comgr/src/comgr-metadata.cpp.
var (
	// SortsRequests means that sramecc+ wins in a plain bundle, and not the later GPU.
	SortsRequests = Behavior{History: History{{7_01, Yes}}}
	// In a compressed bundle, the order of a hash table decides.
	CompressedPrefersSRAMECC = Behavior{
		Question: "gives a compressed code object to this GPU, or to the one whose sramecc differs",
		History:  History{{0, Unsure}},
	}
)

// HIP has two unbundlers for plain bundles: its own, and that of comgr, the code object manager.
// [EnvRuntimeUnbundler] selects HIP's own.
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp.
var (
	HasComgrUnbundler             = Behavior{History: History{{5_06, Yes}}}
	PrefersComgrUnbundler         = Behavior{History: History{{6_00, Yes}}}
	HasOwnUnbundler               = Behavior{History: History{{0, Yes}, {7_00, No}}}
	OwnUnbundlerIsBroken          = Behavior{History: History{{6_01, Yes}, {6_04, No}}}
	OwnUnbundlerRejectsCompressed = Behavior{History: History{{6_02, Yes}}}
	OwnUnbundlerIsPerGPU          = Behavior{History: History{{6_04, Yes}}}
	// GenericUsesOwnUnbundler applies to a plain bundle with any generic entry.
	GenericUsesOwnUnbundler = Behavior{History: History{{6_04, Yes}, {7_00, No}}}
	// OwnUnbundlerMisreadsHeaders applies to the processors of [IsMisnumbered].
	OwnUnbundlerMisreadsHeaders = Behavior{History: History{{5_07, Yes}, {6_01, No}}}
	ComgrIsPerGPU               = Behavior{History: History{{5_06, Yes}, {6_00, No}}}
	// ComgrCrashesOnThreeTargets applies when the visible GPUs have more than two distinct target IDs.
	ComgrCrashesOnThreeTargets = Behavior{History: History{{5_06, Yes}, {6_01, No}}}
)

// How the runtime treats devices and environment variables.
//
// Source: ROCm/clr rocclr/device/rocm/rocdevice.cpp; ROCm/rocm-systems projects/rocr-runtime,
// core/runtime/amd_gpu_agent.cpp, amd_filter_device.cpp and libhsakmt/src/topology.c.
var (
	// CrashesOnGPUUnknownToHIP applies to a processor that ROCr knows and HIP does not.
	// The destructor of such a device frees p2p_agents_list_, which is uninitialized. That usually aborts,
	// and with other contents of the heap it is a segmentation fault. Only a heap forced to zero was seen to survive.
	CrashesOnGPUUnknownToHIP = Behavior{
		Question: "starts beside a GPU that HIP does not support",
		History:  History{{0, Yes}, {6_02, Unsure}, {6_03, No}},
	}
	// FailsBesidePreVega holds even if a variable hides that GPU.
	FailsBesidePreVega = Behavior{
		Question: "starts on a machine with a GPU older than Vega",
		History:  History{{7_00, Yes}, {10_00, Unsure}},
	}
	// HIP needs one visible GPU with atomics on shared memory, which gfx7 lacks.
	// Without one it drops all GPUs or, in older releases, the last.
	DropsAllWithoutAtomics = Behavior{History: History{{6_01, Yes}}}
	APULacksAtomics        = Behavior{
		Question: "can share memory with this APU, which needs a Linux kernel with IOMMUv2",
		History:  History{{0, Unsure}},
	}
	ReadsNodeOverride = Behavior{
		Question: "supports an override for one KFD node",
		History:  History{{6_02, Unsure}, {6_03, Yes}},
	}
	ReadsSRAMECCVariable = Behavior{Question: "reads " + EnvSRAMECC, History: History{{5_03, Unsure}, {6_00, Yes}}}
	ReadsUUIDInHIPList   = Behavior{History: History{{6_02, Yes}}}
	EmptyHIPListHidesAll = Behavior{
		Question: "hides every GPU when the list of visible devices is empty",
		History:  History{{5_03, Unsure}, {5_07, Yes}},
	}
	// AbortsOnBadROCrList means that an empty item in ROCr's list ends the process, and does not just leave no GPU.
	AbortsOnBadROCrList = Behavior{Debian: []Change{{5_07, Yes}, {6_04, Yes}, {7_02, Yes}}}
	// ReadsStrictVariable is for [EnvDisableStrict] (ROCm/rocm-systems#10978 and #11442).
	ReadsStrictVariable = Behavior{History: History{{10_01, Yes}}}
	// DefaultsToStrict was proposed in ROCm/rocm-systems#11575. A user reports it of a nightly build of 10.3.
	DefaultsToStrict = Behavior{
		Question: "treats this revision of the GPU as its strict variant unless " + EnvDisableStrict + " is 1",
		History:  History{{10_03, Unsure}},
	}
	ReadsNewUnbundlerVariable = Behavior{
		Question: "reads " + EnvNewUnbundler,
		History:  History{{6_02, Unsure}, {6_03, Yes}, {7_00, No}},
	}
)

// How the runtime treats kpack archives. In 7.12 kpack was a build option, on wherever binaries were split.
//
// Source: ROCm/rocm-systems shared/kpack/runtime/src/loader.cpp, and pull request 9167.
var (
	LoadsKpack     = Behavior{History: History{{7_12, Yes}}}
	TriesNextKpack = Behavior{
		Question: "tries a less specific kpack archive when the first lacks some code",
		History:  History{{10_00, Unsure}},
	}
	KpackIsPerGPU = Behavior{
		Question: "loads kpack code for each of two different GPUs",
		History:  History{{7_14, Unsure}, {10_00, Yes}},
	}
)

// knownProcessors says which releases of HIP and ROCr know a processor. Both must.
// rocr is given only where it differs. Knowing a processor is not official support for it.
//
// Source: each tag of ROCm/ROCR-Runtime core/runtime/isa.cpp and ROCm/clr rocclr/device/device.cpp.
var knownProcessors = [...]struct {
	processors processors
	hip, rocr  History
}{
	{
		processors: processors{"gfx700", "gfx701", "gfx702"},
		hip:        History{{0, Yes}, {6_03, No}},
		rocr:       History{{0, Yes}, {7_00, No}},
	},
	{processors: processors{"gfx801", "gfx802", "gfx803", "gfx805", "gfx810"}, hip: History{{0, Yes}, {7_00, No}}},
	{processors: processors{"gfx900", "gfx902", "gfx904", "gfx906", "gfx908"}, hip: History{{0, Yes}}},
	{processors: processors{"gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031", "gfx1032"}, hip: History{{0, Yes}}},
	{processors: processors{"gfx1033"}, hip: History{{4_02, Yes}}},
	{processors: processors{"gfx90a", "gfx90c"}, hip: History{{4_03, Yes}}},
	{processors: processors{"gfx909"}, rocr: History{{4_03, Yes}}},
	{processors: processors{"gfx1034", "gfx1035"}, hip: History{{4_05, Yes}}},
	{processors: processors{"gfx1013"}, hip: History{{5_00, Yes}}},
	{processors: processors{"gfx1036", "gfx1100", "gfx1102", "gfx1103"}, hip: History{{5_03, Yes}}},
	{processors: processors{"gfx1101"}, hip: History{{5_05, Yes}}},
	{processors: processors{"gfx940", "gfx941"}, hip: History{{5_07, Yes}, {6_04, No}}},
	{processors: processors{"gfx942"}, hip: History{{5_07, Yes}}},
	{processors: processors{"gfx1150", "gfx1151"}, hip: History{{6_01, Yes}}},
	{processors: processors{"gfx1200", "gfx1201"}, hip: History{{6_02, Yes}}},
	{processors: processors{"gfx1152"}, hip: History{{6_04, Yes}}, rocr: History{{6_03, Yes}}},
	{processors: processors{"gfx1153"}, hip: History{{6_04, Yes}}},
	{processors: processors{"gfx950"}, hip: History{{7_00, Yes}}, rocr: History{{6_04, Yes}}},
	{processors: processors{"gfx1250"}, hip: History{{7_09, Unsure}, {7_14, Yes}}},
	{processors: processors{"gfx1251"}, hip: History{{7_14, Unsure}}},
	{processors: processors{"gfx1250-strict"}, hip: History{{10_01, Yes}}}, // ROCm/rocm-systems#10680
	{processors: processors{"gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx1310"}, hip: History{{7_12, Unsure}}},
}

// launchErrors gives the errors from each release on.
//
// Source: measured; ROCm/clr hipamd/src/hip_fatbin.cpp, hip_platform.cpp and hip_global.cpp; for 7.0, a log.
var launchErrors = [...]struct {
	from Release
	LaunchErrors
}{
	{0, LaunchErrors{NoEntry: NoBinaryForGPU, Rejected: InvalidDeviceFunction}},
	{5_06, LaunchErrors{NoEntry: InvalidDeviceFunction, Rejected: SharedObjectInit}},
	{6_00, LaunchErrors{NoEntry: SharedObjectInit, Rejected: SharedObjectInit}},
	{6_01, LaunchErrors{NoEntry: InvalidDeviceFunction, Rejected: NoKernelImage, SpaceInPath: NoKernelImage}},
	{6_03, LaunchErrors{NoEntry: InvalidDeviceFunction, Rejected: NoKernelImage}},
	{7_01, LaunchErrors{NoEntry: Segfault, Rejected: Segfault, NoArchive: Segfault}},
	{7_11, LaunchErrors{
		NoEntry: InvalidKernelImage, LaterGPU: InvalidKernelFile, NoArchive: InvalidKernelImage,
		Rejected: NoKernelImage,
	}},
	{10_00, LaunchErrors{
		NoEntry: InvalidKernelImage, LaterGPU: InvalidKernelFile, NoArchive: InvalidKernelFile,
		Rejected: NoKernelImage,
	}},
}
