package rocm

import "github.com/gfxkit/gfxkit/fault"

const (
	notOpened = `: cannot open shared object file`
	// The patterns for the file names of ROCm's libraries, of NVIDIA's and of any.
	// They leave out libamd.so, librocksdb.so and libnvme.so.
	rocmSoname   = `lib(amd[a-z_]|hip|hsa|roc[a-jl-z]|miopen|migraphx|rccl)[a-z0-9_-]*\.so[.0-9]*`
	nvidiaSoname = `lib(cu(da|blas|dnn|fft|rand|solver|sparse|pti)|nv[^m]|nvml|nccl|(torch|c10)_cuda)` +
		`[a-z0-9_-]*\.so[.0-9]*`
	anySoname = `[a-z0-9_+.-]+\.so[.0-9]*`
	// hasOwnRow also matches the library that bitsandbytes tries last, once it has said what it lacks.
	hasOwnRow = `(` + rocmSoname + `|` + nvidiaSoname + `|libbitsandbytes_cpu\.so):`

	// endsProgram comes before the name of a library that the program cannot do without, unless wasSurvived matches.
	endsProgram = `(shared libraries|(Import|OS|Runtime)Error): (\S*/)?`
	wasSurvived = `warn|failed to (load|import)`
)

// linkerErrors returns the messages about a library that cannot be loaded.
//
// Source: measured with glibc 2.36 and 2.43; ggml-org/llama.cpp#25807; ROCm/amdsmi#186; patientx/ComfyUI-Zluda#5.
func linkerErrors() []*Error {
	return []*Error{
		ExecStackRefused,
		{
			Text:     "ImportError: libamdhip64.so.6" + notOpenedText,
			By:       "the dynamic linker",
			Patterns: []string{endsProgram + OperandGroup + rocmSoname + `)` + notOpened},
			Unless:   wasSurvived,
			Meaning:  Meaning{Root, rocmLibraryCauses, Likely, ProbeSoftware},
		},
		{
			Text:      "ImportError: libcudart.so.12" + notOpenedText,
			By:        "the dynamic linker",
			Patterns:  []string{endsProgram + OperandGroup + nvidiaSoname + `)` + notOpened},
			Unless:    wasSurvived,
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{needsCUDA}, Likely, ProbeSoftware},
		},
		{
			Text:       "ImportError: libnuma.so.1" + notOpenedText,
			By:         "the dynamic linker",
			Patterns:   []string{endsProgram + OperandGroup + anySoname + `)` + notOpened},
			Unless:     wasSurvived + `|` + hasOwnRow,
			AnyProgram: true,
			Meaning:    Meaning{Root, otherLibraryCauses, Likely, ProbeSoftware},
		},
		// Programs also try libraries that they can do without, so any other such line ranks lower.
		{
			Text:     "libamdhip64.so.6" + notOpenedText,
			By:       "the dynamic linker",
			Patterns: []string{OperandGroup + rocmSoname + `)` + notOpened},
			Unless:   `aqlprofile|librccl-(net|tuner|profiler)`,
			Meaning:  Meaning{Warning, rocmLibraryCauses, Likely, ProbeSoftware},
		},
		{
			Text: "libcudart.so.12" + notOpenedText,
			By:   "the dynamic linker",
			Patterns: []string{
				OperandGroup + nvidiaSoname + `)` + notOpened,
				`Library ` + OperandGroup + `(lib)?cu\S+) is not found or cannot be loaded`,
				`Could not (locate|load library) ` + OperandGroup + `cudnn\w+\.dll)`,
			},
			Unless:    `libnccl-(net|tuner|profiler)|libnvinfer|\b(debug|info)\b`,
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{needsCUDA}, Likely, ProbeSoftware},
		},
		{
			Text:       "libnuma.so.1" + notOpenedText,
			By:         "the dynamic linker",
			Patterns:   []string{OperandGroup + anySoname + `)` + notOpened},
			Unless:     hasOwnRow + `|\b(debug|info)\b`,
			AnyProgram: true,
			Meaning:    Meaning{Status, otherLibraryCauses, Possible, ProbeSoftware},
		},
		{
			Text: "libMIOpen.so.1: undefined symbol: name",
			By:   "the dynamic linker",
			Patterns: []string{
				OperandGroup + anySoname + `): undefined symbol`, OperandGroup + anySoname + `): undefined$`,
				OperandGroup + anySoname + `): version .(hip|rocr|amd_comgr)_`,
				`symbol lookup error: ` + OperandGroup + `\S+): `,
				OperandGroup + anySoname + `): symbol \S+,? version \S+ not defined`,
			},
			// ggml starts gdb for a backtrace, under the program's own library path.
			Unless:     `\bgdb: `,
			AnyProgram: true,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind: fault.VersionMismatch,
				Says: OperandPlaceholder + " was built for another version of a library, " +
					"such as ROCm's or PyTorch's.",
				Remedies: []Remedy{MatchReleases},
			}, badPackage, foreignBuild}, Likely, ProbeSystem},
		},
		{
			Text:       "librocblas.so.4: file too short",
			By:         "the dynamic linker",
			Patterns:   []string{`\.so[.0-9]*: file too short`, `\.so[.0-9]*: invalid ELF header`},
			AnyProgram: true,
			Meaning:    Meaning{Root, []*Cause{badPackage}, Likely, ProbeSoftware},
		},
		{
			Text:       "libstdc++.so.6: version `GLIBCXX_3.4.32' not found",
			By:         "the dynamic linker",
			Patterns:   []string{`version .?` + OperandGroup + `(GLIBCXX|CXXABI|GLIBC)_[0-9.]+).? not found`},
			AnyProgram: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.VersionMismatch,
				Says:     "The C or C++ library is older than the software needs: it lacks " + OperandPlaceholder + ".",
				Remedies: []Remedy{UseSystemCXXLibrary},
			}}, Likely, NoProbe},
		},
		{
			// Windows translates the sentence, so the number is matched. The DLL that it names is there.
			Text:       `OSError: [WinError 126] ... Error loading "torch\lib\caffe2_nvrtc.dll"`,
			By:         "PyTorch",
			Patterns:   []string{`WinError 126\].*[/\\"[:space:]]` + OperandGroup + `[a-z0-9_.-]+\.dll)`},
			AnyProgram: true,
			Meaning:    Meaning{Root, []*Cause{dllNotFound, releasesMixed, badPackage}, Likely, ProbeSoftware},
		},
		{
			Text: "The code execution cannot proceed because amdhip64_6.dll was not found.",
			By:   "Windows",
			Patterns: []string{
				`cannot proceed because \S+\.dll was not found`, `Could not find module .*\.dll`, `WinError 126\]`,
				`DLL load failed while importing`, `0xC0000135`, `LoadLibrary failed with error 126`,
				`3221225781`, `1073741515`,
			},
			AnyProgram: true,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.MissingLibrary,
				Says:     "Windows does not find a DLL that the software needs.",
				Remedies: []Remedy{InstallHIPSDK},
			}, releasesMixed}, Likely, ProbeSoftware},
		},
		{
			Text:       "OSError: [WinError 127] The specified procedure could not be found.",
			By:         "Windows",
			Patterns:   []string{`WinError 127\]`, `procedure entry point \S+ could not be located`, `0xC0000139`},
			AnyProgram: true,
			Meaning:    Meaning{Symptom, []*Cause{releasesMixed, badPackage}, Likely, ProbeSystem},
		},
	}
}

const notOpenedText = notOpened + ": No such file or directory"

var (
	rocmLibraryCauses = []*Cause{{
		Kind:     fault.MissingLibrary,
		Says:     "The dynamic linker does not find " + OperandPlaceholder + ", a library of ROCm.",
		Remedies: []Remedy{InstallLibrary},
	}, {
		Kind:     fault.VersionMismatch,
		Says:     "The software was built for another major release of ROCm than the one that is installed.",
		Remedies: []Remedy{MatchReleases},
	}}
	otherLibraryCauses = []*Cause{{
		Kind:     fault.MissingLibrary,
		Says:     "The dynamic linker does not find " + OperandPlaceholder + ".",
		Remedies: []Remedy{InstallSystemLibrary},
	}}
	needsCUDA = &Cause{
		Kind:     fault.WrongBuild,
		Says:     "Part of the software is a build for NVIDIA GPUs: it needs " + OperandPlaceholder + ".",
		Remedies: []Remedy{UseROCmBuild},
	}
	dllNotFound = &Cause{
		Kind:     fault.MissingLibrary,
		Says:     "Windows does not find a DLL that " + OperandPlaceholder + " needs.",
		Remedies: []Remedy{InstallHIPSDK},
	}
	badPackage = &Cause{
		Kind:     fault.BrokenInstall,
		Says:     "A package is incomplete, or was built wrongly.",
		Remedies: []Remedy{Reinstall},
	}
)

// LibraryNotFound returns glibc's error for a library that it does not find, at start-up and in dlopen alike.
// Which row of the table it belongs to depends on the name.
func LibraryNotFound(name string) *Error { return &Error{Text: name + notOpenedText} }

// ExecStackRefused is dlopen's error for a library that asks for an executable stack. It follows the library's name.
var ExecStackRefused = &Error{
	Text:      "cannot enable executable stack as shared object requires: Invalid argument",
	By:        "the dynamic linker",
	Patterns:  []string{`(` + OperandGroup + `[^[:space:]:"']+): )?cannot enable executable stack`},
	AnyVendor: true,
	Meaning: Meaning{Root, []*Cause{{
		Kind:     fault.ExecStack,
		Says:     "A library asks for an executable stack, which glibc 2.41 and later refuse, as can SELinux.",
		Remedies: []Remedy{AllowExecStack},
	}}, Certain, NoProbe},
}
