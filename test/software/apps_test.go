package software_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// appCase is one machine, and what check must say about an application on it.
type appCase struct {
	// gpus are the machine's GPUs, separated by "+". flags are more arguments.
	gpus, flags string
	// want has the verdict of each GPU that is judged, separated by spaces.
	want string
	// says and never are texts that the output has and lacks.
	says, never []string
	// recommends has the variables of the machine's recommendation, as NAME=value or -NAME, or is "none".
	recommends string
}

// appRun runs the cases on each of the paths, which are the same application in different forms.
func appRun(t *testing.T, paths map[string]string, cases []appCase) {
	t.Helper()
	for _, c := range cases {
		var devices []device.Device
		for name := range strings.SplitSeq(c.gpus, "+") {
			devices = append(devices, testenv.Must(gputest.New(name)))
		}
		machine := gputest.MachineFile(t, gputest.Machine(devices...))
		for form, path := range paths {
			t.Run(c.gpus+" "+c.flags+" as "+form, func(t *testing.T) {
				c.check(t, slices.Concat([]string{"check", path, "--machine", machine}, strings.Fields(c.flags)))
			})
		}
	}
}

func (c appCase) check(t *testing.T, args []string) {
	t.Helper()
	// The text is wrapped, and the name of the test is in the paths.
	text := strings.Join(strings.Fields(clitest.Run(t, args...).Stdout), " ")
	report := clitest.Decode[compat.Report](t, clitest.Run(t, append(args, "--json")...))
	var verdicts []string
	for _, gpu := range report.GPUs {
		verdicts = append(verdicts, string(gpu.Verdict))
	}
	if got := strings.Join(verdicts, " "); got != c.want {
		t.Fatalf("the verdicts are %q, want %q:\n%s", got, c.want, text)
	}
	expectWords(t, text, c.says, c.never)
	if got := appSettings(report.Machines[0].Recommendation); c.recommends != "" && got != c.recommends {
		t.Errorf("it recommends %q, want %q:\n%s", got, c.recommends, text)
	}
}

func appSettings(recommendation *compat.Recommendation) string {
	if recommendation == nil {
		return "none"
	}
	var settings []string
	for _, name := range recommendation.Unset {
		settings = append(settings, "-"+name)
	}
	for _, name := range slices.Sorted(maps.Keys(recommendation.Env)) {
		settings = append(settings, name+"="+recommendation.Env[name])
	}
	return strings.Join(settings, " ")
}

// appForms writes the files, and returns them as a directory, as an archive and, if one is named, as the program.
// The archive is a zip file for Windows.
func appForms(t *testing.T, files it.Files, program string) map[string]string {
	t.Helper()
	dir := files.Write(t)
	forms := map[string]string{"a directory": dir, "an archive": files.Tar(t)}
	if program != "" {
		forms["the program"] = filepath.Join(dir, program)
	}
	if strings.HasSuffix(program, ".exe") {
		var members []archivetest.Member
		for _, name := range slices.Sorted(maps.Keys(files)) {
			members = append(members, archivetest.File(name, files[name]))
		}
		forms["an archive"] = hiptest.Write(t, filepath.Join(t.TempDir(), "app.zip"), archivetest.Zip(members...))
	}
	return forms
}

func appDir(t *testing.T, files it.Files) map[string]string {
	t.Helper()
	return map[string]string{"a directory": files.Write(t)}
}

// appLib returns a Linux library that finds others beside it. Both lists are separated by spaces.
func appLib(needed, targets string) []byte {
	return it.Beside("", strings.Fields(needed), strings.Fields(targets)...)
}

func appProgram(needed string, text ...string) []byte {
	return hiptest.Library{Program: true, Needed: strings.Fields(needed), RPath: "$ORIGIN", Strings: text}.Bytes()
}

// appDLL is [appLib] for Windows.
func appDLL(imports, targets string) []byte {
	dll := hiptest.DLL{Imports: strings.Fields(imports)}
	if targets != "" {
		dll.Bundles = [][]byte{hiptest.BundleFor(strings.Fields(targets)...)}
	}
	return dll.Bytes()
}

func appEXE(imports string, text ...string) []byte {
	return hiptest.DLL{Program: true, Imports: strings.Fields(imports), Strings: text}.Bytes()
}

func appTensile(targets string) it.Files {
	return it.Tensile(strings.Fields(targets)...).In("rocblas/library")
}

// appROCm7 returns the libraries of ROCm 7.2 that ggml's back end needs on Linux, without hipBLASLt's kernels.
func appROCm7(targets string) it.Files {
	const hip = "libamdhip64.so.7 "
	return it.Merge(it.Runtime("7.2.70201"), appTensile(targets), it.Files{
		"libhipblas.so.3":       appLib("librocblas.so.5 librocsolver.so.0", ""),
		"librocblas.so.5":       appLib(hip+"libhipblaslt.so.1 libroctx64.so.4", targets),
		"librocsolver.so.0":     appLib(hip+"librocblas.so.5", targets),
		"libhipblaslt.so.1":     appLib(hip+"librocroller.so.1", targets),
		"librocroller.so.1":     appLib(hip+"libamd_comgr.so.3", ""),
		"libamd_comgr.so.3":     appLib("", ""),
		"libhsa-runtime64.so.1": appLib("", ""),
		"libroctx64.so.4":       appLib("", ""),
	})
}

const appGGMLNeeds = "libggml-base.so.0 libhipblas.so.3 librocblas.so.5 libamdhip64.so.7"

// appCrashes are what an application that does without a GPU must not be said to print.
var appCrashes = []string{"Segmentation fault", "rocBLAS error", "invalid kernel file", "invalid device function"}

func TestProgramThatOpensHIP(t *testing.T) {
	opens := []appCase{{gpus: "gfx1100", want: "unknown", says: []string{"opens HIP when it runs"}, never: []string{"CPU-only"}}}
	linux := it.Files{
		"usr/bin/hashcat":                         appProgram("", "libamdhip64.so", "libhiprtc.so"),
		"usr/lib/hashcat/modules/module_00000.so": appLib("", ""),
	}
	appRun(t, appForms(t, linux, "usr/bin/hashcat"), opens)
	appRun(t, appForms(t, it.Files{"hashcat.exe": appEXE("kernel32.dll", "amdhip64.dll")}, "hashcat.exe"), opens)

	// Debian's Blender also links Vulkan, with which it only draws.
	blender := it.Files{"bin/blender": appProgram("libvulkan.so.1", "libamdhip64.so.7")}
	appRun(t, appForms(t, blender, "bin/blender"), opens)

	inLibrary := it.Files{"tool": appProgram("libcore.so"), "libcore.so": hiptest.Library{Strings: []string{"libamdhip64.so"}}.Bytes()}
	appRun(t, appForms(t, inLibrary, "tool"), opens)

	plain := it.Files{"tool": appProgram("", "libm.so.6")}
	appRun(t, appForms(t, plain, "tool"), []appCase{{gpus: "gfx1100", want: "no_code", says: []string{"CPU-only"}}})
}

// expectWords checks that a command's output has each of says, and none of never.
func expectWords(t *testing.T, text string, says, never []string) {
	t.Helper()
	for _, words := range says {
		if !strings.Contains(text, words) {
			t.Errorf("the output lacks %q:\n%s", words, text)
		}
	}
	for _, words := range never {
		if strings.Contains(text, words) {
			t.Errorf("the output has %q:\n%s", words, text)
		}
	}
}
