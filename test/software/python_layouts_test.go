package software_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// This file builds stand-ins for ROCm's libraries. Names, dependencies and targets follow the build
// scripts that internal/rocm cites.

// The targets of ROCm 7.2's libraries, and of pytorch.org's wheels for it.
const (
	pyROCmTargets = "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1150 gfx1151 gfx1200 gfx1201"
	pyLtTargets   = "gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1101 gfx1150 gfx1151 gfx1200 gfx1201"
	pyRCCLTargets = "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1200 gfx1201"
	pyXDLTargets  = "gfx908 gfx90a gfx942 gfx950 gfx11-generic gfx12-generic"
	pyMI300       = "gfx942 gfx950"

	pyTorchTargets = "gfx900 gfx906 gfx1103 " + pyROCmTargets
)

// pyLibrary is one row of a layout. Its needs are stems such as "rocblas", and each bundle is a list of targets.
type pyLibrary struct {
	stem, needs string
	bundles     []string
}

// pySonames has the major version of each library that has one.
var pySonames = map[string]int{
	"amdhip64": 7, "hsa-runtime64": 1, "amd_comgr": 3, "hiprtc": 7, "rocblas": 5, "hipblas": 3, "hipblaslt": 1,
	"rocroller": 1, "rocsolver": 0, "hipsolver": 1, "rocsparse": 1, "hipsparse": 4, "hipsparselt": 0,
	"rocfft": 0, "hipfft": 0, "rocrand": 1, "hiprand": 1, "MIOpen": 1, "rccl": 1, "hiptensor": 0,
	"rocalution": 1, "rpp": 2, "rocdecode": 1, "rocjpeg": 1, "migraphx_c": 3, "migraphx": 2015000,
	"migraphx_gpu": 2015000, "migraphx_device": 2015000,
}

func pySoname(stem string) string {
	if major, ok := pySonames[stem]; ok {
		return fmt.Sprintf("lib%s.so.%d", stem, major)
	}
	return pyBareName(stem)
}

func pyBareName(stem string) string { return "lib" + stem + ".so" }

// build returns the library. name turns the stem of a dependency into what the library asks for.
func (l pyLibrary) build(name func(stem string) string, rpath string) hiptest.Library {
	library := hiptest.Library{Soname: pySoname(l.stem), RPath: rpath}
	for stem := range strings.FieldsSeq(l.needs) {
		library.Needed = append(library.Needed, name(stem))
	}
	for _, targets := range l.bundles {
		library.Bundles = append(library.Bundles, hiptest.BundleFor(strings.Fields(targets)...))
	}
	return library
}

// bytes returns the file of a library that was built from l. Those with Tensile name its variable.
func (l pyLibrary) bytes(library hiptest.Library) []byte {
	if !slices.Contains([]string{"rocblas", "hipblaslt", "hipsparselt"}, l.stem) {
		return library.Bytes()
	}
	return append(library.Bytes(), strings.ToUpper(l.stem)+"_TENSILE_LIBPATH\x00"...)
}

// pyModule returns a binary that asks for its dependencies by their sonames.
func pyModule(rpath, needs string, bundles ...string) []byte {
	library := pyLibrary{needs: needs, bundles: bundles}.build(pySoname, rpath)
	library.Soname = ""
	return library.Bytes()
}

func pyProgram(rpath, needs string, bundles ...string) []byte {
	program := pyLibrary{needs: needs, bundles: bundles}.build(pySoname, rpath)
	program.Soname, program.Program = "", true
	return program.Bytes()
}

// pyFiles returns the libraries as files, each under the name that the others ask for.
func pyFiles(name func(stem string) string, rpath string, libraries ...pyLibrary) it.Files {
	files := it.Files{}
	for _, library := range libraries {
		files[name(library.stem)] = library.bytes(library.build(name, rpath))
	}
	return files
}

var pyCoreLibraries = []pyLibrary{
	{"amdhip64", "hsa-runtime64 amd_comgr", nil},
	{"hsa-runtime64", "", nil},
	{"amd_comgr", "", nil},
	{"hiprtc", "amd_comgr", nil},
}

// pyTargets says what the libraries of one build of ROCm are for.
type pyTargets struct{ most, lt, sparseLt, rccl, ck string }

var pyROCm72 = pyTargets{pyROCmTargets, pyLtTargets, pyMI300, pyRCCLTargets, pyXDLTargets}

func (g pyTargets) libraries() []pyLibrary {
	some := func(targets string) []string { return slices.DeleteFunc([]string{targets}, pyIsEmpty) }
	return []pyLibrary{
		{"rocblas", "hipblaslt amdhip64", some(g.most)},
		{"hipblaslt", "rocroller amdhip64", nil},
		{"rocroller", "amd_comgr amdhip64", nil},
		{"hipblas", "rocblas rocsolver amdhip64", nil},
		{"rocsolver", "rocblas amdhip64", some(g.most)},
		{"hipsolver", "rocsolver rocsparse amdhip64", nil},
		{"rocsparse", "rocblas amdhip64", some(g.most)},
		{"hipsparse", "rocsparse amdhip64", nil},
		{"hipsparselt", "hipsparse amdhip64", some(g.sparseLt)},
		{"rocfft", "hiprtc amdhip64", nil},
		{"hipfft", "rocfft amdhip64", nil},
		{"rocrand", "amdhip64", some(g.most)},
		{"hiprand", "rocrand amdhip64", nil},
		{"MIOpen", "rocblas hipblaslt hiprtc amdhip64", some(g.ck)},
		{"rccl", "amdhip64", some(g.rccl)},
	}
}

func pyIsEmpty(text string) bool { return text == "" }

// kernelDirs returns the side files that lie in the libraries' directory.
func (g pyTargets) kernelDirs() it.Files {
	return it.Merge(
		it.Tensile(strings.Fields(g.most)...).In("rocblas/library"),
		it.Tensile(strings.Fields(g.lt)...).In("hipblaslt/library"),
		it.Tensile(strings.Fields(g.sparseLt)...).In("hipsparselt/library"),
	)
}

// pyOptROCm returns a complete install of ROCm 7.2.
func pyOptROCm() it.Files {
	const lib, private = "$ORIGIN/../lib", "$ORIGIN:$ORIGIN/../.."
	most := []string{pyROCmTargets}
	libraries := slices.Concat(pyCoreLibraries, pyROCm72.libraries(), []pyLibrary{
		{"hiptensor", "amdhip64", []string{"gfx908 gfx90a gfx942 gfx950"}},
		{"rocalution", "rocsparse rocblas amdhip64", most},
		{"rpp", "amdhip64", most},
		{"rocdecode", "amdhip64", most},
		{"rocjpeg", "amdhip64", most},
	})
	migraphx := pyFiles(pySoname, private,
		pyLibrary{"migraphx", "", nil},
		pyLibrary{"migraphx_gpu", "migraphx migraphx_device MIOpen rocblas hipblaslt hiprtc amdhip64", nil},
		pyLibrary{"migraphx_device", "migraphx amdhip64", most},
	)
	files := it.Merge(
		it.Merge(pyFiles(pySoname, "$ORIGIN", libraries...), pyROCm72.kernelDirs()).In("lib"),
		migraphx.In("lib/migraphx/lib"),
		pyFiles(pySoname, "$ORIGIN/migraphx/lib", pyLibrary{"migraphx_c", "migraphx", nil}).In("lib"),
		it.Files{
			".info/version":                     []byte("7.2.0\n"),
			"bin/MIOpenDriver":                  pyProgram(lib, "MIOpen rocrand amdhip64", pyROCmTargets),
			"bin/roofline-ubuntu22_04-rocm7":    pyProgram(lib, "amdhip64", "gfx90a gfx942 gfx950"),
			"bin/roofline-ubuntu22_04-rocm6":    pyProgram(lib, "amdhip64", "gfx90a gfx942"),
			"share/miopen/db/gfx942130.db.txt":  nil,
			"share/rocprofiler/tests/vectoradd": pyProgram(lib, "amdhip64", "gfx90a"),
		},
	)
	for _, p := range []string{"gfx906", "gfx90a", "gfx1010", "gfx1030"} {
		files["lib/rdc/hsaco/"+p+"/gpuReadWrite_kernels.hsaco"] = hiptest.CodeObject(p, 4)
	}
	return files
}

// pyCase is the answer for one GPU. The text is that of check -v.
type pyCase struct {
	gpu     string
	verdict compat.Verdict
	// failing lists the base names of the parts that do not pass, in any order. It is not compared for [compat.Fails].
	failing     string
	says, never []string
}

func pyCheck(t *testing.T, path string, cases []pyCase, flags ...string) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.gpu, func(t *testing.T) {
			args := append([]string{path, "--gpu", c.gpu}, flags...)
			text := clitest.Run(t, append([]string{"check", "-v"}, args...)...).Stdout
			report := clitest.Decode[compat.Report](t, clitest.Run(t, append([]string{"check", "--json"}, args...)...))
			if len(report.GPUs) != 1 || report.GPUs[0].Verdict != c.verdict {
				t.Fatalf("want one verdict, %s:\n%s", c.verdict, text)
			}
			if got := pyFailingParts(report.GPUs[0]); c.verdict != compat.Fails && !pySameWords(got, c.failing) {
				t.Errorf("the parts that do not pass are %q, want %q:\n%s", got, c.failing, text)
			}
			expectWords(t, text, c.says, c.never)
		})
	}
}

// pyFailingParts names a kernel directory by its library, and any other part by its file's name up to the first dot.
func pyFailingParts(gpu compat.GPU) []string {
	var names []string
	for _, part := range gpu.Parts {
		if part.Verdict == compat.OK {
			continue
		}
		elements := strings.Split(strings.ReplaceAll(strings.TrimSuffix(part.Path, "library"), `\`, "/"), "/")
		elements = slices.DeleteFunc(elements, pyIsEmpty)
		name, _, _ := strings.Cut(elements[len(elements)-1], ".")
		names = append(names, name)
	}
	return names
}

func pySameWords(words []string, text string) bool {
	return slices.Equal(slices.Sorted(slices.Values(words)), slices.Sorted(strings.FieldsSeq(text)))
}
