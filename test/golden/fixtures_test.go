package golden

import (
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

var rdna23 = []string{"gfx1030", "gfx1100"}

// fixtures holds the inputs that the other script commands cannot build.
var fixtures = map[string]func() it.Files{
	"venv":            func() it.Files { return it.Venv(it.Torch(rdna23, rdna23)) },
	"torch":           func() it.Files { return it.Torch(rdna23, rdna23) },
	"torch-gfx1101":   func() it.Files { return it.Torch([]string{"gfx1101"}, []string{"gfx1100"}) },
	"tensile":         func() it.Files { return it.Tensile(rdna23...) },
	"tensile-gfx1100": func() it.Files { return it.Tensile("gfx1100") },
	"tensile-xnack": func() it.Files {
		files := it.Files{"TensileLibrary_gfx90a.dat": it.TensileTable(false, true)}
		files["TensileLibrary_gfx90a.co"] = hiptest.CodeObject("gfx90a", 4)
		files["Kernels.so-000-gfx90a-xnack+.hsaco"] = hiptest.CodeObject("gfx90a:xnack+", 4)
		return files
	},
	"hipblaslt-extop": func() it.Files {
		return it.Files{"hipblasltExtOpLibrary.dat": it.TensileIndex("extop_gfx1100.co")}
	},
	"hip-5.2":  func() it.Files { return it.Runtime("5.2.21153") },
	"hip-5.7":  func() it.Files { return it.Runtime("5.7.31921") },
	"hip-6.1":  func() it.Files { return it.Runtime("6.1.40091") },
	"hip-6.3":  func() it.Files { return it.Runtime("6.3.42131") },
	"hip-6.4":  func() it.Files { return it.Runtime("6.4.43484") },
	"hip-7.0":  func() it.Files { return it.Runtime("7.0.51831") },
	"hip-7.16": func() it.Files { return it.Runtime("7.16.1") },
	// The smallest tree that counts as a root file system, outside which no library is searched for.
	"rootfs": func() it.Files { return it.Files{"etc/os-release": nil, "usr/share/empty": nil} },

	"kpack-rand":         func() it.Files { return kpack("rand", "gfx1100", "rand#0", "rand#1") },
	"kpack-rand-generic": func() it.Files { return kpack("rand", "gfx11-generic", "rand#0", "rand#1") },
	"kpack-torch":        func() it.Files { return kpack("torch", "gfx1100", "torch#0", "torch#1") },
	"kpack-torch-half":   func() it.Files { return kpack("torch", "gfx1100", "torch#0") },
	"kpack-torch-xnack": func() it.Files {
		return it.Merge(kpack("torch", "gfx90a", "torch#0", "torch#1"), kpack("torch", "gfx90a:xnack-", "torch#0"))
	},

	"aotriton": func() it.Files {
		code := []byte("code")
		return it.Files{
			"a.aks2": it.StoredAKS2(map[string][]byte{"a--Arch_gfx1100": code}),
			"b.aks2": it.StoredAKS2(map[string][]byte{"b--Arch_gfx1151": code, "b--Arch_gfx1103": nil}),
		}.In("aotriton.images/amd-gfx11xx/flash/attn_fwd")
	},
}

func kpack(name, id string, keys ...string) it.Files {
	targetsByKey := map[string][]string{}
	for _, key := range keys {
		targetsByKey[key] = []string{id}
	}
	return it.Files{name + "_" + id + ".kpack": it.Kpack(targetsByKey)}
}
