package advice

import (
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// Situation is what a log shows that bears on the wording of a fix. Any of it can be unknown.
type Situation struct {
	OS                                target.OS
	InContainer, UnderWSL, UnderZLUDA bool
	// Program is the name of the application or framework.
	Program    string
	Processors []target.Processor
	// Operand is text from the log, such as a library's name.
	Operand string
}

func (s Situation) onWindows() bool { return s.OS == target.Windows }

// Fixes words a remedy. It gives none for one that does not apply.
func (s Situation) Fixes(remedy rocm.Remedy) []compat.Fix {
	for _, word := range [...]func(rocm.Remedy) []compat.Fix{s.software, s.libraries, s.settings, s.machine} {
		if fixes := word(remedy); fixes != nil {
			return fixes
		}
	}
	return nil
}

func one(kind compat.FixKind, summary string, commands ...string) []compat.Fix {
	return []compat.Fix{Fix(kind, summary, commands...)}
}

func setting(kind compat.FixKind, summary string, env device.Env) []compat.Fix {
	fix := Set(summary, env)
	fix.Kind, fix.Steps[0].Kind = kind, kind
	return []compat.Fix{fix}
}

// software words the remedies that replace the program or its packages.
func (s Situation) software(remedy rocm.Remedy) []compat.Fix {
	switch remedy {
	case rocm.UseBuildWithTarget:
		if len(s.Processors) == 1 {
			name := string(s.Processors[0])
			return one(compat.FixRebuild, "use a build that has "+name+"; this lists them",
				shell.Join(s.OS, "gfxkit", "targets", name))
		}
		return one(compat.FixRebuild, "use a build that has the GPU's target; gfxkit check names one")
	case rocm.UseNewerRelease:
		return one(compat.FixChangeVersion, "use a release that supports the GPU, which is usually a newer one")
	case rocm.UseVulkan:
		if software := channel.Named(s.Program); software == rocm.Ollama || software == rocm.LlamaCpp {
			return s.build(compat.FixUseVulkan, "use a Vulkan build, which needs no ROCm", software)
		}
		return one(compat.FixUseVulkan, "use the program's Vulkan back end, if it has one, which needs no ROCm")
	case rocm.Reinstall:
		return one(compat.FixReinstall, "install the software again, with the files for this GPU")
	case rocm.MatchReleases:
		return one(compat.FixChangeROCm,
			"take the program, its extensions and ROCm's libraries from one release of ROCm")
	case rocm.UseROCmTorch:
		return s.build(compat.FixReplaceBuild, "replace it with a ROCm build", rocm.PyTorch)
	case rocm.UseROCmBuild:
		if library := s.library(); library != nil && library.Application != nil &&
			library.Application.ROCmDownload != "" {
			return one(compat.FixReplaceBuild, "install "+library.Application.ROCmDownload)
		}
		return s.build(compat.FixReplaceBuild, "replace it with a ROCm build", channel.Named(s.Program))
	case rocm.MatchTorchPackages:
		return one(compat.FixChangeVersion, "uninstall torch, torchvision and torchaudio, "+
			"then install all three with one command, from one ROCm index")
	case rocm.MatchBitsAndBytes:
		return one(compat.FixChangeVersion,
			"upgrade it, or set "+rocm.EnvBitsAndBytesRelease+" to a release that it has a library for",
			"python -m pip install --upgrade bitsandbytes")
	case rocm.AvoidHostCalls:
		return one(compat.FixRebuild,
			"use a build without printf and assert in its kernels: optimized, and with NDEBUG")
	case rocm.ReportBug:
		return one(compat.FixChangeVersion,
			"try another release, and report it with the output of gfxkit doctor --markdown")
	}
	return nil
}

func (s Situation) library() *rocm.Library {
	for _, library := range rocm.Libraries() {
		if library.Name == s.Program {
			return library
		}
	}
	return nil
}

// build names a public build of some software, if the table of builds covers it.
func (s Situation) build(kind compat.FixKind, instruction string, software rocm.Software) []compat.Fix {
	if software == "" {
		return one(kind, instruction)
	}
	request := channel.Request{
		Software: software, Processors: s.Processors, OS: s.OS, Vulkan: kind == compat.FixUseVulkan,
	}
	return []compat.Fix{Build(kind, instruction, request)}
}

// libraries words the remedies that supply a file.
func (s Situation) libraries(remedy rocm.Remedy) []compat.Fix {
	switch remedy {
	case rocm.InstallLibrary:
		return append(
			one(compat.FixInstallLibraries, "install the release of ROCm that has "+s.Operand),
			Fix(compat.FixLibraryPath,
				"if it is installed, add its directory to "+rocm.EnvLibraryPath+"; this finds it",
				s.find("/opt", "/usr")))
	case rocm.InstallROCm:
		if s.onWindows() {
			return s.libraries(rocm.InstallHIPSDK)
		}
		return one(compat.FixInstallLibraries, "install the release of ROCm that the program was built for")
	case rocm.InstallDevelopmentFiles:
		return one(compat.FixInstallPackages, "install ROCm's compiler, rocm-device-libs and its libraries' headers")
	case rocm.ShareLLVM:
		return one(compat.FixChangeROCm, "use a ROCm and a Mesa that were built with one version of LLVM")
	case rocm.InstallSystemLibrary:
		return one(compat.FixInstallLibraries,
			"install the package that has "+s.Operand+", or add its directory to "+rocm.EnvLibraryPath)
	case rocm.InstallHIPSDK:
		if s.UnderZLUDA {
			return one(compat.FixInstallLibraries,
				"install the HIP SDK of the version that this ZLUDA is for, and add its bin directory to PATH")
		}
		return one(compat.FixInstallLibraries,
			"install the HIP SDK or the ROCm packages that the software was built for, "+
				"and add the SDK's bin directory to PATH")
	case rocm.InstallAMDSMI:
		return one(compat.FixInstallPackages, "install the one that comes with ROCm",
			"python -m pip install "+rocm.DefaultReleaseDir+"/share/amd_smi")
	case rocm.InstallCXXHeaders:
		if s.onWindows() {
			return one(compat.FixInstallPackages, "install Visual Studio's Build Tools for C++")
		}
		return one(compat.FixInstallPackages,
			"install the C++ headers of the newest GCC on the system; on Ubuntu 22.04",
			Sudo("apt", "install", "libstdc++-12-dev"))
	case rocm.InstallBuildTools:
		if s.onWindows() {
			return s.libraries(rocm.InstallCXXHeaders)
		}
		return one(compat.FixInstallPackages, "install them; on Debian and Ubuntu",
			Sudo("apt", "install", "build-essential", "python3-dev"))
	case rocm.UseSystemCXXLibrary:
		return one(compat.FixChangeVersion,
			"update libstdc++ (under conda, the package libstdcxx-ng), or use a build for an older system")
	case rocm.AllowExecStack:
		clearFlag := Fix(compat.FixClearExecStack, "clear the library's flag; in the software's directory, run",
			s.find(".")+` -exec patchelf --clear-execstack {} +`)
		return append([]compat.Fix{clearFlag}, setting(compat.FixAllowExecStack,
			"let the program have an executable stack", device.Env{rocm.EnvTunables: rocm.ExecStackTunable})...)
	}
	return nil
}

// find returns the command that looks for the operand. As the argument of -name, that cannot become an option.
func (s Situation) find(dirs ...string) string {
	name := path.Base(s.Operand)
	if s.Operand == "" || strings.ContainsAny(name, `*?[\`) {
		name = "libamdhip64.so*"
	}
	return "find " + strings.Join(dirs, " ") + " -name " + shell.Quote(target.Linux, name)
}

// settings words the remedies that change variables and options.
func (s Situation) settings(remedy rocm.Remedy) []compat.Fix {
	switch remedy {
	case rocm.HideOtherGPU:
		return one(compat.FixHideGPUs,
			"set "+rocm.EnvHIPVisible+" to the number of the GPU to use; gfxkit detect lists them")
	case rocm.UnsetOverride:
		return []compat.Fix{Unset(rocm.EnvOverride)}
	case rocm.UnsetDeviceLists:
		return []compat.Fix{Unset(rocm.EnvROCrVisible, rocm.EnvHIPVisible, rocm.EnvCUDAVisible)}
	case rocm.KeepRayDeviceLists:
		return setting(compat.FixSetVariable, "under Ray, keep it from setting the list",
			device.Env{rocm.EnvRayKeepsDevices: "1"})
	case rocm.UnsetLegacyIPC:
		return setting(compat.FixSetVariable, "use the current way", device.Env{rocm.EnvLegacyIPC: "0"})
	case rocm.EnableOllamaIGPU:
		return setting(compat.FixApplicationSetting, "set this for Ollama's server",
			device.Env{rocm.EnvOllamaIGPU: "1"})
	case rocm.EnableExperimentalAttention:
		return setting(compat.FixSetVariable, "try the faster kernels",
			device.Env{rocm.EnvAOTritonExperimental: "1"})
	case rocm.BypassHipBLASLt:
		env := device.Env{}
		for _, item := range rocm.LibraryWithKey("hipblaslt").Gap.Bypass.Env {
			name, value, _ := strings.Cut(item, "=")
			env[name] = value
		}
		return setting(compat.FixBypassLibrary, "keep PyTorch and rocBLAS from using hipBLASLt", env)
	case rocm.PointAtROCm:
		return one(compat.FixSetVariable, "set "+rocm.EnvROCmPath+" to ROCm's directory, such as "+
			rocm.DefaultReleaseDir+", and add its bin and llvm/bin to PATH")
	case rocm.ResetMIOpenCache:
		return one(compat.FixChangeSystem,
			"delete "+rocm.MIOpenCacheDir+" and "+rocm.MIOpenUserDBDir+", or set "+
				rocm.EnvMIOpenUserDB+" and "+rocm.EnvMIOpenCache+" to a local directory of each job's own")
	case rocm.ReduceMemory:
		return one(compat.FixReduceMemory, "use a smaller model, context, batch or image, "+
			"or put fewer layers on the GPU, and close other programs that use it")
	case rocm.SetVLLMMemory:
		return one(compat.FixReduceMemory, "lower --max-model-len, and fit --gpu-memory-utilization to what is free")
	case rocm.FreeHostMemory:
		return one(compat.FixReduceMemory, "use a smaller model or context, close other programs, or add swap space")
	}
	return nil
}

// machine words the remedies that change the system.
func (s Situation) machine(remedy rocm.Remedy) []compat.Fix {
	windowsDriver := s.onWindows() || s.UnderWSL
	switch remedy {
	case rocm.JoinGroups:
		if s.InContainer {
			return []compat.Fix{AddContainerGroups()}
		}
		return []compat.Fix{JoinGroups(), AddContainerGroups()}
	case rocm.AddGroupsByNumber:
		return []compat.Fix{AddContainerGroups()}
	case rocm.AllowInSELinux:
		return one(compat.FixChangeSystem, "for a container, let SELinux allow the use of devices",
			Sudo("setsebool", "-P", "container_use_devices", "on"))
	case rocm.EnlargeSharedMemory:
		return one(compat.FixChangeSystem, "start the container with --ipc=host, or a larger --shm-size")
	case rocm.OfferDevices:
		switch {
		case s.onWindows():
			return []compat.Fix{UpdateWindowsDriver()}
		case s.UnderWSL:
			return []compat.Fix{SetUpWSL()}
		}
		return []compat.Fix{PassDevices(), LoadDriver()}
	case rocm.RunOnLinuxHost:
		if windowsDriver {
			return []compat.Fix{PassWSLDevices()}
		}
		return append([]compat.Fix{LoadDriver()},
			Fix(compat.FixPassDevices, "use Docker Engine on the Linux host itself, and not Docker Desktop"))
	case rocm.UpdateDriver, rocm.ChangeFirmware:
		switch {
		case windowsDriver:
			return []compat.Fix{UpdateWindowsDriver()}
		case remedy == rocm.UpdateDriver:
			return []compat.Fix{UpdateDriver()}
		}
		return append([]compat.Fix{UpdateDriver()},
			Fix(compat.FixChangeDriver, "if it began with an update, go back to the earlier linux-firmware or kernel"))
	case rocm.Reboot:
		return one(compat.FixChangeHardware,
			"turn the computer off and on, and enable Above 4G Decoding in its firmware")
	case rocm.EnableAtomics:
		return []compat.Fix{EnableAtomics()}
	case rocm.EnlargeIGPUMemory:
		if s.mayHaveIGPU() {
			return one(compat.FixChangeHardware,
				"on an iGPU, give it more of the system's memory: its share in the BIOS or, on Linux, the GTT limit")
		}
	}
	return nil
}

func (s Situation) mayHaveIGPU() bool {
	for _, processor := range s.Processors {
		if processor.Integrated() {
			return true
		}
	}
	return len(s.Processors) == 0
}
