package scan_test

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

func solePart(t *testing.T, inv *inventory.Inventory) inventory.Part {
	t.Helper()
	if len(inv.Installs) != 1 || len(inv.Installs[0].Parts) != 1 || inv.Installs[0].Parts[0].Side == nil || len(inv.Problems) > 0 {
		t.Fatalf("want one directory and no problem: %.500s", outline("", inv))
	}
	return inv.Installs[0].Parts[0]
}

func missingFiles(part inventory.Part) (names []string) {
	for _, choice := range part.Side.Choices {
		names = append(names, choice.Missing...)
	}
	return names
}

// treeFromListing makes a tree from the names in a real listing: code for the GPU in each name, tables
// that agree with the code files beside them, and indexes that point to every table.
func treeFromListing(t *testing.T, listing string) it.Files {
	names := strings.Fields(string(hiptest.ReadFile(t, testenv.Shared(t, "data", "listings", listing))))
	gpu := regexp.MustCompile(`(gfx[0-9a-f]+)(?:-(xnack[+-]))?`)
	files, stems, sourceStems := it.Files{}, map[string][]string{}, map[string]bool{}
	for _, name := range names {
		stem, ext, _ := strings.Cut(path.Base(name), ".")
		if ext == "hsaco" {
			sourceStems[strings.Split(stem, "-xnack")[0]] = true
		}
		if strings.HasPrefix(ext, "dat") && strings.Contains(stem, "Contraction") {
			stems[gpu.FindString(stem)] = append(stems[gpu.FindString(stem)], stem)
		}
	}
	for _, name := range names {
		var data []byte
		id := gpu.FindStringSubmatch(name)
		switch stem, _, _ := strings.Cut(path.Base(name), "."); {
		case strings.Contains(name, "librocblas.so"):
			continue
		case path.Ext(name) == ".co" || path.Ext(name) == ".hsaco":
			data = hiptest.CodeObject(strings.TrimSuffix(id[1]+":"+id[2], ":"), 4)
		case strings.Contains(name, "_lazy_"):
			data = it.TensileIndex(slices.Concat(stems[id[1]], stems[""])...)
		case strings.Contains(name, ".dat"):
			data = it.TensileTable(false, sourceStems[stem])
		default:
			data = []byte("text")
		}
		files[strings.TrimPrefix(name, "/")] = data
	}
	return files
}

func TestRealListings(t *testing.T) {
	solus := treeFromListing(t, "hipblaslt-solus-partial.txt")
	var stems []string
	for name, data := range solus {
		if stem, ok := strings.CutSuffix(path.Base(name), ".dat.zlib"); ok {
			stems, solus[name] = append(stems, stem), it.Zlib(data)
		}
	}
	// The listing ends before the index.
	solus["usr/lib64/hipblaslt/library/gfx1100/TensileLibrary_lazy_gfx1100.dat.zlib"] = it.Zlib(it.TensileIndex(stems...))

	for _, c := range []struct {
		files   it.Files
		kind    inventory.SideKind
		targets string
	}{
		{treeFromListing(t, "rocblas-6.4.1-frugalware.txt"), inventory.RocBLAS, "[gfx900 gfx906:xnack- gfx908:xnack- gfx90a:xnack- gfx90a:xnack+ gfx942 gfx1010 gfx1012 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151 gfx1200 gfx1201]"},
		{treeFromListing(t, "tensile-2020-library.txt").In("library"), inventory.RocBLAS, "[gfx803 gfx900 gfx906 gfx908 gfx1010 gfx1011]"},
		{solus, inventory.HipBLASLt, "[gfx1100]"},
		{treeFromListing(t, "aiter-hsa.txt"), inventory.Aiter, "[gfx942 gfx950 gfx1250]"},
		{treeFromListing(t, "miopen-db-2024-10.txt").In("share/miopen/db"), inventory.MIOpen, "[gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx1030]"},
	} {
		part := solePart(t, scanned(t, scan.Options{AllTargets: true}, c.files.Tar(t)))
		if got := fmt.Sprint(part.Targets()); part.Side.Kind != c.kind || got != c.targets || missingFiles(part) != nil {
			t.Errorf("%s: got %s %s, missing %.3q", c.kind, part.Side.Kind, got, missingFiles(part))
		}
	}
}

// rocBLAS's own error lists the indexes that it has, and names the GPU that has none.
func TestRealErrorMessages(t *testing.T) {
	for _, listing := range []string{"ollama-2026-02-rocblas-error.txt", "rocm-2024-10-rocblas-error.txt"} {
		text := string(hiptest.ReadFile(t, testenv.Shared(t, "data", "listings", listing)))
		named := regexp.MustCompile(`gfx[0-9a-f]+`).FindAllString(text, -1)
		dir := regexp.MustCompile(`Cannot read (\S+)/`).FindStringSubmatch(text)[1]
		got := solePart(t, scanned(t, scan.Options{}, it.Tensile(named[1:]...).In(dir).Write(t)))
		if ids := got.Targets(); len(ids) != len(named)-1 || slices.Contains(ids, target.ID{Processor: target.Processor(named[0])}) {
			t.Errorf("%s: got %v", listing, ids)
		}
	}
}

func TestEveryFileOfAnIndexIsRequired(t *testing.T) {
	whole := it.Tensile("gfx1100")
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		if strings.Contains(name, "_lazy_") {
			continue
		}
		part := solePart(t, scanned(t, scan.Options{Targets: []target.Processor{"gfx1100"}}, whole.Without(t, name).Write(t)))
		if got := missingFiles(part); !slices.Equal(got, []string{name}) {
			t.Errorf("without %s: missing %q", name, got)
		}
	}
}

func TestOnlyWantedGPUsAreRead(t *testing.T) {
	files := it.Merge(it.Tensile("gfx1030", "gfx1100"), it.Files{"TensileLibrary_lazy_gfx1030.dat": []byte("rubbish")})
	part := solePart(t, scanned(t, scan.Options{Targets: []target.Processor{"gfx1100"}}, files.Write(t)))
	if choices := part.Side.Choices; !choices[0].Unread || choices[1].Unread || len(part.Bundles) != 5 || part.Side.Files != len(files) {
		t.Errorf("got %d bundles of %+v", len(part.Bundles), part.Side)
	}
}

func TestRocBLASFindsItsDirectory(t *testing.T) {
	// The real library holds the environment variable's name, which is how a build with Tensile is told.
	library := append(it.Beside("librocblas.so.4", nil, "gfx1100"), "ROCBLAS_TENSILE_LIBPATH\x00"...)
	kernelDir := it.Tensile("gfx1100")
	for _, c := range []struct {
		files    it.Files
		variable string
		want     string
	}{
		{kernelDir.In("a/lib/rocblas/library"), "", "a/lib/rocblas/library"},
		{it.Merge(kernelDir.In("a/lib/rocblas/library"), kernelDir.In("a/lib/library")), "", "a/lib/library"},
		{it.Merge(kernelDir.In("a/lib/rocblas/2.47.0/library"), kernelDir.In("a/lib/rocblas/4.4.1/library")), "", "a/lib/rocblas/4.4.1/library"},
		{it.Merge(kernelDir.In("a/lib/rocblas/library"), kernelDir.In("mine")), "mine", "mine"},
		{it.Merge(system.In("a"), kernelDir.In("a/lib/rocblas/library"), kernelDir.In("mine")), "mine", "mine"},
		{kernelDir.In("a/lib/rocblas/library"), "gone", "gone absent"},
		{nil, "", "a/lib/rocblas/library absent"},
	} {
		dir := it.Merge(c.files, it.Files{"a/lib/librocblas.so.4.4": library}).Write(t)
		var opts scan.Options
		if c.variable != "" {
			opts.Environ = []string{"ROCBLAS_TENSILE_LIBPATH=" + filepath.Join(dir, c.variable)}
		}
		var got []string
		for _, part := range scanned(t, opts, filepath.Join(dir, "a/lib/librocblas.so.4.4")).Installs[0].Parts {
			if part.Side != nil {
				got = append(got, relative(dir, part.Path)+map[bool]string{true: " absent"}[part.Side.Absent])
			}
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAGPUsOwnSubdirectoryIsFinal(t *testing.T) {
	files := it.Merge(it.Tensile("gfx1030", "gfx1100"), it.Files{"gfx1100/README": nil}).In("rocblas/library")
	part := solePart(t, scanned(t, scan.Options{AllTargets: true}, files.Write(t)))
	if got := missingFiles(part); !slices.Equal(got, []string{"gfx1100/TensileLibrary_lazy_gfx1100.dat"}) {
		t.Errorf("missing %q", got)
	}
}

func TestKpackVariables(t *testing.T) {
	archive := it.Kpack(map[string][]string{"k#0": {"gfx90a:xnack-"}})
	dir := it.Files{
		"lib/libk.so":                 hiptest.Library{Kpack: &hiptest.Kpack{KernelName: "k", SearchPaths: []string{"../.kpack/k_@GFXARCH@.kpack"}, Bundles: 1}}.Bytes(),
		".kpack/k_gfx90a.kpack":       archive,
		"other/k_gfx90a:xnack-.kpack": archive,
	}.Write(t)
	other := filepath.Join(dir, "other/k_gfx90a:xnack-.kpack")
	for variable, want := range map[string]string{
		"A=1":                             ".kpack/k_gfx90a.kpack",
		"ROCM_KPACK_PATH=" + other:        "other/k_gfx90a:xnack-.kpack",
		"ROCM_KPACK_PATH_PREFIX=" + other: "other/k_gfx90a:xnack-.kpack .kpack/k_gfx90a.kpack",
		"ROCM_KPACK_DISABLE=1":            "",
	} {
		var got []string
		for _, choice := range solePart(t, scanned(t, scan.Options{Environ: []string{variable}}, filepath.Join(dir, "lib/libk.so"))).Side.Choices {
			got = append(got, relative(dir, choice.Path))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", variable, got, want)
		}
	}
}
