package rocm

import "strconv"

// The settings of clang that decide which formats a build has.
//
// Source: measured with clang 19 and 22.
const (
	// FlagOffloadArch takes a list of target IDs, separated by commas.
	FlagOffloadArch = "--offload-arch="
	FlagNoCompress  = "--no-offload-compress"
	// EnvCompressionVersion selects the version of compressed bundles.
	EnvCompressionVersion = "COMPRESSED_BUNDLE_FORMAT_VERSION"
	// OldestUsableCompression is the first version of compressed bundle that any release loads.
	OldestUsableCompression = 2
)

// FlagCodeObjectVersion returns clang's flag for a version of code object.
func FlagCodeObjectVersion(version int) string {
	return "-mcode-object-version=" + strconv.Itoa(version)
}

// The offload kinds, with which an entry ID starts.
//
// Source: measured; ROCm/clr hipamd/src/hip_code_object.cpp.
const (
	KindHIPv4 = "hipv4"
	// HIP's own unbundler takes the target of these two from the code object, and not from the entry ID.
	KindHIP = "hip"
	KindHCC = "hcc"
	// KindOpenMP takes the place of KindHCC in a compressed bundle, which clang's unbundler reads.
	KindOpenMP = "openmp"
)
