package filescan_test

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func everything() filescan.Options {
	return filescan.Options{Wants: func(target.Processor) bool { return true }}
}

func only(p target.Processor) filescan.Options {
	return filescan.Options{Wants: func(q target.Processor) bool { return p == q }}
}

func readBytes(name string, data []byte, opts filescan.Options) *filescan.File {
	return filescan.Read(name, bytes.NewReader(data), int64(len(data)), opts)
}

// readValid reads a file that must not be corrupt, and that IsRelevant must accept.
func readValid(t *testing.T, data []byte) *filescan.File {
	t.Helper()
	f := readBytes("file", data, everything())
	if f.Err != nil {
		t.Fatal(f.Err)
	}
	if !filescan.IsRelevant("file", data[:min(len(data), filescan.HeadSize)]) {
		t.Error("IsRelevant is false")
	}
	return f
}

func readTestdata(t testing.TB, name string) []byte {
	return hiptest.ReadFile(t, testenv.Repo(t, "testdata", name))
}

// outline gives the targets of each bundle: "gfx1030 gfx1100 | gfx1100".
func outline(f *filescan.File) string {
	var bundles []string
	for _, bundle := range f.Bundles {
		var ids []string
		for _, entry := range bundle.Entries {
			ids = append(ids, entry.Target.String())
		}
		slices.Sort(ids)
		bundles = append(bundles, strings.Join(ids, " "))
	}
	return strings.Join(bundles, " | ")
}

func expectCode(t *testing.T, f *filescan.File, loading inventory.Loading, targets string) {
	t.Helper()
	if got := outline(f); got != targets || f.Loading != loading {
		t.Errorf("got %s %q, want %s %q", f.Loading, got, loading, targets)
	}
}

// committedFiles is what testdata/build.sh asks the compiler for.
var committedFiles = []struct {
	name    string
	loading inventory.Loading
	targets string
}{
	{"libsample.so", inventory.Linked, "gfx1030 gfx1100 gfx90a"},
	{"libmixed.so", inventory.Linked, "gfx1030 gfx1100 gfx90a | gfx1100 gfx90a"},
	{"sample.hsaco", inventory.Module, "gfx90a:xnack-"},
	{"sample.dll", inventory.Linked, "gfx1030 gfx1100"},
	{"librdc.a", inventory.LinkInput, "gfx1030 gfx1100 | gfx1030 gfx1100"},
}

func TestCommittedFiles(t *testing.T) {
	for _, c := range committedFiles {
		t.Run(c.name, func(t *testing.T) { expectCode(t, readValid(t, readTestdata(t, c.name)), c.loading, c.targets) })
	}
}

func TestHostFacts(t *testing.T) {
	exportedOnly := cmpopts.IgnoreUnexported(filescan.Host{})
	library := hiptest.Library{
		Soname: "libx.so.1", Needed: []string{"libamdhip64.so.6", "libc.so.6"}, RPath: "/a", RunPath: "$ORIGIN:/b",
		DefinesHIP: "hip_6.2", NeedsHIP: "hip_4.2", Program: true, NVIDIA: true, Machine: elf.EM_AARCH64,
	}
	want := &filescan.Host{
		OS: target.Linux, Machine: "aarch64", Program: true, Soname: "libx.so.1", Needed: library.Needed,
		RPath: []string{"/a"}, RunPath: []string{"$ORIGIN", "/b"}, NVIDIA: true,
		DefinesHIP: inventory.Version{Major: 6, Minor: 2}, NeedsHIP: inventory.Version{Major: 4, Minor: 2},
	}
	if diff := cmp.Diff(want, readValid(t, library.Bytes()).Host, exportedOnly); diff != "" {
		t.Error(diff)
	}
	want = &filescan.Host{OS: target.Windows, Machine: "x86-64", Needed: []string{"amdhip64_6.dll", "rocblas.dll"}}
	if diff := cmp.Diff(want, readValid(t, readTestdata(t, "sample.dll")).Host, exportedOnly); diff != "" {
		t.Error(diff)
	}
}

// withoutSections clears the fields of the ELF header that lead to the section table.
func withoutSections(data []byte) []byte {
	data = slices.Clone(data)
	clear(data[40:48])
	clear(data[58:64])
	return data
}

func TestSplitBinary(t *testing.T) {
	data := hiptest.Library{Kpack: &hiptest.Kpack{KernelName: "lib/libx.so", SearchPaths: []string{"x.kpack"}, Bundles: 3}}.Bytes()
	renamed := bytes.Replace(data, []byte(".rocm_kpack_ref"), []byte(".another_name__"), 1)
	renamed = bytes.Replace(renamed, []byte(".hip_fatbin"), []byte(".other_name"), 1)
	for _, data := range [][]byte{data, renamed} {
		host := readValid(t, data).Host
		if !bytes.HasSuffix(host.KpackRef, []byte("x.kpack")) || !slices.Equal(host.KpackBundles, []int{0, 1, 2}) || host.DebugOnly {
			t.Errorf("got %+v", host)
		}
	}
}

func TestCodeForOtherDevicesIsLeftOut(t *testing.T) {
	f := readValid(t, hiptest.Bundle(
		hiptest.Entry{Label: "openmp-nvptx64-nvidia-cuda--sm_80", Code: []byte("ptx")},
		hiptest.Entry{Label: "hip-spirv64----generic", Code: hiptest.SPIRV()},
	))
	if len(f.Bundles) != 0 || f.Host == nil || !f.Host.NVIDIA {
		t.Errorf("got %+v", f)
	}
}

func TestEveryCompressionInOneLibrary(t *testing.T) {
	plain := hiptest.BundleFor("gfx1030", "gfx90a:xnack+")
	library, versions := hiptest.Library{Bundles: [][]byte{plain}}, []int{0}
	for version := 1; version <= 3; version++ {
		library.Bundles = append(library.Bundles, hiptest.Compress(plain, version), hiptest.CompressZlib(plain, version), plain)
		versions = append(versions, version, version, 0)
	}
	// Back to back, a version 1 stream's end has to be found to the byte.
	for _, data := range [][]byte{library.Bytes(), bytes.Join(library.Bundles, nil)} {
		f := readValid(t, data)
		if len(f.Bundles) != len(versions) {
			t.Fatalf("got %d bundles, want %d", len(f.Bundles), len(versions))
		}
		for i, bundle := range f.Bundles {
			if diff := cmp.Diff(f.Bundles[0].Entries, bundle.Entries); diff != "" || bundle.CompressionVersion != versions[i] {
				t.Errorf("bundle %d has compression version %d\n%s", i, bundle.CompressionVersion, diff)
			}
		}
	}
}

func TestKernelsOfWantedEntries(t *testing.T) {
	opts := only("gfx1100")
	opts.Kernels = true
	var got []string
	for _, bundle := range readBytes("file", readTestdata(t, "libmixed.so"), opts).Bundles {
		for _, entry := range bundle.Entries {
			for _, kernel := range entry.Kernels {
				got = append(got, entry.Target.String()+" "+kernel.Name)
			}
		}
	}
	if want := []string{"gfx1100 add", "gfx1100 _Z7reverseILi256EEvPf", "gfx1100 scale"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrdinaryFilesAreOfNoInterest(t *testing.T) {
	shader := hiptest.SPIRV()
	shader[8], shader[9] = 11, 0
	for name, data := range map[string]string{
		"empty.txt":  "",
		"libc.so":    "/* GNU ld script */\nGROUP ( libc.so.6 )\n",
		"notes.txt":  "CCOB is a compressed bundle, and this is a text about it.\n",
		"states.csv": "MZ,Mozambique\n" + strings.Repeat("NA,Namibia\n", 20),
		"shader.spv": string(shader),
		"ockl.bc":    "BC\xc0\xde" + strings.Repeat("\x00", 100),
		"x.deb":      "!<arch>\ndebian-binary   0",
	} {
		if f := readBytes(name, []byte(data), everything()); f.Err != nil || f.Host != nil || f.Bundles != nil {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}
