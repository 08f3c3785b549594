package fileset_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

func TestFind(t *testing.T) {
	// Each result is a pattern, and then what each member is for.
	for names, want := range map[string]string{
		"kernel_gfx1030.co kernel_gfx1201.co":                  "kernel_*.co gfx1030 gfx1201",
		"k/gfx1100/a.co k/gfx1100/b.co":                        "k/* gfx1100 gfx1100",
		"libk_gfx1030.so libk_gfx1100.so":                      "libk_*.so gfx1030 gfx1100",
		"libk_rocm101.so libk_rocm62.so libk_rocm714.so":       "libk_rocm*.so 10.1 6.2 7.14",
		"k-rocm6.2.co k-rocm7.10.co":                           "k-rocm*.co 6.2 7.10",
		"libbitsandbytes_rocm62.so":                            "libbitsandbytes_rocm*.so 6.2",
		"libk_rocm62.so":                                       "",
		"libk_gfx1100.so":                                      "",
		"build-gfx1030/libk.so build-gfx1100/libk.so plain.co": "",
	} {
		files := installtest.Files{}
		for name := range strings.FieldsSeq(names) {
			files[name] = hiptest.CodeObject("gfx1100", 4)
			if path.Ext(name) == ".so" {
				files[name] = hiptest.LibraryFor("gfx1100").Bytes()
			}
		}
		system := scantest.New(t, files)
		var got []string
		for _, set := range fileset.Find(system.Walk("."), nil, roles.NewAssigner(system.FS, nil)) {
			got = append(got, system.Rel(set.Pattern))
			for _, member := range set.Members {
				got = append(got, fmt.Sprintf("%s%s", member.Target.Processor, member.ROCm))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
