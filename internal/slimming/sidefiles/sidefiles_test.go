package sidefiles_test

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/slimming/sidefiles"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// expect checks what becomes of files when one processor is kept. A name that starts with "-" is to be deleted,
// and one with "?" to be skipped. An entry with "locked" in its name is.
func expect(t *testing.T, kept target.Processor, marked installtest.Files) {
	t.Helper()
	files, want := installtest.Files{}, []string{}
	for name, data := range marked {
		files[strings.NewReplacer("/-", "/", "/?", "/").Replace("/" + name)[1:]] = data
		for _, sign := range []string{"-", "?"} {
			if before, after, ok := strings.Cut("/"+name, "/"+sign); ok {
				want = append(want, sign+(before + "/" + after)[1:])
			}
		}
	}
	listed := testenv.Must(tree.Read(t.Context(), files.Write(t)))
	plan := testenv.Must(sidefiles.Find(sidefiles.Input{
		Entries:   listed.Entries,
		Inventory: testenv.Must(scan.Scan(t.Context(), []string{listed.Root}, scan.Options{})),
		NameOf: func(path string) (string, bool) {
			name, err := filepath.Rel(listed.Root, path)
			return filepath.ToSlash(name), err == nil
		},
		Read: func(name string, use func(io.ReaderAt) error) error { return use(bytes.NewReader(files[name])) },
		Keep: func(offered []target.Processor) []target.Processor {
			return sliceutil.Filter(offered, func(p target.Processor) bool { return p == kept })
		},
		Locked: func(name string) bool { return strings.Contains(name, "locked") },
		For:    []target.Processor{kept},
	}))
	var got []string
	for _, file := range plan.Files {
		switch _, isFile := files[file.Name]; {
		case file.Skipped != "":
			got = append(got, "?"+file.Name)
		case isFile && !file.Needed:
			got = append(got, "-"+file.Name)
			explains := func(m tree.Change) bool { return sidefiles.Explains(m.Name, file.Name) }
			if !slices.ContainsFunc(plan.Markers, explains) {
				t.Errorf("no marker explains %s", file.Name)
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("for %s:\ngot  %q\nwant %q", kept, got, want)
	}
}

// named returns files whose contents do not matter.
func named(dir, names string) installtest.Files {
	files := installtest.Files{}
	for name := range strings.FieldsSeq(names) {
		files[name] = []byte("data")
	}
	return files.In(dir)
}

// The names are from Debian's rocBLAS 5.5, 6.4 and 7.2, hipBLASLt 7.1 and hipSPARSELt 7.2.
func TestTensile(t *testing.T) {
	expect(t, "gfx1030", named("rocblas/4.4.1/library", `
		Kernels.so-000-gfx1030.hsaco -Kernels.so-000-gfx90a-xnack+.hsaco -Kernels.so-000-gfx90a-xnack-.hsaco
		TensileLibrary_lazy_gfx1030.dat -TensileLibrary_lazy_gfx90a.dat
		TensileLibrary_Type_ZZ_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback.dat
		TensileLibrary_Type_ZZ_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback_gfx1030.hsaco
		-TensileLibrary_Type_ZZ_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback_gfx1100.hsaco
		-TensileLibrary_Type_DD_Contraction_l_Ailk_Bljk_Cijk_Dijk_CU104_gfx90a.co
		notes_gfx90a.txt TensileLibrary_lazy_gfx90a.dat.bak model_gfx90a.dat old/TensileLibrary_lazy_gfx90a.txt
		?TensileLibrary_lazy_gfx1999.dat TensileLibrary_lazy_gfx1100-new.dat TensileLibrary_lazy_gfx11000.dat`))
	expect(t, "gfx90a", named("rocblas/2.47.0/library", `
		TensileLibrary.dat TensileLibrary_gfx90a.co -TensileLibrary_gfx90c.co -TensileLibrary_gfx900.co
		Kernels.so-000-gfx90a-xnack+.hsaco Kernels.so-000-gfx90a-xnack-.hsaco`))
	expect(t, "gfx950", named("hipsparselt/library", `
		TensileLiteLibrary_lazy_Mapping.dat hipblasltExtOpLibrary.dat hipblasltTransform.hsaco
		extop_gfx950.co -extop_gfx942.co TensileLibrary_lazy_gfx950.dat -TensileLibrary_lazy_gfx942.dat`))
}

func TestTensileSubdirectories(t *testing.T) {
	expect(t, "gfx1250", named("hipblaslt/library", `
		gfx1250/TensileLibrary_lazy_gfx1250.dat.zlib gfx1250v0/TensileLibrary_lazy_gfx1250.dat.zlib
		gfx1250-strict/TensileLibrary_lazy_gfx1250-strict.dat.zlib
		gfx942/-TensileLibrary_lazy_gfx942.dat.zlib gfx942/-TensileLiteLibrary_lazy_gfx942_Mapping.dat.zlib
		gfx942/-hipblasltTransform.hsaco gfx942/tuning.csv gfx90a-xnack+/-TensileLibrary_lazy_gfx90a.dat`))
	expect(t, "gfx942", named("hipblaslt/library", `
		gfx942/TensileLibrary_lazy_gfx942.dat gfx1250v0/-TensileLibrary_lazy_gfx1250.dat`))
}

// The names are from the sources of MIOpen, AOTriton and aiter.
func TestOtherLibraries(t *testing.T) {
	expect(t, "gfx1030", named("share/miopen/db", `
		gfx1030_36.db.txt gfx1030_36.HIP.fdb.txt gfx1030.kdb
		-gfx90a68.db.txt -gfx90a6e.HIP.fdb.txt -gfx90a.kdb -gfx942130.db -gfx90878.kdb -gfx906_60.OpenCL.fdb.txt
		-gfx90a_xnack68.kdb -gfx942.tn.model -gfx90a_ConvHipIgemmGroupXdlops_encoder.ktn.model
		gfx908.tn.model gfx908_metadata.tn.model gfx90a68.HIP.ufdb.txt gfx90a68.ukdb miopen.db`))
	expect(t, "gfx1030", named("lib/rocfft", "rocfft_kernel_cache_gfx1030.db -rocfft_kernel_cache_gfx942.db"))
	expect(t, "gfx1151", named("torch/lib/aotriton.images", `
		amd-gfx11xx/flash/attn_fwd/a.aks2 amd-gfx115x/flash/attn_fwd.zip amd-gfx110x/flash/-attn_fwd.zip
		amd-gfx120x/flash/attn_fwd/-a.aks2 amd-gfx942/-__signature__ amd-gfx942/flash/attn_fwd/-FONLY___MI300X.aks2
		amd-gfx19xx/flash/?attn_fwd.zip amd-gfx90a/README.md`))
	expect(t, "gfx950", named("aiter_meta/hsa", `
		codegen.py gfx950/mla/a.co gfx942/mla/-a.co gfx942/mla/mla_asm.csv gfx942/fmha_v3_fwd/codegen.py`))
	// A scan skips these.
	expect(t, "gfx942", named("tests/rocblas/library", `
		TensileLibrary_lazy_gfx942.dat -TensileLibrary_lazy_gfx90a.dat`))
}

func TestLinksAndCopies(t *testing.T) {
	const index, dir = "TensileLibrary_lazy_gfx1030.dat", "rocblas/library"
	files := installtest.Merge(installtest.Tensile("gfx1030"), named(".", "-TensileLibrary_lazy_gfx1100.dat")).In(dir)
	for _, link := range []string{"", "../library/", "/opt/rocm/rocblas/library/", "/elsewhere/"} {
		linked := installtest.Files{"TensileLibrary_lazy_gfx1031.dat": installtest.Link(link + index)}
		expect(t, "gfx1031", installtest.Merge(files, linked.In(dir)))
	}
	expect(t, "gfx1031", installtest.Merge(files, installtest.Files{
		dir + "/TensileLibrary_lazy_gfx1031.dat": files[dir+"/"+index],
	}))
	expect(t, "gfx1030", installtest.Merge(files, installtest.Files{
		dir + "/-TensileLibrary_lazy_gfx1031.dat": installtest.Link(index),
		dir + "/-TensileLibrary_lazy_gfx1101.dat": installtest.Link("TensileLibrary_lazy_gfx1100.dat"),
		"loop": installtest.Link("loop"),
	}))
	expect(t, "gfx1032", installtest.Merge(installtest.Tensile("gfx1030").In("gfx1030"), installtest.Files{
		"gfx1032": installtest.Link("gfx1031"), "gfx1031": installtest.Link("gfx1030"),
		"-gfx1035": installtest.Link("gfx1030"),
	}).In(dir))
}

func TestSetsOfFiles(t *testing.T) {
	code := func(id string) []byte { return hiptest.CodeObject(id, 4) }
	library := func(id string) []byte { return hiptest.LibraryFor(id).Bytes() }
	expect(t, "gfx1100", installtest.Files{
		"k_gfx1100.hsaco": code("gfx1100"), "-k_gfx1030.hsaco": code("gfx1030"),
		"-k_gfx90a-xnack+.hsaco": code("gfx90a"),
		"-k_gfx1031.hsaco":       installtest.Link("k_gfx1030.hsaco"),
		// These have code for the kept GPU, a link that stays, no code, and no other GPU's beside them.
		"k_gfx1101.hsaco": hiptest.BundleFor("gfx1100", "gfx1101"),
		"k_gfx906.hsaco":  code("gfx906"), "default.hsaco": installtest.Link("k_gfx906.hsaco"),
		"k_gfx908.hsaco":     []byte("a note"),
		"mine_gfx1030.hsaco": code("gfx1030"),

		"_C_gfx1100.abi3.so": library("gfx1100"), "_C_gfx1030.abi3.so": library("gfx1030"),
		"libk_gfx1100.so": library("gfx1100"), "-libk_gfx1030.so": library("gfx1030"),
		"libk_gfx942.so": library("gfx942"),
		"libuser.so":     installtest.Beside("libuser.so", []string{"libk_gfx942.so"}),

		"build-gfx1030/libk.so": library("gfx1030"), "build-gfx1100/libk.so": library("gfx1100"),
		".triton/cache/A/attn_gfx942.hsaco": code("gfx942"), ".triton/cache/B/attn_gfx90a.hsaco": code("gfx90a"),
		"k_gfx1030.py": []byte("pass"), "k_gfx1030.hip": []byte("int x;"), "model_gfx1030.mxr": []byte("weights"),
	})
}

func TestCorruptCodeGoesByItsName(t *testing.T) {
	corrupt := []byte{0, 1, 2, 3}
	expect(t, "gfx1100", installtest.Files{
		"k_gfx1100.hsaco": corrupt, "-k_gfx1030.hsaco": corrupt, "-k_gfx90a.hsaco": nil,
		"libk_gfx1100.so": corrupt, "libk_gfx1030.so": corrupt, "mine_gfx1030.hsaco": corrupt,
	})
}

func TestVersionLinksGoWithTheirLibrary(t *testing.T) {
	files := installtest.Files{"libdefault.so": installtest.Link("libk_gfx90a.so.1")}
	for p, sign := range map[string]string{"gfx1100": "", "gfx90a": "", "gfx1030": "-"} {
		name := "libk_" + p + ".so"
		files[sign+name+".1.2"] = hiptest.LibraryFor(p).Bytes()
		files[sign+name+".1"] = installtest.Link(name + ".1.2")
		files[sign+name] = installtest.Link(name + ".1")
	}
	expect(t, "gfx1100", files)
}

func TestWhatCannotBeDeletedWhole(t *testing.T) {
	expect(t, "gfx1030", named("rocblas/library", `
		TensileLibrary_lazy_gfx1030.dat ?TensileLibrary_lazy_gfx90a.dat ?TensileLibrary_locked_gfx90a.co`))
	expect(t, "gfx1030", named("rocblas/library", `
		.slimmed.json TensileLibrary_lazy_gfx1030.dat ?TensileLibrary_lazy_gfx90a.dat`))
	expect(t, "gfx1030", named(".kpack", "k_gfx1030.kpack ?k_gfx94X.kpack -k_gfx942.kpack k.kpm k.kpack"))
	expect(t, "gfx1030", named(".", "k_gfx942.kpack"))
}

func TestExplains(t *testing.T) {
	for name, want := range map[string]bool{
		"a/x_gfx942.co": true, "a/gfx942/x_fallback.dat": true, "a/amd-gfx11xx/k.zip": true,
		"a/x_fallback.dat": false, "a/gfxkit.txt": false, "ab/x_gfx942.co": false, "a/b/x_gfx942.co": false,
	} {
		if got := sidefiles.Explains("a/.slimmed.json", name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
