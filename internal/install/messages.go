package install

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file has the words for every typed cause. Nothing else looks at them.

// Each of these follows a path and a colon.
var (
	errDebugFile   = errors.New("is a separate debug file, which has no code; give the binary that it belongs to")
	errNoRuntime   = errors.New("holds no HIP runtime (libamdhip64.so or amdhip64.dll)")
	errServiceFile = errors.New("holds a service's environment variables, which can change the verdict")
	errNotARuntime = errors.New("is not a HIP runtime (libamdhip64.so or amdhip64.dll)")
)

// buildMessage returns the text of inventory.Build.Reason.
func buildMessage(b build) string {
	var format string
	switch b.cause {
	case allBuiltForCPU:
		return "its programs and libraries are CPU-only builds"
	case noCodeOfItsOwn:
		return cmp.Or(b.displayName, "it") +
			" holds no GPU code, and the libraries and plugins that it loads were not read"
	case onlyRuntime:
		return "it has the HIP runtime, but no library or program with GPU code"
	case builtForNVIDIA:
		format = "%s is built for NVIDIA GPUs (CUDA)"
	case builtForCPU:
		format = "%s is a CPU-only build"
	case builtForMacOS:
		format = "%s is built for macOS, where there is no ROCm"
	case compilesAtRunTime:
		format = "%s compiles its kernels for the GPU when it runs"
	case callsHIP:
		format = "%s calls HIP but holds no GPU code: it compiles or loads its kernels when it runs"
	case opensHIP:
		format = "%s opens HIP when it runs and holds no GPU code: it compiles or loads its kernels then"
	case translatesCUDA:
		format = "%s runs CUDA software on ROCm, and compiles its kernels for the GPU when it runs"
	case usesVulkan:
		format = "%s uses Vulkan, whose driver compiles its kernels when it runs"
	case usesOpenCL:
		format = "%s uses OpenCL, whose driver compiles its kernels when it runs"
	case isInterpreter:
		format = "%s is an interpreter, which loads GPU code from its packages: give its environment's directory"
	case isScript:
		format = "%s is a script, so what it loads is unknown: " +
			"give the program that it starts, or its environment's directory"
	case isCompressed:
		format = "%s is compressed, and its name does not suggest GPU code: decompress it first"
	default:
		return ""
	}
	return fmt.Sprintf(format, b.displayName)
}

// replaceFrameworkMessage returns the text of inventory.Build.Advice for the wrong build of a framework.
func replaceFrameworkMessage(command string, manager inventory.Manager) string {
	if command == "" {
		return "replace it with the ROCm build"
	}
	return fmt.Sprintf("uninstall it first (%s), or %s will keep it; then install the ROCm build", command, manager)
}

// settingsMessage returns the text of inventory.Application.Settings for an application that runs as a service,
// and the commands that it quotes.
func settingsMessage(app application, system target.OS, isImage bool) (text string, commands []string) {
	switch {
	case isImage:
		return "in the container's environment (docker run -e NAME=value)", nil
	case system == target.Windows:
		return fmt.Sprintf("in your account's environment variables, then quit %s and start it again", app.name), nil
	}
	const format = `in %s's service: run "%s", add Environment=NAME=value under [Service], then run "%s"`
	edit, restart := rocm.EditServiceCommand(app.Service), rocm.RestartServiceCommand(app.Service)
	return fmt.Sprintf(format, app.name, edit, restart), []string{edit, restart}
}

// skipMessage returns the text of inventory.Skipped.Reason.
func skipMessage(reason scanfs.SkipReason) string {
	if reason.Err != nil {
		return fmt.Sprintf("%s; %v", skipCauseMessage(reason), reason.Err)
	}
	return skipCauseMessage(reason)
}

func skipCauseMessage(reason scanfs.SkipReason) string {
	switch reason.Cause {
	case scanfs.SpecialFile:
		return "a pipe, socket or device"
	case scanfs.LinkToSpecial:
		return "a link to a pipe, socket or device"
	case scanfs.LinkLoop:
		return "a loop of symbolic links"
	case scanfs.DanglingLink:
		return "a broken symbolic link"
	case scanfs.LinkToAncestor:
		return "a link to a parent of the scanned directory"
	case scanfs.VirtualDir:
		return "one of the kernel's virtual file systems"
	case scanfs.IgnoredByRule:
		return "ignored by a role rule"
	case scanfs.AuxiliaryFile:
		return auxiliaryMessage(reason.Auxiliary)
	case scanfs.LinkInput:
		return "linker input, which is not loaded at run time"
	case scanfs.ROCmBuildAbsent:
		return fmt.Sprintf("only a ROCm build of %s loads it", reason.Framework.Name)
	case scanfs.Overridden:
		return fmt.Sprintf("%s points to another directory", reason.Variable)
	case scanfs.UnreferencedKpack:
		return "a kpack archive that no binary here refers to"
	case scanfs.Gfxkit:
		return "gfxkit itself"
	case scanfs.OldVersion:
		return fmt.Sprintf("the newest version that %s has here does not use it", reason.Application)
	}
	return ""
}

func auxiliaryMessage(kind rocm.Auxiliary) string {
	switch kind {
	case rocm.DebugFile:
		return "a debug file"
	case rocm.TestFile:
		return "a test"
	case rocm.BenchmarkFile:
		return "a benchmark"
	case rocm.ExampleFile:
		return "an example"
	case rocm.ScratchFile:
		return "a cache or scratch file"
	}
	return ""
}

// sourcesMessage returns the text of inventory.Runtime.Source.
func sourcesMessage(info hipruntime.Info) string {
	names := make([]string, len(info.Sources))
	for i, source := range info.Sources {
		names[i] = sourceMessage(source)
	}
	if info.Library == "" || len(names) == 0 {
		return strings.Join(names, " and ")
	}
	// This is shown after the library's path, where it could be taken for a remark on that.
	return "version taken from " + strings.Join(names, " and ")
}

func sourceMessage(source hipruntime.Source) string {
	switch source.Kind {
	case hipruntime.FileName:
		return "the library's file name"
	case hipruntime.FrameworkVersion:
		return fmt.Sprintf("%s's version", source.Name)
	case hipruntime.DistributionVersion:
		return fmt.Sprintf("the version of %s", source.Name)
	case hipruntime.VersionFile:
		return source.Name
	case hipruntime.DirName:
		return "the directory's name"
	case hipruntime.HSAName:
		return "the name of libhsa-runtime64 beside it"
	case hipruntime.SymbolVersions:
		return "its symbol versions, which give only a lower bound"
	case hipruntime.DebianPackage:
		const format = "assumed: no runtime was found, and this is %s's, as the software is a Debian package"
		return fmt.Sprintf(format, source.Name)
	case hipruntime.FrameworkTarget:
		return fmt.Sprintf("the version that %s was built for", source.Name)
	}
	return ""
}
