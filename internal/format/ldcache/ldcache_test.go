package ldcache_test

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/ldcache"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestAgreesWithLdconfig(t *testing.T) {
	library := func(soname string) []byte { return hiptest.Library{Soname: soname, Machine: elf.EM_X86_64}.Bytes() }
	for _, format := range []string{"new", "compat"} {
		root := installtest.Files{
			"etc/ld.so.conf":    []byte("/one\n/two\n"),
			"one/liba.so.1":     library("liba.so.1"),
			"one/liba.so.10":    library("liba.so.10"),
			"two/liba.so.1":     library("liba.so.1"),
			"two/libother.so.2": library("libother.so.2"),
		}.Write(t)
		file := filepath.Join(root, "cache")
		testenv.Run(t, "", "/sbin/ldconfig", "-X", "-i", "-c", format, "-C", file, "-f", "/dev/null",
			filepath.Join(root, "one"), filepath.Join(root, "two"))

		want := map[string][]string{"liba.so": nil}
		for line := range strings.Lines(testenv.Run(t, "", "/sbin/ldconfig", "-p", "-C", file)) {
			if entry, path, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
				name := strings.Fields(entry)[0]
				want[name] = append(want[name], path)
			}
		}
		if len(want["liba.so.1"]) != 2 {
			t.Fatalf("ldconfig lists %q", want["liba.so.1"])
		}
		cache := testenv.Must(ldcache.Parse(hiptest.ReadFile(t, file)))
		for name, paths := range want {
			if got := cache.Paths(name); !slices.Equal(got, paths) {
				t.Errorf("%s: %s is at %q, want %q", format, name, got, paths)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	header := "glibc-ld.so.cache1.1\x01\x00\x00\x00" + strings.Repeat("\x00", 24)
	row := "\x03\x03\x00\x00\x49\x00\x00\x00\x48\x00\x00\x00" + strings.Repeat("\x00", 12)
	f.Add([]byte(header+row+"/a\x00"), "a")
	f.Add([]byte("ld.so-1.7.0\x00\xff\xff\xff\xff"+header), "a")
	f.Fuzz(func(t *testing.T, data []byte, name string) {
		cache, err := ldcache.Parse(data)
		if err != nil {
			return
		}
		for _, path := range cache.Paths(name) {
			if !strings.Contains(string(data), path+"\x00") {
				t.Errorf("the file lacks the path %q", path)
			}
		}
	})
}
