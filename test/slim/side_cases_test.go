package slim_test

import (
	"maps"
	"strings"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// sideCase is an install with side files, and what slimming for one GPU is to delete.
type sideCase struct {
	name  string
	files installtest.Files
	kept  string
	// dropped are GPUs that have files before, and none afterwards.
	dropped []string
	// goes are parts of the names of the files that are to go.
	goes string
	// stray are the user's own files, which stay although goes matches them.
	stray installtest.Files
}

// isDeleted reports whether a file is to go.
func (c sideCase) isDeleted(name string) bool {
	for part := range strings.FieldsSeq(c.goes) {
		if strings.Contains(name, part) && c.stray[name] == nil {
			return true
		}
	}
	return false
}

func sideCode(id string) []byte { return hiptest.CodeObject(id, 4) }

// sideEach merges the files of each processor.
func sideEach(processors string, files func(p string) installtest.Files) installtest.Files {
	all := installtest.Files{}
	for p := range strings.FieldsSeq(processors) {
		maps.Copy(all, files(p))
	}
	return all
}

// sideProgram is a library for all the GPUs of the cases.
func sideProgram() installtest.Files {
	targets := strings.Fields("gfx900 gfx906 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201")
	return installtest.Files{"lib/libapp.so": installtest.Library("libapp.so", nil, targets...).Bytes()}
}

func sideTensileCases() []sideCase {
	lazy := installtest.Tensile("gfx90a", "gfx90c", "gfx1100").In("rocblas/library")
	single := sideEach("gfx906 gfx1030", func(p string) installtest.Files {
		return installtest.Files{
			"TensileLibrary.dat":             installtest.TensileTable(false),
			"TensileLibrary_" + p + ".co":    sideCode(p),
			"Kernels.so-000-" + p + ".hsaco": sideCode(p),
		}
	}).In("rocblas/2.47.0/library")
	subdirs := sideEach("gfx942 gfx1100", func(p string) installtest.Files {
		files := installtest.Tensile(p)
		files["extop_"+p+".co"] = sideCode(p)
		files["hipblasltExtOpLibrary.dat"] = []byte("extop_" + p + ".co")
		return files.In("hipblaslt/library/" + p)
	})
	return []sideCase{
		{name: "lazy", files: lazy, kept: "gfx90c", dropped: []string{"gfx90a", "gfx1100"}, goes: "gfx90a gfx1100"},
		{
			name: "lazy emptied", files: installtest.Tensile("gfx1100").In("kernels"),
			kept: "gfx1030", dropped: []string{"gfx1100"}, goes: "gfx1100",
		},
		{
			name: "single index", files: single, kept: "gfx906", dropped: []string{"gfx1030"}, goes: "gfx1030",
			stray: installtest.Files{"rocblas/2.47.0/library/notes_gfx1030.txt": []byte("mine")},
		},
		{
			name: "single index emptied", files: single,
			kept: "gfx1100", dropped: []string{"gfx906", "gfx1030"}, goes: "gfx906 gfx1030",
		},
		{name: "subdirectories", files: subdirs, kept: "gfx1100", dropped: []string{"gfx942"}, goes: "gfx942"},
		{
			name: "subdirectory with a user's file", files: subdirs, kept: "gfx1100", dropped: []string{"gfx942"},
			goes: "gfx942", stray: installtest.Files{"hipblaslt/library/gfx942/tuning.txt": []byte("mine")},
		},
		{
			name: "subdirectories emptied", files: subdirs,
			kept: "gfx1030", dropped: []string{"gfx942", "gfx1100"}, goes: "gfx942 gfx1100",
		},
	}
}

func sideLibraryCases() []sideCase {
	images := installtest.Merge(sideProgram(), sideEach("gfx942 gfx11xx gfx120x", func(pack string) installtest.Files {
		member := map[string]string{"gfx942": "gfx942", "gfx11xx": "gfx1100", "gfx120x": "gfx1201"}[pack]
		archive := installtest.StoredAKS2(map[string][]byte{"k--Arch_" + member: sideCode(member)})
		return installtest.Files{
			"__signature__": []byte("{}"), "flash/attn_fwd/a.aks2": archive, "flash/bwd_kernel_dq/b.aks2": archive,
		}.In("lib/aotriton.images/amd-" + pack)
	}))
	aiter := installtest.Merge(sideProgram(), sideEach("gfx942 gfx950", func(p string) installtest.Files {
		return installtest.Files{
			"codegen.py": nil, p + "/mla/a.co": sideCode(p), p + "/mla/mla_asm.csv": nil, p + "/pa/b.co": sideCode(p),
		}.In("aiter_meta/hsa")
	}))
	miopen := installtest.Merge(sideProgram(), sideEach("gfx90878.db gfx908.tn.model gfx90a68.kdb gfx1030_36.db",
		func(name string) installtest.Files { return installtest.Files{"share/miopen/db/" + name: []byte("x")} }))
	return []sideCase{
		{
			name: "AOTriton", files: images, kept: "gfx1100", dropped: []string{"gfx942", "gfx1201"},
			goes:  "gfx942 gfx120x",
			stray: installtest.Files{"lib/aotriton.images/amd-gfx942/notes.txt": []byte("mine")},
		},
		{name: "AOTriton emptied", files: images, kept: "gfx1030", dropped: []string{"gfx1100"}, goes: "amd-"},
		{name: "aiter", files: aiter, kept: "gfx950", dropped: []string{"gfx942"}, goes: "gfx942/mla/a.co gfx942/pa"},
		{
			name: "aiter emptied", files: aiter, kept: "gfx1100", dropped: []string{"gfx942", "gfx950"}, goes: "a.co b.co",
		},
		{name: "MIOpen", files: miopen, kept: "gfx1030", goes: "gfx90878 gfx90a68"},
	}
}

func sideNamedCases() []sideCase {
	archive := func(key string, targets ...string) []byte {
		return installtest.Kpack(map[string][]string{key + "#0": targets})
	}
	split := func(searchPath string) installtest.Files {
		ref := &hiptest.Kpack{KernelName: "k", SearchPaths: []string{searchPath}, Bundles: 1}
		return installtest.Files{"lib/libk.so": hiptest.Library{Kpack: ref}.Bytes()}
	}
	archives := installtest.Files{
		".kpack/k_gfx103X.kpack":       archive("k", "gfx1030", "gfx1031"),
		".kpack/k_gfx1100.kpack":       archive("k", "gfx1100"),
		".kpack/k_gfx11-generic.kpack": archive("k", "gfx11-generic"),
		".kpack/k_gfx90a.kpack":        archive("k", "gfx90a"),
		".kpack/k_gfx90a:xnack+.kpack": archive("k", "gfx90a:xnack+"),
	}
	kpack := installtest.Merge(archives, split("../.kpack/k_@GFXARCH@.kpack"))
	kpackDirs := installtest.Merge(split("../.kpack/@GFXARCH@/k.kpack"), installtest.Files{
		".kpack/gfx1100/k.kpack": archive("k", "gfx1100"), ".kpack/gfx942/k.kpack": archive("k", "gfx942"),
		".kpack/gfx110X/k.kpack": archive("k", "gfx1101"),
	})
	blender := sideEach("gfx900 gfx1030 gfx1100", func(p string) installtest.Files {
		return installtest.Files{"cycles/lib/kernel_" + p + ".fatbin.zst": installtest.Zstd(hiptest.BundleFor(p))}
	})
	libraries := func(prefix, processors string) installtest.Files {
		return installtest.Merge(sideProgram(), sideEach(processors, func(p string) installtest.Files {
			return installtest.Files{"lib/" + prefix + p + ".so": hiptest.LibraryFor(p).Bytes()}
		}))
	}
	dirs := sideEach("gfx1030 gfx1100", func(p string) installtest.Files {
		return installtest.Files{"a.hsaco": sideCode(p), "more/b.bin": sideCode(p)}.In("kernels/" + p)
	})
	return []sideCase{
		{name: "kpack", files: kpack, kept: "gfx1100", dropped: []string{"gfx1031", "gfx90a"}, goes: "gfx103X gfx90a"},
		{name: "kpack family", files: kpack, kept: "gfx1031", dropped: []string{"gfx1101"}, goes: "gfx11 gfx90a"},
		{name: "kpack xnack", files: kpack, kept: "gfx90a", dropped: []string{"gfx1100"}, goes: "gfx1"},
		{
			name: "kpack emptied", kept: "gfx942", dropped: []string{"gfx1100", "gfx90a"}, goes: "k_gfx",
			files: installtest.Merge(kpack, installtest.Files{".kpack/other_gfx942.kpack": archive("other", "gfx942")}),
		},
		{name: "kpack in directories", files: kpackDirs, kept: "gfx942", dropped: []string{"gfx1100"}, goes: "gfx110"},
		{name: "kpack alone", files: archives, kept: "gfx90a", dropped: []string{"gfx1100"}, goes: "gfx1"},
		{name: "kpack alone emptied", files: archives, kept: "gfx942", dropped: []string{"gfx1100"}, goes: "gfx"},
		{
			name: "files", files: blender, kept: "gfx1030", dropped: []string{"gfx900", "gfx1100"}, goes: "gfx900 gfx1100",
		},
		{name: "files emptied", files: blender, kept: "gfx1201", dropped: []string{"gfx900", "gfx1100"}, goes: "gfx"},
		{
			name: "libraries", files: libraries("libk_", "gfx1030 gfx1100"),
			kept: "gfx1100", dropped: []string{"gfx1030"}, goes: "gfx1030",
		},
		{
			name: "optional libraries emptied", files: libraries("libMIOpenCKGroupedConv_", "gfx942 gfx950"),
			kept: "gfx1100", dropped: []string{"gfx942"}, goes: "gfx9",
		},
		{
			name: "directories", files: dirs, kept: "gfx1100", dropped: []string{"gfx1030"}, goes: "gfx1030",
			stray: installtest.Files{"kernels/gfx1030/a.hip": []byte("__global__ void a() {}")},
		},
	}
}
