package rocm

import "github.com/gfxkit/gfxkit/target"

// This file holds everything that differs between releases of ROCm. To add a release, add its row
// to Releases, and a Change to each History that it changes. Mark a change Unsure until it has
// been measured or read.
//
// Releases 5.2, 5.7, 6.0, 6.1, 6.3 and 6.4 were measured. The others were read in the source that
// each table names.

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
		2: {Question: "still loads code object v2", History: History{{0, Yes}, {5_00, Unsure}}},
		3: {History: History{{0, Yes}}},
		4: {History: History{{4_01, Yes}}},
		5: {History: History{{5_03, Yes}}},
		6: {History: History{{6_02, Yes}}},
		7: {Question: "loads code objects newer than v6", History: History{{7_00, Unsure}}},
	}
	compressedFormats = [...]Compression{
		1: {}, // HIP looks for a size field that this version lacks
		2: {Loads: Behavior{History: History{{6_02, Yes}}}, Error: Segfault},
		3: {
			Loads: Behavior{
				Question: "reads compressed bundles of version 3",
				History:  History{{6_04, Unsure}, {7_00, Yes}},
				Debian:   Change{6_04, Yes},
			},
			Error: InvalidDeviceFunction,
		},
	}
	LoadsGeneric = Behavior{History: History{{6_04, Yes}}}
	LoadsSPIRV   = Behavior{History: History{{6_04, Yes}}, Debian: Change{6_04, No}}

	// Old compilers wrote one hyphen before the processor in an entry ID, and not two.
	AcceptsOneHyphenID = Behavior{
		Question: "accepts the entry IDs that old compilers wrote",
		History:  History{{0, Yes}, {5_03, Unsure}, {6_00, No}},
	}
	AcceptsUnknownIDPlain = Behavior{
		Question: `accepts "-unknown-" in the entry IDs of a plain bundle`,
		History:  History{{6_04, Unsure}},
	}
	AcceptsUnknownIDCompressed = Behavior{
		Question: `accepts "-unknown-" in the entry IDs of a compressed bundle`,
		History:  History{{6_02, Unsure}, {6_03, Yes}, {6_04, Unsure}},
	}
	// TruncatesTable means that only the first [TableLimit] bytes of a plain bundle's table are read.
	TruncatesTable   = Behavior{History: History{{6_00, Yes}}}
	RejectsLongTable = Behavior{
		Question: "reads an offload bundle whose table is over 4096 bytes",
		History:  History{{7_00, Unsure}},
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
	processor target.Processor
	loads     Behavior
}{
	{"gfx906", Behavior{Question: "finds gfx9-generic code for gfx906", History: History{{6_04, Yes}, {7_00, Unsure}}}},
	{"gfx1152", Behavior{Question: "counts gfx1152 as a member of gfx11-generic", History: History{{7_00, Unsure}}}},
	{"gfx1153", Behavior{Question: "counts gfx1153 as a member of gfx11-generic", History: History{{7_00, Unsure}}}},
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
	CompressedIsPerGPU = Behavior{History: History{{6_02, Yes}, {7_00, No}}}
	GenericIsPerGPU    = Behavior{History: History{{6_04, Yes}, {7_00, No}}}
)

// HIP has two unbundlers for plain bundles: its own, and that of comgr, the code object manager.
// [EnvRuntimeUnbundler] selects HIP's own.
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp.
var (
	HasComgrUnbundler     = Behavior{History: History{{5_06, Yes}}}
	PrefersComgrUnbundler = Behavior{History: History{{6_00, Yes}}}
	OwnUnbundlerIsBroken  = Behavior{
		Question: "works with " + EnvRuntimeUnbundler,
		History:  History{{6_01, Yes}, {6_04, No}, {7_00, Unsure}},
	}
	OwnUnbundlerRejectsCompressed = Behavior{
		Question: "reads compressed bundles with " + EnvRuntimeUnbundler,
		History:  History{{6_02, Yes}, {7_00, Unsure}},
	}
	OwnUnbundlerIsPerGPU = Behavior{
		Question: "loads code for each GPU independently with " + EnvRuntimeUnbundler,
		History:  History{{6_04, Yes}, {7_00, Unsure}},
	}
	ComgrIsPerGPU = Behavior{History: History{{5_06, Yes}, {6_00, No}}}
	// ComgrCrashesOnThreeTargets applies when the visible GPUs have more than two distinct target IDs.
	ComgrCrashesOnThreeTargets = Behavior{History: History{{5_06, Yes}, {6_01, No}}}
)

// How the runtime treats devices and environment variables.
//
// Source: ROCm/clr rocclr/device/rocm/rocdevice.cpp; ROCm/rocm-systems projects/rocr-runtime,
// core/runtime/amd_gpu_agent.cpp, amd_filter_device.cpp and libhsakmt/src/topology.c.
var (
	// AbortsOnGPUUnknownToHIP applies to a processor that ROCr knows and HIP does not.
	AbortsOnGPUUnknownToHIP = Behavior{
		Question: "starts beside a GPU that HIP does not support",
		History:  History{{0, Yes}, {6_02, Unsure}, {6_03, No}},
	}
	FailsBesidePreVega = Behavior{
		Question: "starts on a machine with a GPU older than Vega",
		History:  History{{7_00, Yes}, {10_00, Unsure}},
	}
	FailsBesideHiddenPreVega = Behavior{
		Question: "fails beside a hidden GPU that is older than Vega",
		History:  History{{0, Unsure}},
	}
	// HIP needs one visible GPU with atomics on shared memory, which gfx7 lacks.
	// Without one it drops all GPUs or, in older releases, the last.
	DropsAllWithoutAtomics = Behavior{History: History{{6_01, Yes}}}
	APULacksAtomics        = Behavior{
		Question: "can share memory with this APU, which needs a Linux kernel with IOMMUv2",
		History:  History{{0, Unsure}},
	}
	ReadsNodeOverride = Behavior{
		Question: "supports an override for one node",
		History:  History{{6_02, Unsure}, {6_03, Yes}},
	}
	ReadsSRAMECCVariable = Behavior{Question: "reads " + EnvSRAMECC, History: History{{5_03, Unsure}, {6_00, Yes}}}
	ReadsUUIDInHIPList   = Behavior{History: History{{6_02, Yes}}}
	EmptyHIPListHidesAll = Behavior{
		Question: "hides every GPU when the list of visible devices is empty",
		History:  History{{5_03, Unsure}, {5_07, Yes}},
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
	{processors: processors{"gfx1250"}, hip: History{{7_02, Unsure}, {7_14, Yes}}},
	{processors: processors{"gfx1251"}, hip: History{{7_14, Unsure}}},
}

type processors = []target.Processor

// UnlistedProcessor is the history of a processor that is newer than package target.
var UnlistedProcessor = History{{7_00, Unsure}}

// launchErrors gives, from each release on, the result of [LaunchErrors].
//
// Source: ROCm/clr hipamd/src/hip_fatbin.cpp, hip_platform.cpp and hip_global.cpp.
var launchErrors = [...]struct {
	from              Release
	noEntry, rejected *Error
}{
	{0, NoBinaryForGPU, InvalidDeviceFunction},
	{5_06, InvalidDeviceFunction, SharedObjectInit},
	{6_00, SharedObjectInit, SharedObjectInit},
	{6_01, InvalidDeviceFunction, NoKernelImage},
	{7_00, InvalidKernelImage, NoKernelImage},
	{7_01, Segfault, NoKernelImage},
	{7_03, InvalidKernelImage, NoKernelImage},
	{10_03, InvalidKernelFile, NoKernelImage},
}
