package compat

import "github.com/gfxkit/gfxkit/target"

// This file holds what each ROCm release can load. The facts were measured on AMD's
// runtimes for 5.2, 5.7, 6.0, 6.1, 6.3 and 6.4, and read from their source for the rest.

// release is a version as one number: 6_04 is 6.4, and 7_14 is 7.14.
type release int

// releases lists ROCm's releases in order, each with the version of its HIP.
var releases = []struct{ rocm, hip release }{
	{4_00, 4_00}, {4_01, 4_01}, {4_02, 4_02}, {4_03, 4_03}, {4_05, 4_04},
	{5_00, 5_00}, {5_01, 5_01}, {5_02, 5_02}, {5_03, 5_03}, {5_04, 5_04}, {5_05, 5_05}, {5_06, 5_06}, {5_07, 5_07},
	{6_00, 6_00}, {6_01, 6_01}, {6_02, 6_02}, {6_03, 6_03}, {6_04, 6_04},
	{7_00, 7_00}, {7_01, 7_01}, {7_02, 7_02}, {7_12, 7_12}, {7_13, 7_13}, {7_14, 7_14},
	{10_00, 7_15}, {10_01, 7_16}, {10_02, 7_17}, {10_03, 7_18},
}

// certainty is how far a rule is known to hold.
type certainty uint8

const (
	no certainty = iota
	unsure
	yes
)

// history says from which release on something is so. Before its first row, it is not.
type history []step

type step struct {
	release release
	holds   certainty
}

// rule is a behaviour that some releases have.
type rule struct {
	// claim completes "whether ROCm 6.4 ...".
	claim   string
	history history
	// debian replaces history in the one release where Debian's build is known to differ.
	debian step
}

// What a runtime reads.
var (
	loadsCodeObject = [...]rule{
		2: {claim: "still loads code object v2", history: history{{0, yes}, {5_00, unsure}}},
		3: {history: history{{0, yes}}},
		4: {history: history{{4_01, yes}}},
		5: {history: history{{5_03, yes}}},
		6: {history: history{{6_02, yes}}},
		7: {claim: "loads code objects newer than v6", history: history{{7_00, unsure}}},
	}
	readsCompression = [...]rule{
		1: {}, // HIP looks for a size field that this version lacks
		2: {history: history{{6_02, yes}}},
		3: {claim: "reads compressed bundles of version 3", history: history{{6_04, unsure}, {7_00, yes}}, debian: step{6_04, yes}},
	}
	loadsGeneric = rule{history: history{{6_04, yes}}}
	takesSPIRV   = rule{history: history{{6_04, yes}}, debian: step{6_04, no}}

	takesOneHyphenLabel   = rule{claim: "takes the entry IDs of old compilers", history: history{{0, yes}, {5_03, unsure}, {6_00, no}}}
	takesUnknownLabel     = rule{claim: `takes "-unknown-" in the entry IDs of a plain bundle`, history: history{{6_04, unsure}}}
	takesUnknownLabelCCOB = rule{claim: `takes "-unknown-" in the entry IDs of a compressed bundle`, history: history{{6_02, unsure}, {6_03, yes}, {6_04, unsure}}}
	readsOnePageOfTable   = rule{history: history{{6_00, yes}}}
	failsOnLongTable      = rule{claim: "reads a bundle with a table of over 4096 bytes", history: history{{7_00, unsure}}}
)

// genericExceptions holds the members for which a generic target does not follow loadsGeneric.
var genericExceptions = []struct {
	processor target.Processor
	rule      rule
}{
	{"gfx906", rule{claim: "finds gfx9-generic code for gfx906", history: history{{6_04, yes}, {7_00, unsure}}}},
	{"gfx1152", rule{claim: "counts gfx1152 as a member of gfx11-generic", history: history{{7_00, unsure}}}},
	{"gfx1153", rule{claim: "counts gfx1153 as a member of gfx11-generic", history: history{{7_00, unsure}}}},
}

// What happens to the other GPUs when one visible GPU has no code in a bundle.
var (
	gapFailsAll     = rule{history: history{{0, yes}, {6_01, no}}}
	gapFailsLater   = rule{claim: "skips a GPU that has no code", history: history{{6_01, yes}, {10_00, unsure}, {10_01, no}}}
	gapFailsProcess = rule{claim: "goes on to other libraries after one that has no code for a GPU", history: history{{0, yes}, {5_03, unsure}, {5_07, no}, {6_00, unsure}, {6_01, no}}}
	// In these releases, such bundles take a path on which each GPU is served alone.
	compressedIsPerGPU = rule{history: history{{6_02, yes}, {7_00, no}}}
	genericIsPerGPU    = rule{history: history{{6_04, yes}, {7_00, no}}}
)

// HIP unpacks a plain bundle itself or through comgr, as HIP_USE_RUNTIME_UNBUNDLER says.
var (
	hasComgrUnbundler         = rule{history: history{{5_06, yes}}}
	prefersComgrUnbundler     = rule{history: history{{6_00, yes}}}
	ownUnbundlerIsBroken      = rule{claim: "works with HIP_USE_RUNTIME_UNBUNDLER", history: history{{6_01, yes}, {6_04, no}, {7_00, unsure}}}
	ownUnbundlerCannotInflate = rule{claim: "reads compressed bundles with HIP_USE_RUNTIME_UNBUNDLER", history: history{{6_02, yes}, {7_00, unsure}}}
	ownUnbundlerServesEachGPU = rule{claim: "serves each GPU alone with HIP_USE_RUNTIME_UNBUNDLER", history: history{{6_04, yes}, {7_00, unsure}}}
	// These hold on the path through comgr, on which an entry also serves only one target ID.
	comgrServesEachGPU       = rule{history: history{{5_06, yes}, {6_00, no}}}
	comgrCrashesOnThreeKinds = rule{history: history{{5_06, yes}, {6_01, no}}}
)

// How devices and variables are treated.
var (
	abortsOnHalfKnownGPU = rule{claim: "survives a GPU that HIP does not know", history: history{{0, yes}, {6_02, unsure}, {6_03, no}}}
	failsBesidePreVega   = rule{claim: "starts on a machine with a GPU older than Vega", history: history{{7_00, yes}, {10_00, unsure}}}
	// Releases that know gfx7 start only if a visible GPU has atomics on shared memory. Without one, they lose the last GPU or all.
	losesAllWithoutAtomics = rule{history: history{{6_01, yes}}}
	takesNodeOverride      = rule{claim: "takes the override for one node", history: history{{6_02, unsure}, {6_03, yes}}}
	takesSRAMECCVariable   = rule{claim: "reads HSA_ENABLE_SRAMECC", history: history{{5_03, unsure}, {6_00, yes}}}
	takesHIPUUID           = rule{history: history{{6_02, yes}}}
	emptyListHidesAll      = rule{claim: "takes an empty list of visible devices for none", history: history{{5_03, unsure}, {5_07, yes}}}
	takesNewUnbundler      = rule{claim: "reads HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION", history: history{{6_02, unsure}, {6_03, yes}, {7_00, no}}}
)

// knownProcessors says when HIP and ROCr know a processor. Both must; rocr is given only
// where it differs. Knowing a processor is not official support for it.
var knownProcessors = []struct {
	processors []target.Processor
	hip, rocr  history
}{
	{processors: []target.Processor{"gfx700", "gfx701", "gfx702"}, hip: history{{0, yes}, {6_03, no}}, rocr: history{{0, yes}, {7_00, no}}},
	{processors: []target.Processor{"gfx801", "gfx802", "gfx803", "gfx805", "gfx810"}, hip: history{{0, yes}, {7_00, no}}},
	{processors: []target.Processor{"gfx900", "gfx902", "gfx904", "gfx906", "gfx908"}, hip: history{{0, yes}}},
	{processors: []target.Processor{"gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031", "gfx1032"}, hip: history{{0, yes}}},
	{processors: []target.Processor{"gfx1033"}, hip: history{{4_02, yes}}},
	{processors: []target.Processor{"gfx90a", "gfx90c"}, hip: history{{4_03, yes}}},
	{processors: []target.Processor{"gfx909"}, rocr: history{{4_03, yes}}},
	{processors: []target.Processor{"gfx1034", "gfx1035"}, hip: history{{4_05, yes}}},
	{processors: []target.Processor{"gfx1013"}, hip: history{{5_00, yes}}},
	{processors: []target.Processor{"gfx1036", "gfx1100", "gfx1102", "gfx1103"}, hip: history{{5_03, yes}}},
	{processors: []target.Processor{"gfx1101"}, hip: history{{5_05, yes}}},
	{processors: []target.Processor{"gfx940", "gfx941"}, hip: history{{5_07, yes}, {6_04, no}}},
	{processors: []target.Processor{"gfx942"}, hip: history{{5_07, yes}}},
	{processors: []target.Processor{"gfx1150", "gfx1151"}, hip: history{{6_01, yes}}},
	{processors: []target.Processor{"gfx1200", "gfx1201"}, hip: history{{6_02, yes}}},
	{processors: []target.Processor{"gfx1152"}, hip: history{{6_04, yes}}, rocr: history{{6_03, yes}}},
	{processors: []target.Processor{"gfx1153"}, hip: history{{6_04, yes}}},
	{processors: []target.Processor{"gfx950"}, hip: history{{7_00, yes}}, rocr: history{{6_04, yes}}},
	{processors: []target.Processor{"gfx1250"}, hip: history{{7_02, unsure}, {7_14, yes}}},
	{processors: []target.Processor{"gfx1251"}, hip: history{{7_14, unsure}}},
}

// unlistedProcessor is the history of a processor that is newer than package target.
var unlistedProcessor = history{{7_00, unsure}}

// debianMixed is Debian 13's pairing of a HIP with the ROCr of a later release.
var debianMixed = struct{ hip, rocr release }{5_07, 6_01}

// debianFallbacks says whose code Debian's patched HIP 5 also loads, and on which GPUs.
var debianFallbacks = []struct{ code, gpus []target.Processor }{
	{[]target.Processor{"gfx900", "gfx902", "gfx909", "gfx90c"}, []target.Processor{"gfx900", "gfx902", "gfx906", "gfx90c"}},
	{[]target.Processor{"gfx1010"}, []target.Processor{"gfx1011", "gfx1012", "gfx1013"}},
	{gfx103x, gfx103x},
}

var gfx103x = []target.Processor{"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"}

// What the user sees.
const (
	errorNoFunction = "invalid device function"
	errorNoInit     = "shared object initialization failed"
	errorCrash      = "Segmentation fault"
	errorAbort      = "Aborted"
	errorNoDevice   = "no ROCm-capable device is detected"
	errorNoImage    = "no kernel image is available for execution on the device"
	errorEager      = "Cannot retrieve Static function"
)

// uninflatedErrors gives, by version, the error for a compressed bundle that HIP does not inflate.
// Without one, it is the error for a bundle that has no code.
var uninflatedErrors = [len(readsCompression)]string{2: errorCrash, 3: errorNoFunction}

// launchErrors gives the error for a bundle without code for the GPU, and for code that
// was chosen and then refused.
var launchErrors = []struct {
	from             release
	noEntry, refused string
}{
	{0, "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!", errorNoFunction},
	{5_06, errorNoFunction, errorNoInit},
	{6_00, errorNoInit, errorNoInit},
	{6_01, errorNoFunction, errorNoImage},
	{7_00, "device kernel image is invalid", errorNoImage},
	{7_01, errorCrash, errorNoImage},
	{7_03, "device kernel image is invalid", errorNoImage},
	{10_03, "invalid kernel file", errorNoImage},
}
