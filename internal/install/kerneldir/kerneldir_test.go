package kerneldir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
	"github.com/gfxkit/gfxkit/inventory"
)

func TestRecognize(t *testing.T) {
	const index = "TensileLibrary_lazy_gfx1100.dat"
	for _, c := range []struct {
		dir string
		// entries has a slash after each directory.
		entries string
		want    inventory.SideKind
	}{
		{"/lib/rocblas/4.4.1/library", index, inventory.RocBLAS},
		{"/lib/hipblaslt/library", "gfx1100/", inventory.HipBLASLt},
		{"/lib/hipsparselt/hipblaslt/library", index, inventory.HipSPARSELt},
		{"/mine", index + " Kernels.so-000-gfx1100.hsaco", inventory.RocBLAS},
		{"/mine", index + " program", ""},
		{"/rocblas/lib", index + " librocblas.so.4", ""},
		{"/torch/lib/aotriton.images", "amd-gfx11xx/", inventory.AOTriton},
		{"/aiter_meta/hsa", "gfx942/", inventory.Aiter},
		{"/include/hsa", "hsa.h", ""},
		{"/share/miopen/db", "gfx90878.db", inventory.MIOpen},
		{"/lib/rocfft/1.0.32", "rocfft_kernel_cache.db", inventory.RocFFT},
		{"/include/rocfft", "rocfft.h", ""},
	} {
		var entries []vfs.Entry
		for name := range strings.FieldsSeq(c.entries) {
			entry := vfs.Entry{Name: name, Type: vfs.Regular}
			if dir, ok := strings.CutSuffix(name, "/"); ok {
				entry = vfs.Entry{Name: dir, Type: vfs.Dir}
			}
			entries = append(entries, entry)
		}
		var got inventory.SideKind
		if library := kerneldir.Recognize(c.dir, entries); library != nil {
			got = library.Kind()
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.dir, c.entries, got, c.want)
		}
	}
}

func TestRead(t *testing.T) {
	code := func(target string) []byte { return hiptest.CodeObject(target, 4) }
	for _, c := range []struct {
		name  string
		files installtest.Files
		// want has the targets, the number of bundles and the missing files of each choice.
		want []string
	}{
		{
			"a whole index",
			installtest.Files{
				"TensileLibrary.dat":                 []byte("index"),
				"TensileLibrary_gfx90a.co":           code("gfx90a"),
				"Kernels.so-000-gfx90a-xnack-.hsaco": code("gfx90a:xnack-"),
				"Kernels.so-000-gfx90a-xnack+.hsaco": code("gfx90a:xnack+"),
				"TensileLibrary_gfx1030.co":          code("gfx1030"),
			}.In("rocblas/library"),
			[]string{"[gfx90a:xnack-] 2 []", "[gfx90a:xnack+] 2 []", "[gfx1030] 1 [Kernels.so-000-gfx1030.hsaco]"},
		},
		{
			"no index",
			installtest.Files{"TensileLibrary_gfx1030.co": code("gfx1030")}.In("rocblas/library"),
			[]string{"[gfx1030] 0 [TensileLibrary.dat]"},
		},
		{
			"extra operations",
			installtest.Files{
				"gfx1100/TensileLibrary_lazy_gfx1100.dat": installtest.TensileIndex("TensileLibrary_a_gfx1100"),
				"gfx1100/TensileLibrary_a_gfx1100.dat":    []byte("table"),
				"gfx1100/TensileLibrary_a_gfx1100.co":     code("gfx1100"),
				"hipblasltExtOpLibrary.dat":               []byte("extop_gfx1100.co"),
			}.In("hipblaslt/library"),
			[]string{"[gfx1100] 1 [extop_gfx1100.co]"},
		},
		{
			"a directory for each GPU",
			installtest.Files{"hsa/gfx942/a.co": code("gfx942"), "hsa/gfx942/b/c.co": code("gfx942"), "hsa/gfx950/a.csv": nil},
			[]string{"[gfx942] 2 []"},
		},
		{
			"packs",
			installtest.Files{"amd-gfx942/flash/a.zip": nil, "amd-gfx120x/flash/a.zip": nil}.In("aotriton.images"),
			[]string{"[gfx942] 0 []", "[gfx1200 gfx1201] 0 []"},
		},
		{
			"a cache",
			installtest.Files{"gfx90a68.kdb": nil, "gfx90a6e.kdb": nil, "gfx1030_36.db": nil}.In("share/miopen/db"),
			[]string{"[gfx90a] 0 []", "[gfx1030] 0 []"},
		},
	} {
		system := scantest.New(t, c.files)
		dir := system.Walk(".").KernelDirs[0]
		part := kerneldir.Read(system.FS, dir, inventory.Required, kerneldir.Options{Check: scantest.Every})
		var got []string
		for _, choice := range part.Side.Choices {
			got = append(got, fmt.Sprint(choice.Targets, len(choice.Bundles), choice.Missing))
		}
		if !slices.Equal(got, c.want) || part.Side.Files != len(c.files) {
			t.Errorf("%s: got %q from %d files, want %q", c.name, got, part.Side.Files, c.want)
		}
	}
}
