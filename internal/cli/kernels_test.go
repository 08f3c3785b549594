package cli_test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// filterLibrary returns a release of the library built from testdata/kernels/filter.hip. The first
// has gfx906, gfx90a and gfx1100; the second gfx90a, gfx1100 and gfx1201, and its blur spills.
func filterLibrary(t *testing.T, release string) string {
	return testenv.Repo(t, "testdata", "kernels", "libfilter.so."+release)
}

type listedKernels struct {
	Kernels []struct {
		Target, Name, Demangled string
		LDS                     int `json:"lds_bytes"`
		Launch                  struct{ Refusal string }
	}
	Problems []struct{ Path, Message string }
}

func TestKernelsFilterAndSort(t *testing.T) {
	for args, want := range map[string]string{
		"--gpu MI250X":                    "gfx90a blur, gfx90a scale, gfx90a transpose",
		"--gpu gfx90a:xnack+ --name ^_Z9": "gfx90a transpose",
		"--gpu gfx1100,gfx1201 --name blur<double> --sort -target": "gfx1201 blur, gfx1100 blur",
		"--spills":                    "gfx90a blur",
		"--spills=sgpr":               "",
		"--sort lds,target --top 2":   "gfx90a transpose, gfx1100 transpose",
		"--sort name --gpu gfx1100":   "gfx1100 scale, gfx1100 transpose, gfx1100 blur",
		"--gpu gfx1030 --sort spills": "",
	} {
		result := clitest.Run(t, append([]string{"kernels", filterLibrary(t, "2"), "--json"}, strings.Fields(args)...)...)
		result.Expect(t, 0)
		var got []string
		for _, k := range clitest.Decode[listedKernels](t, result).Kernels {
			words := strings.FieldsFunc(strings.TrimPrefix(k.Demangled, "void "), func(r rune) bool { return !unicode.IsLetter(r) })
			got = append(got, k.Target+" "+words[0])
		}
		if !strings.Contains(args, "--sort") {
			slices.Sort(got)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestKernelsText(t *testing.T) {
	library := filterLibrary(t, "2")
	clitest.Run(t, "kernels", library, "--top", "2").Expect(t, 0, "9 kernels in ", "for 3 targets", "1 spills VGPRs", "The worst 2", "7 more are not shown")
	clitest.Run(t, "kernels", library, "--block", "32x16").Expect(t, 0, "3 kernels cannot be launched with a block of 512", "block too large")
	// The tile is 64 x 65 floats, and four of them fit 64 KiB if each is 256 bytes smaller.
	clitest.Run(t, "kernels", library, "-v", "--gpu", "gfx90a").Expect(t, 0, "16,640 bytes of LDS", "256 fewer bytes of LDS would gain a wave")
	clitest.Run(t, "kernels", testenv.Repo(t, "testdata", "librdc.a")).Expect(t, 0, "LLVM bitcode")
	clitest.Run(t, "kernels", library, "--gpu", "gfx1030").Expect(t, 0, "No code for gfx1030; there is code for gfx90a, gfx1100 and gfx1201")
}

func TestKernelsMisuse(t *testing.T) {
	library := hiptest.Write(t, filepath.Join(t.TempDir(), "lib.so"), hiptest.ReadFile(t, filterLibrary(t, "1")))
	for want, args := range map[string][]string{
		"is not a column":         {"--sort", "speed"},
		"missing closing )":       {"--name", "("},
		"not both":                {"--json", "--csv"},
		"any, vgpr and sgpr":      {"--spills=many"},
		"write --spills=vgpr":     {"--spills", "vgpr"},
		"needs --block":           {"--dynamic-lds", "4K"},
		"such as 256 or 16x16":    {"--block", "0"},
		"there is no directory":   {"--html", filepath.Join(library, "page.html")},
		"is not HTML":             {"--html", library},
		"needs the name of":       {"--html", "--json"},
		"overwrite an input file": {library, "--html", library},
		"no-such-library.so.1:":   {"no-such-library.so.1"},
	} {
		clitest.Run(t, append([]string{"kernels", hiptest.Sample(t)}, args...)...).Expect(t, 2, want)
	}
}

func TestKernelNamesStayText(t *testing.T) {
	data := hiptest.ReadFile(t, filterLibrary(t, "1"))
	data = bytes.ReplaceAll(data, []byte("scale"), []byte("=1+11"))
	data = bytes.ReplaceAll(data, []byte("_Z9transposePf"), []byte("\x1b[2J\u009b\u202e;@A\n\x7f"))
	library := hiptest.Write(t, filepath.Join(t.TempDir(), "lib.so"), data)
	for _, args := range [][]string{
		{"kernels", library}, {"kernels", library, "-v"}, {"kernels", library, "--csv"}, {"kernels", library, "--json"},
	} {
		result := clitest.Run(t, args...)
		result.Expect(t, 0, `[2J\u009b\u202e;`)
		if strings.ContainsFunc(result.Stdout, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%v prints %q", args, result.Stdout)
		}
	}
	for _, separator := range ",;" {
		reader := csv.NewReader(strings.NewReader(clitest.Run(t, "kernels", library, "--csv").Stdout))
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
		records, err := reader.ReadAll()
		if err != nil || separator == ',' && (len(records) != 10 || !slices.Contains(slices.Concat(records...), "'=1+11")) {
			t.Fatal(records, err)
		}
		for _, cell := range slices.Concat(records...) {
			if strings.IndexAny(cell, "=+-@") == 0 {
				t.Errorf("the cell %q is a formula", cell)
			}
		}
	}
}

func TestCorruptMetadataAffectsOneCodeObject(t *testing.T) {
	data := bytes.Replace(hiptest.ReadFile(t, filterLibrary(t, "1")), []byte("\xab.vgpr_count"), []byte("\xc1.vgpr_count"), 1)
	library := hiptest.Write(t, filepath.Join(t.TempDir(), "lib.so"), data)
	result := clitest.Run(t, "kernels", library, "--json")
	result.Expect(t, 2)
	clitest.Run(t, "kernels", library).Expect(t, 2, "6 kernels", "gfxkit: "+library+": the code for gfx1100")
	if got := clitest.Decode[listedKernels](t, result); len(got.Kernels) != 6 || len(got.Problems) != 1 {
		t.Fatalf("got %+v", got)
	}
	clitest.Run(t, "diff", filterLibrary(t, "1"), library).Expect(t, 2, "UNKNOWN")
	clitest.Command{Args: []string{"diff", "-", filterLibrary(t, "1")}, Stdin: result.Stdout}.Run(t).Expect(t, 2, "the code for gfx1100")
}

func TestOccupancyCommand(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		want   []string
	}{
		{"--gpu MI250X --vgprs 72", 0, []string{"7 of 8 waves per SIMD, limited by VGPRs", "8 fewer VGPRs"}},
		{"--gpu gfx900 --vgprs 40 --block 1024", 0, []string{"compiler    6 of 10", "block 1024  4 of 10"}},
		{"--gpu gfx900 --vgprs 8 --lds 13107 --block 16x16", 0, []string{"compiler   5 of 10", "block 256  4 of 10"}},
		{"--gpu gfx900 --vgprs 8 --block 256 --dynamic-lds 32K --json", 0, []string{`"waves_per_simd": 10`, `"waves_per_simd": 2`}},
		{"--gpu gfx90a --vgprs 61 --agprs 65", 0, []string{"129 VGPRs", "3 of 8"}},
		{"--gpu gfx908 --vgprs 61 --agprs 65", 0, []string{"65 VGPRs", "3 of 10"}},
		{"--gpu gfx1100 --vgprs 8 --max-block 256 --block 512", 1, []string{"a block of 512 is larger than the 256"}},
		{"--gpu gfx1100 --vgprs 8 --block 2048", 1, []string{"larger than the 1024"}},
		{"--gpu gfx1100 --vgprs 300", 2, []string{"at most 256"}},
		{"--gpu gfx1100 --vgprs 8 --agprs 8", 2, []string{"has no AGPRs"}},
		{"--gpu gfx900 --vgprs 8 --wave 32", 2, []string{"no waves of 32"}},
		{"--gpu gfx900 --vgprs -8", 2, []string{"not negative"}},
		{"--gpu gfx900,gfx90a --vgprs 8", 2, []string{"one GPU at a time"}},
		{"--gpu gfx900 --gpu gfx90a --vgprs 8", 2, []string{"one GPU at a time"}},
		{"--gpu gfx900", 2, []string{"needs --gpu and --vgprs"}},
	} {
		clitest.Run(t, append([]string{"occupancy"}, strings.Fields(c.args)...)...).Expect(t, c.status, c.want...)
	}
}

// For gfx1100, llvm-readelf gives the second release's blur 133 VGPRs. Its block of 1024 is
// 8 waves on each SIMD, which gfx1102's 1024 registers hold only up to 128.
func TestOverrideCountsKernelsThatCannotFit(t *testing.T) {
	for release, want := range map[string]string{"1": "0 of 3 kernels", "2": "1 of 3 kernels cannot start"} {
		clitest.Run(t, "check", filterLibrary(t, release), "--gpu", "RX 7600", "--rocm", "6.3", "--json").Expect(t, 1, `"11.0.0"`, want)
	}
}

func TestPagesHoldNoCredentials(t *testing.T) {
	wheel := archivetest.Zip(archivetest.File("pkg/libfilter.so", hiptest.ReadFile(t, filterLibrary(t, "2"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(wheel))
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "://", "://user:hunter2@", 1) + "/pkg-1.0-py3-none-any.whl?token=hunter2"
	for _, args := range [][]string{{"kernels"}, {"inspect"}, {"diff", filterLibrary(t, "1")}, {"check", "--gpu", "gfx90a", "--html-kernels"}} {
		path := filepath.Join(t.TempDir(), "page.html")
		result := clitest.Run(t, append(args, address, "--html", path)...)
		page := string(hiptest.ReadFile(t, path))
		if strings.Contains(page+result.Stdout+result.Stderr, "hunter2") || !strings.Contains(page, "_Z4blurIdEvPVKT_PS0_") {
			t.Errorf("%s shows the password, or its page has no kernels: %+v", args[0], result)
		}
	}
}
