package doctor

import (
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// checkWSL finds out why HIP lists no GPU under WSL.
func (e *exam) checkWSL() {
	noGPU := e.noGPU()
	if noGPU == nil {
		return
	}
	inContainer := e.system.IsContainer()
	if !e.system.Exists(rocm.WSLDevice) {
		e.add(wslLacks(rocm.WSLDevice, inContainer))
		return
	}
	if !e.system.Exists(rocm.WSLCoreLibrary) && e.findLibrary(path.Base(rocm.WSLCoreLibrary)) == "" {
		e.add(wslLacks(rocm.WSLCoreLibrary, inContainer))
		return
	}
	bridge := e.findLibrary(rocm.WSLBridge)
	release := e.releaseOf(bridge)
	if release.version.IsZero() {
		release = e.releaseOf(rocm.DefaultReleaseDir)
	}
	switch {
	case bridge == "" && !e.system.Exists(rocm.WSLRuntimeRecord):
		e.add(wslLacksBridge(inContainer))
	case bridge != "" && e.keepsBridgeOff(release.version):
		e.add(wslBridgeOff(Fault, release.version))
	default:
		e.add(wslFindsNoGPU(noGPU))
	}
}

// keepsBridgeOff reports whether a release would load the bridge, but for its environment variable.
func (e *exam) keepsBridgeOff(version inventory.Version) bool {
	release := rocm.ReleaseOf(version)
	if value, isSet := e.env[rocm.EnvDXGDetection]; isSet && release >= rocm.WSLBridgeByDefault {
		return value == "0"
	}
	return e.env[rocm.EnvDXGDetection] != "1" && rocm.WSLBridgeSince <= release && release < rocm.WSLBridgeByDefault
}

// wslFinding is for software that brings its own runtime, which may not reach the GPU that the system's does.
func (e *exam) wslFinding(name string, runtime inventory.Runtime) (Finding, bool) {
	isBundled := runtime.Path != "" && e.releaseOf(e.inside(runtime.Path)).dir == ""
	if !e.report.System.WSL || !isBundled || runtime.ROCm.IsZero() {
		return Finding{}, false
	}
	if rocm.ReleaseOf(runtime.ROCm) >= rocm.WSLBridgeSince {
		return wslBridgeOff(Warning, runtime.ROCm), e.keepsBridgeOff(runtime.ROCm)
	}
	own := e.glob(path.Dir(e.inside(runtime.Path)), hsaLibrary+"*")
	if len(own) == 0 {
		return Finding{}, false
	}
	return wslBundledRuntime(name, runtime.ROCm, own[0]), true
}

// findLibrary returns the path of a library, of any version, in the places that ROCm is installed in, or "".
func (e *exam) findLibrary(name string) string {
	prefixes := []string{"/usr"}
	for _, place := range rocm.LibraryPlaces() {
		prefixes = append(prefixes, e.glob("/", place)...)
	}
	for _, variable := range rocm.PrefixVariables() {
		prefixes = append(prefixes, e.entries(variable)...)
	}
	dirs := e.entries(rocm.EnvLibraryPath)
	for _, prefix := range prefixes {
		for _, pattern := range rocm.LibraryDirsOfPrefix() {
			dirs = slices.Concat(dirs, e.glob(prefix, pattern))
		}
	}
	for _, dir := range dirs {
		if found := e.glob(dir, name+"*"); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}
