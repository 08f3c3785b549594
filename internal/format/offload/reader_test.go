package offload_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func everything() *offload.Reader {
	return &offload.Reader{Wants: func(target.Processor) bool { return true }}
}

func withKernels() *offload.Reader {
	r := everything()
	r.Kernels = true
	return r
}

func only(p target.Processor) *offload.Reader {
	return &offload.Reader{Wants: func(q target.Processor) bool { return p == q }}
}

type result struct {
	Bundles []inventory.Bundle
	Err     error
}

func extentOf(data []byte) saferead.Extent {
	return saferead.File(bytes.NewReader(data), int64(len(data)))
}

// finish completes a read that returned readErr.
func finish(r *offload.Reader, readErr error) result {
	bundles, err := r.Finish()
	return result{Bundles: bundles, Err: cmp.Or(readErr, err)}
}

// read reads a file of bundles.
func read(file io.ReaderAt, size int, r *offload.Reader) result {
	return finish(r, r.ReadBundles(saferead.File(file, int64(size))))
}

func readBytes(data []byte, r *offload.Reader) result {
	return read(bytes.NewReader(data), len(data), r)
}

// outline gives the targets of each bundle, in the order of its table: "gfx1030 gfx1100 | gfx1100".
func outline(f result) string {
	var bundles []string
	for _, bundle := range f.Bundles {
		var ids []string
		for _, entry := range bundle.Entries {
			ids = append(ids, entry.Target.String())
		}
		bundles = append(bundles, strings.Join(ids, " "))
	}
	return strings.Join(bundles, " | ")
}

func TestEntriesEqualThoseOfClangsBundler(t *testing.T) {
	for _, flag := range []string{"--no-offload-compress", "--offload-compress"} {
		path := hiptest.Build{Targets: []string{"gfx1030", "gfx90a:xnack-"}, Flags: []string{flag}}.Bundle(t)
		listed := testenv.Run(t, t.TempDir(), "clang-offload-bundler-22", "--list", "--type=o", "--input="+path)
		want := slices.DeleteFunc(strings.Fields(listed), func(id string) bool { return strings.HasPrefix(id, "host-") })
		f := readBytes(hiptest.ReadFile(t, path), everything())
		if f.Err != nil {
			t.Fatal(f.Err)
		}
		var got []string
		for _, entry := range f.Bundles[0].Entries {
			got = append(got, entry.Label)
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
}

func TestSkipUnwantedSparesTheFirstBundlesAndRelatives(t *testing.T) {
	wanted := []target.Processor{"gfx1100", "gfx11-generic"}
	r := &offload.Reader{Wants: func(p target.Processor) bool { return slices.Contains(wanted, p) }, SkipUnwanted: true}
	f := readBytes(bytes.Repeat(hiptest.BundleFor("gfx1030", "gfx1100", "gfx1101"), 10), r)
	if f.Err != nil || len(f.Bundles) != 10 {
		t.Fatalf("got %d bundles and %v", len(f.Bundles), f.Err)
	}
	for i, bundle := range f.Bundles {
		for _, entry := range bundle.Entries {
			if want := i >= 8 && entry.Target.Processor == "gfx1030"; entry.Unread != want {
				t.Errorf("bundle %d: got %+v", i, entry)
			}
		}
	}
}

func TestEmbeddedCodeObjects(t *testing.T) {
	code := hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.hsaco"))
	// The first header lies across the end of the first read.
	constants := slices.Concat(make([]byte, 4090), code, []byte("other data"), code)
	r := everything()
	found, err := r.ReadEmbedded(saferead.Memory{{Contents: extentOf(constants)}})
	if f := finish(r, err); !found || f.Err != nil || outline(f) != "gfx90a:xnack- gfx90a:xnack-" {
		t.Errorf("got %q, %v", outline(f), f.Err)
	}
}

func TestCompressedCodeObjectV2IsReadToItsNotes(t *testing.T) {
	old := hiptest.Build{
		Clang: 15, Targets: []string{"gfx803"}, Flags: []string{"-mcode-object-version=2"},
		Source: "__device__ char large[3 << 20] = {1}; __global__ void use(char *p) { *p = large[*p]; }",
	}
	entry := hiptest.Entry{Label: "hip-amdgcn-amd-amdhsa--gfx803", Code: hiptest.ReadFile(t, old.CodeObject(t))}
	f := readBytes(hiptest.Compress(hiptest.Bundle(entry, entry), 2), everything())
	if f.Err != nil {
		t.Fatal(f.Err)
	}
	for _, got := range f.Bundles[0].Entries {
		if got.Header.Version != 2 || got.Header.Target != got.Target {
			t.Errorf("got %+v", got)
		}
	}
}

func TestKernelsOfLargeCompressedCodeEqualThoseOfPlain(t *testing.T) {
	var entries [][]inventory.Entry
	for _, flag := range []string{"--no-offload-compress", "--offload-compress"} {
		large := hiptest.Build{Targets: []string{"gfx1030", "gfx90a:xnack-"}, Flags: []string{flag}}
		large.Source = "__device__ char large[6 << 20] = {1}; __global__ void use(char *p) { *p = large[*p]; }"
		f := readBytes(hiptest.ReadFile(t, large.Bundle(t)), withKernels())
		if f.Err != nil {
			t.Fatal(f.Err)
		}
		entries = append(entries, f.Bundles[0].Entries)
	}
	for i, plain := range entries[0] {
		if diff := gocmp.Diff(plain.Kernels, entries[1][i].Kernels); diff != "" || len(plain.Kernels) != 1 {
			t.Errorf("%s has %d kernels\n%s", plain.Target, len(plain.Kernels), diff)
		}
	}
}

func TestKernelsAreReadWithoutInflatingMachineCode(t *testing.T) {
	const codeSize = 6 << 20
	noise := make([]byte, codeSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	filler := hiptest.Write(t, filepath.Join(t.TempDir(), "filler"), noise)
	// Only lld's default layout can be read without the section table.
	for hashStyle, readsAll := range map[string]bool{"both": false, "gnu": true, "sysv": true} {
		code := hiptest.ReadFile(t, hiptest.Build{
			Targets: []string{"gfx1030"},
			Flags:   []string{"-mcumode", "-Xoffload-linker", "--hash-style=" + hashStyle},
			Source: `__global__ void small(int *p) { *p = 1; }
				__global__ void large() { asm volatile(".incbin \"` + filler + `\"" ::: "v99"); }`,
		}.CodeObject(t))
		want, err := codeobject.ReadKernels(bytes.NewReader(code), int64(len(code)))
		if err != nil || len(want) != 2 || want[1].ReservedVGPRs < 100 {
			t.Fatal(want, err)
		}
		entries := hiptest.Entries(5, "gfx1030")
		entries[0].Code = code
		data := hiptest.Compress(hiptest.Bundle(entries...), 3)
		file := &countingReader{ReaderAt: bytes.NewReader(data)}
		f := read(file, len(data), withKernels())
		if diff := gocmp.Diff(want, f.Bundles[0].Entries[0].Kernels); diff != "" || f.Err != nil {
			t.Errorf("%s: %v\n%s", hashStyle, f.Err, diff)
		}
		if n := file.bytes.Load(); (n > codeSize/2) != readsAll {
			t.Errorf("%s: read %d of %d bytes", hashStyle, n, len(data))
		}
	}
}

// binaryV2 is built from LLVM's description of version 2, which no released clang writes:
// an entry that has only metadata, then one for gfx1100.
func binaryV2() []byte {
	const text, textAt, codeAt = "triple\x00amdgcn-amd-amdhsa\x00arch\x00gfx1100\x00\x00\x00", 160, 200
	code := hiptest.CodeObject("gfx1100", 6)
	data, _ := binary.Append(nil, binary.LittleEndian, []uint64{
		2<<32 | 0xad10ff10, uint64(codeAt + len(code)), 32, 2,
		1 << 32, 0, 0, 0, 0,
		1<<16 | 1, 112, 2, codeAt, uint64(len(code)),
		textAt, textAt + 7, 17, textAt + 25, textAt + 30, 7,
	})
	return append(append(data, text...), code...)
}

func TestOffloadBinaryOfVersion2(t *testing.T) {
	r := everything()
	if f := finish(r, r.ReadBinaries(extentOf(binaryV2()))); f.Err != nil || outline(f) != "gfx1100" {
		t.Errorf("got %q, %v", outline(f), f.Err)
	}
}

// binaryV3 has the layout that llvm-offload-binary 24 writes. If compress is set, it is applied to all but the header.
func binaryV3(compress func(bundle []byte, version int) []byte) []byte {
	const text, textAt, codeAt = "triple\x00amdgpu11.00-amd-amdhsa\x00arch\x00gfx1100\x00\x00\x00\x00\x00\x00", 128, 176
	code := hiptest.CodeObject("gfx1100", 6)
	body, _ := binary.Append(nil, binary.LittleEndian, []uint64{
		4<<16 | 1, 80, 2, codeAt, uint64(len(code)),
		textAt, textAt + 7, 22, textAt + 30, textAt + 35, 7,
	})
	body = slices.Concat(body, []byte(text), code)
	plainSize := 0
	if compress != nil {
		const ccobHeader = 32
		plainSize, body = 40+len(body), compress(body, 3)[ccobHeader:]
	}
	header, _ := binary.Append(nil, binary.LittleEndian, []uint64{
		3<<32 | 0xad10ff10, uint64(40 + len(body)), 40, 1, uint64(plainSize),
	})
	return slices.Concat(header, body, make([]byte, -len(body)&7))
}

func TestOffloadBinaryOfVersion3(t *testing.T) {
	data := slices.Concat(binaryV3(hiptest.Compress), binaryV3(nil), binaryV3(hiptest.CompressZlib))
	r := everything()
	f := finish(r, r.ReadBinaries(extentOf(data)))
	if f.Err != nil || strings.Count(outline(f), "gfx1100") != 3 || f.Bundles[0].Entries[2].Header.Version != 6 {
		t.Errorf("got %q, %v", outline(f), f.Err)
	}
	for _, plainSize := range []uint64{1, 1 << 20, 1 << 40} {
		corrupt := binaryV3(hiptest.CompressZlib)
		binary.LittleEndian.PutUint64(corrupt[32:], plainSize)
		if err := everything().ReadBinaries(extentOf(corrupt)); err == nil {
			t.Errorf("a claim of %d bytes gave no error", plainSize)
		}
	}
}

func FuzzContainers(f *testing.F) {
	plain := hiptest.BundleFor("gfx1030", "gfx1100")
	f.Add(plain)
	f.Add(binaryV2())
	f.Add(binaryV3(hiptest.Compress))
	for version := 1; version <= 3; version++ {
		f.Add(hiptest.Compress(plain, version))
		f.Add(hiptest.CompressZlib(plain, version))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := withKernels()
		_ = r.ReadBundles(extentOf(data))
		_ = r.ReadBinaries(extentOf(data))
		_, _ = r.ReadEmbedded(saferead.Memory{{Contents: extentOf(data)}})
		bundles, _ := r.Finish()
		for _, bundle := range bundles {
			for _, entry := range bundle.Entries {
				if entry.Size < 0 || entry.Target.Processor == "" || entry.Unread {
					t.Errorf("got %+v", entry)
				}
			}
		}
	})
}
