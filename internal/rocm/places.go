package rocm

// Places says where installed software is found.
type Places struct {
	// Programs are the names of its programs on PATH, without ".exe" and separated by white space.
	Programs string
	// Files are glob patterns for a program off PATH or, if it has no Programs, for its home directories.
	// Each starts with "/", with "~/", or with "$" and the name of an environment variable.
	Files []string
}

// DefaultReleaseDir is where AMD's packages for Linux put the default release of ROCm, or a link to it.
const DefaultReleaseDir = "/opt/rocm"

// ReleasePlaces returns patterns like those of [Places.Files] for the top directory of a release of ROCm.
//
// Source: this project's judgement, as is the next list.
func ReleasePlaces() []string {
	return []string{DefaultReleaseDir + "*", "$ProgramFiles/AMD/ROCm/*", "$ROCM_PATH", "$HIP_PATH"}
}

// DistributionPlaces returns such patterns for the directories in which Linux distributions install ROCm's libraries.
func DistributionPlaces() []string {
	return []string{"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}
}

// ReleaseSigns returns glob patterns, of which one matches below such a directory if a release is installed there.
func ReleaseSigns() []string {
	return []string{
		ReleaseVersionFile, "lib*/libamdhip64.so*", "lib*/librocblas.so*", "core*/lib/libamdhip64.so*",
		"bin/amdhip64*.dll", "bin/rocblas.dll",
	}
}
