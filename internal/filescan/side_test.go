package filescan

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

func readSideBytes(name string, data []byte, opts Options) *File {
	opts.Wants = func(target.Processor) bool { return true }
	return Read(name, bytes.NewReader(data), int64(len(data)), opts)
}

func TestTargetInName(t *testing.T) {
	for name, want := range map[string]string{
		"Kernels.so-000-gfx90a-xnack+.hsaco": "Kernels.so-000- gfx90a:xnack+ .hsaco",
		"k_gfx942:sramecc+:xnack-.kpack":     "k_ gfx942:sramecc+:xnack- .kpack",
		"gfx942130.db":                       " gfx942 130.db",
		"gfx1030_36.db":                      " gfx1030 _36.db",
		"k_gfx10-3-generic.co":               "k_ gfx10-3-generic .co",
		"amd-gfx110x":                        "",
		"gfx9":                               "",
		"libgfxkit.so":                       "",
	} {
		got := ""
		if id, before, after, ok := TargetInName(name); ok {
			got = fmt.Sprint(before, " ", id, " ", after)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestYAMLIndex(t *testing.T) {
	index := "library:\n  rows:\n  - library: {type: Placeholder, value: TensileLibrary_B}\n  - library:\n      type: Placeholder\n      value: TensileLibrary_A\n"
	file := readSideBytes("TensileLibrary_lazy_gfx1100.yaml", []byte(index), Options{})
	if file.Err != nil || !slices.Equal(file.Tensile.Stems, []string{"TensileLibrary_A", "TensileLibrary_B"}) {
		t.Errorf("got %+v, %v", file.Tensile, file.Err)
	}
}

// The archives come from the format's own writer. Their entries are not code.
func TestRealKpackArchives(t *testing.T) {
	for name, want := range map[string]string{"test_noop.kpack": "[gfx900 gfx906]", "test_zstd.kpack": "[gfx1100 gfx1101]"} {
		data := hiptest.ReadFile(t, testenv.Shared(t, "data", "kpack", name))
		file := readSideBytes(name, data, Options{})
		if file.Err != nil || fmt.Sprint(file.Kpack.Targets) != want {
			t.Fatalf("%s: %+v, %v", name, file.Kpack, file.Err)
		}
		for key, bundle := range file.Kpack.Bundles {
			if damage := bundle.Entries[0].Damage; !strings.Contains(damage, "GPU code") {
				t.Errorf("%s %s: the entry was not reached: %q", name, key, damage)
			}
		}
		if name == "test_zstd.kpack" && !slices.Equal(slices.Sorted(maps.Keys(file.Kpack.Bundles)), []string{"bin/hiptest#0", "lib/libhip.so#0"}) {
			t.Errorf("keys: %v", file.Kpack.Bundles)
		}
		for n := range len(data) {
			if readSideBytes(name, data[:n], Options{}).Err == nil {
				t.Fatalf("%s truncated to %d bytes gave no error", name, n)
			}
		}
	}
}

func compressWith(t *testing.T, tool string, data []byte) []byte {
	cmd := exec.Command(testenv.Tool(t, tool), "-c")
	cmd.Stdin = bytes.NewReader(data)
	compressed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return compressed
}

func TestCompressedCodeFromRealTools(t *testing.T) {
	for tool, ext := range map[string]string{"gzip": ".gz", "xz": ".xz", "zstd": ".zst"} {
		data := compressWith(t, tool, hiptest.BundleFor("gfx1100"))
		file := readSideBytes("kernel_gfx1100.fatbin"+ext, data, Options{})
		if file.Err != nil || len(file.Bundles) != 1 || file.Bundles[0].Entries[0].Header.Target.Processor != "gfx1100" {
			t.Errorf("%s: %+v, %v", tool, file.Bundles, file.Err)
		}
		if readSideBytes("kernel_gfx1100.fatbin"+ext, data[:len(data)-5], Options{}).Err == nil {
			t.Errorf("%s: a truncated file gave no error", tool)
		}
	}
}

func TestAKS2(t *testing.T) {
	const name = "amd-gfx11xx/flash/attn_fwd/a.aks2"
	data := installtest.AKS2(t, map[string][]byte{
		"attn_fwd-Sig-F__a--Arch_gfx1150": nil, // it did not compile
		"attn_fwd-Sig-F__a--Arch_gfx1151": hiptest.CodeObject("gfx1151", 5),
		"attn_fwd-Sig-F__a-Gpu-Navi32":    hiptest.CodeObject("gfx1101", 5),
	})
	file := readSideBytes(name, data, Options{AllFiles: true})
	if file.Err != nil || len(file.Bundles) != 2 || file.Bundles[0].Entries[0].Target.Processor != "gfx1151" {
		t.Errorf("%+v, %v", file.Bundles, file.Err)
	}
	if file = readSideBytes(name, data, Options{}); !slices.Equal(file.FamilyMembers, []target.Processor{"gfx1151", "gfx1101"}) || file.Bundles != nil {
		t.Errorf("for a verdict: %v, %+v", file.FamilyMembers, file.Bundles)
	}
}

func FuzzSideFiles(f *testing.F) {
	names := []string{
		"TensileLibrary_lazy_gfx1100.dat", "TensileLibrary_lazy_gfx1100.dat.zlib", "TensileLibrary_Type_SS_gfx1100.dat", "TensileLibrary.dat",
		"a.kpack", "a_gfx1100.fatbin.zst", "a.aks2", "/var/lib/dpkg/status", "TensileLibrary_lazy_gfx1100.yaml", "a.co.gz", "a.co.xz",
		"amd-gfx11xx/flash/attn_fwd/a.aks2", "hipblasltExtOpLibrary.dat",
	}
	index := installtest.TensileIndex("a", "b")
	for i, seed := range [][]byte{
		index, installtest.Zlib(index), installtest.TensileTable(true), []byte("\xa9Processor\xa5value\xa6gfx906"),
		installtest.Kpack(map[string][]string{"a#0": {"gfx1100"}}), installtest.Zstd(hiptest.BundleFor("gfx1100")),
		[]byte("AKS2\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x00\x00"), []byte("Package: libamdhip64-5\n"),
	} {
		f.Add(uint8(i), seed)
	}
	f.Add(uint8(0), bytes.Repeat([]byte{0x81, 0xa1, 'a'}, 1000))
	f.Fuzz(func(t *testing.T, name uint8, data []byte) {
		for _, opts := range []Options{{}, {AllFiles: true, Kernels: true}} {
			readSideBytes(names[int(name)%len(names)], data, opts)
		}
		if id, before, after, ok := TargetInName(string(data)); ok && (!bytes.HasPrefix(data, []byte(before+string(id.Processor))) || !bytes.HasSuffix(data, []byte(after))) {
			t.Errorf("%q splits into %q, %s and %q", data, before, id, after)
		}
	})
}

func TestAZstdHeaderCannotClaimAHugeWindow(t *testing.T) {
	const claims448MiB = "(\xb5/\xfd\x10\x96\x02\x00\x00\xc9"
	if f := readSideBytes("a_gfx1100.fatbin.zst", []byte(claims448MiB), Options{}); f.Err == nil || !strings.Contains(f.Err.Error(), "window") {
		t.Errorf("want a refusal of the window, got %v", f.Err)
	}
}
