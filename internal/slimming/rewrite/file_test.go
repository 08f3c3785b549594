package rewrite_test

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func optionsKeeping(t testing.TB, keep ...target.Processor) rewrite.Options {
	store := &splice.Store{}
	t.Cleanup(func() { testenv.Check(store.Close()) })
	return rewrite.Options{Keep: func(*inventory.Bundle) []target.Processor { return keep }, For: keep, Store: store}
}

// slimBytes returns the verified new file, or nil if it stays as it is.
func slimBytes(t testing.TB, old []byte, keep ...target.Processor) ([]byte, *rewrite.Result) {
	t.Helper()
	opts := optionsKeeping(t, keep...)
	var done atomic.Int64
	opts.Progress = func(size int64) { done.Add(size) }
	result, err := rewrite.File(t.Context(), "file", bytes.NewReader(old), int64(len(old)), opts)
	if err != nil {
		t.Fatal(err)
	}
	if done.Load() != int64(len(old)) {
		t.Errorf("the progress adds up to %d of %d bytes", done.Load(), len(old))
	}
	if result.Contents == nil {
		return nil, result
	}
	slimmed := testenv.Must(io.ReadAll(result.Contents.Reader(bytes.NewReader(old))))
	if err := result.Verify(t.Context(), bytes.NewReader(old), bytes.NewReader(slimmed)); err != nil {
		t.Fatal(err)
	}
	if len(slimmed) >= len(old) || result.Skipped != "" {
		t.Fatalf("%d bytes became %d, skipped: %q", len(old), len(slimmed), result.Skipped)
	}
	return slimmed, result
}

// noisyEntries have code of a size, which differs between targets and does not compress.
func noisyEntries(size int, targets ...string) []hiptest.Entry {
	entries := hiptest.Entries(5, targets...)
	for i := range entries {
		var seed [32]byte
		copy(seed[:], targets[i])
		noise := make([]byte, size-len(entries[i].Code))
		testenv.Must(rand.NewChaCha8(seed).Read(noise))
		entries[i].Code = append(entries[i].Code, noise...)
	}
	return entries
}

func noisyBundle(targets ...string) []byte { return hiptest.Bundle(noisyEntries(5000, targets...)...) }

// tightBundle has no padding and no host entry.
func tightBundle(entries ...hiptest.Entry) []byte {
	table := binary.LittleEndian.AppendUint64([]byte("__CLANG_OFFLOAD_BUNDLE__"), uint64(len(entries)))
	offset := len(table)
	for _, entry := range entries {
		offset += 24 + len(entry.Label)
	}
	var code []byte
	for _, entry := range entries {
		row := []uint64{uint64(offset + len(code)), uint64(len(entry.Code)), uint64(len(entry.Label))}
		table = append(testenv.Must(binary.Append(table, binary.LittleEndian, row)), entry.Label...)
		code = append(code, entry.Code...)
	}
	return append(table, code...)
}

func joinBundles(bundles ...[]byte) (area []byte) {
	for _, bundle := range bundles {
		area = slices.Concat(area, make([]byte, -len(area)&4095), bundle)
	}
	return area
}

// describeBundles returns the targets and the note of each bundle.
func describeBundles(t testing.TB, data []byte) string {
	t.Helper()
	scanned := filescan.Read("file", bytes.NewReader(data), int64(len(data)), filescan.Options{})
	if scanned.Err != nil {
		t.Fatal(scanned.Err)
	}
	var lines []string
	for _, bundle := range scanned.Bundles {
		var targets []target.ID
		for _, entry := range bundle.Entries {
			targets = append(targets, entry.Target)
		}
		line := fmt.Sprint(targets)
		if s := bundle.Slimmed; s != nil {
			line += fmt.Sprint(" for ", s.For, " without ", s.Removed)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func eachContainer(t *testing.T, test func(t *testing.T, wrap func([]byte) []byte)) {
	t.Run("plain", func(t *testing.T) { test(t, bytes.Clone) })
	for version := 1; version <= 3; version++ {
		t.Run(fmt.Sprint("zstd", version), func(t *testing.T) {
			test(t, func(b []byte) []byte { return hiptest.Compress(b, version) })
		})
		t.Run(fmt.Sprint("zlib", version), func(t *testing.T) {
			test(t, func(b []byte) []byte { return hiptest.CompressZlib(b, version) })
		})
	}
}

func TestBundleIsSlimmedInStepsAsAtOnce(t *testing.T) {
	eachContainer(t, func(t *testing.T, wrap func([]byte) []byte) {
		old := wrap(noisyBundle("gfx906", "gfx90a:xnack-", "gfx1030", "gfx90a:xnack+", "gfx1100"))
		first, result := slimBytes(t, old, "gfx1100", "gfx90a")
		want := "[gfx90a:xnack- gfx90a:xnack+ gfx1100] for [gfx90a gfx1100] without [gfx906 gfx1030]"
		if got := describeBundles(t, first); got != want || result.WasSlimmed || !bytes.Equal(first[:8], old[:8]) {
			t.Errorf("got %s, starting with %q; want %s", got, first[:8], want)
		}
		if again, result := slimBytes(t, first, "gfx1100", "gfx90a"); again != nil || !result.WasSlimmed ||
			result.Skipped != "" || len(result.Removed) > 0 {
			t.Errorf("a second run gave %+v", result)
		}
		second, _ := slimBytes(t, first, "gfx90a")
		if atOnce, _ := slimBytes(t, old, "gfx90a"); !bytes.Equal(second, atOnce) {
			t.Errorf("in steps: %s; at once: %s", describeBundles(t, second), describeBundles(t, atOnce))
		}
		empty, _ := slimBytes(t, second, "gfx1201")
		want = "[] for [gfx1201] without [gfx906 gfx1030 gfx1100 gfx90a:xnack- gfx90a:xnack+]"
		if got := describeBundles(t, empty); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	})
}

func TestSlimmedBundleIsAFreshOneWithANote(t *testing.T) {
	host := hiptest.Entry{Label: "host-x86_64-unknown-linux-gnu-", Code: []byte("an object")}
	nvidia := hiptest.Entry{Label: "hip-nvptx64-nvidia-cuda--sm_80", Code: []byte("a cubin")}
	nameless := hiptest.Entry{Label: "hip-amdgcn-amd-amdhsa-", Code: hiptest.CodeObject("gfx900", 4)}
	future := hiptest.Entry{Label: "hipv4-amdgcn-amd-amdhsa--gfx99-generic", Code: hiptest.CodeObject("gfx900", 5)}
	for name, kept := range map[string][]hiptest.Entry{
		"one":           noisyEntries(5000, "gfx1100"),
		"none":          nil,
		"host code":     {host},
		"another maker": {nvidia},
		"no target":     {nameless},
		"a new target":  {future, nvidia},
	} {
		old := hiptest.Bundle(slices.Concat(noisyEntries(9000, "gfx1030"), kept, hiptest.Entries(5, "amdgcnspirv"))...)
		slimmed, _ := slimBytes(t, old, "gfx1100")
		note := []byte("gfxkit-slim 1 for=gfx1100 removed=gfx1030,amdgcnspirv")
		withoutNote := bytes.Replace(slimmed, note, make([]byte, len(note)), 1)
		if kept == nil { // the host's entry holds the note
			copy(withoutNote[32:48], hiptest.Bundle()[32:])
		}
		if !bytes.Contains(slimmed, note) || !bytes.Equal(withoutNote, hiptest.Bundle(kept...)) {
			t.Errorf("%s: got %d bytes that start with %q", name, len(slimmed), slimmed[:min(len(slimmed), 300)])
		}
		if got := describeBundles(t, slimmed); !strings.HasSuffix(got, "without [gfx1030 amdgcnspirv]") {
			t.Errorf("%s: it reads as %q", name, got)
		}
	}
}

// A reader finds a bundle's end from its table, and expects only zeros from there to the next bundle.
func TestNoteLiesBeforeTheEndOfTheLastCode(t *testing.T) {
	empty := hiptest.Entry{Label: "hipv4-amdgcn-amd-amdhsa--gfx1100"}
	for name, kept := range map[string][]hiptest.Entry{
		"none": nil, "an empty entry": {empty}, "code": noisyEntries(5000, "gfx1100"),
	} {
		slimmed, _ := slimBytes(t, hiptest.Bundle(append(noisyEntries(9000, "gfx1030"), kept...)...), "gfx1100")
		field := func(at uint64) uint64 { return binary.LittleEndian.Uint64(slimmed[at:]) }
		at, end := uint64(32), uint64(0)
		for range field(24) {
			if offset, size := field(at), field(at+8); size > 0 {
				end = max(end, offset+size)
			}
			at += 24 + field(at+16)
		}
		if rest := bytes.Trim(slimmed[max(at, end):], "\x00"); len(rest) > 0 {
			t.Errorf("%s: %q follows the bundle", name, rest)
		}
		if got := describeBundles(t, slimmed); !strings.HasSuffix(got, "for [gfx1100] without [gfx1030]") {
			t.Errorf("%s: it reads as %q", name, got)
		}
	}
}

func TestSequenceOfBundlesDoesNotDependOnTheCores(t *testing.T) {
	noHost := tightBundle(hiptest.Entries(5, "gfx900")...)
	bundles := [][]byte{noisyBundle("gfx1030"), noisyBundle("gfx1100"), noHost}
	want := "[] for [gfx1100] without [gfx1030]; [gfx1100]; [gfx900]"
	for i := range 12 {
		entries := noisyEntries(1000<<(i%8), "gfx1030", "gfx1100")
		entries[1].Code = bytes.Repeat(entries[1].Code, 3)
		bundles = append(bundles, hiptest.Compress(hiptest.Bundle(entries...), 2+i%2))
		want += "; [gfx1100] for [gfx1100] without [gfx1030]"
	}
	old := joinBundles(bundles...)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone, result := slimBytes(t, old, "gfx1100")
	if got := describeBundles(t, alone); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if removed := slices.Collect(maps.Keys(result.Removed)); len(removed) != 1 {
		t.Errorf("removed %v, though the bundle with gfx900 has stayed", removed)
	}
	runtime.GOMAXPROCS(5)
	if together, _ := slimBytes(t, old, "gfx1100"); !bytes.Equal(alone, together) {
		t.Error("five cores give other bytes than one")
	}
}

func TestTightBundlesStayTight(t *testing.T) {
	one := tightBundle(noisyEntries(334, "gfx1030", "gfx1100")...)
	slimmed, _ := slimBytes(t, bytes.Repeat(one, 3), "gfx1100")
	const note = "gfxkit-slim 1 for=gfx1100 removed=gfx1030\x00"
	want := 3 * (len(tightBundle(noisyEntries(334, "gfx1100")...)) + len(note))
	if len(slimmed) != want {
		t.Errorf("got %d bytes, want %d", len(slimmed), want)
	}
}

func TestPaddingGoesIfNothingElseSavesAPage(t *testing.T) {
	entries := append(noisyEntries(3000, "gfx1100"), hiptest.Entry{Label: "hipv4-amdgcn-amd-amdhsa--gfx1030"})
	old := hiptest.DLL{Bundles: [][]byte{hiptest.Bundle(entries...)}}.Bytes()
	if slimmed, result := slimBytes(t, old, "gfx1100"); len(slimmed) != len(old)-4096 {
		t.Errorf("%d bytes became %d: %+v", len(old), len(slimmed), result)
	}
}

func TestLargeCompressedBundleIsStreamed(t *testing.T) {
	entries := noisyEntries(5000, "gfx1030", "gfx1100")
	entries[0].Code = append(entries[0].Code, make([]byte, 20<<20)...)
	old := hiptest.Compress(hiptest.Bundle(entries...), 3)
	if slimmed, _ := slimBytes(t, old, "gfx1100"); slimmed == nil {
		t.Error("it was not slimmed")
	}
	old[24] ^= 1
	if _, result := slimBytes(t, old, "gfx1100"); !strings.Contains(result.Skipped, "hash") {
		t.Errorf("with a wrong hash: %+v", result)
	}
}

func TestSizesByTarget(t *testing.T) {
	plain := hiptest.Bundle(slices.Concat(noisyEntries(3000, "gfx1030"), noisyEntries(1000, "gfx1100"))...)
	compressed := hiptest.Compress(plain, 3)
	_, result := slimBytes(t, joinBundles(plain, compressed), "gfx1100")
	kept := map[target.ID]int64{{Processor: "gfx1100"}: 1000 + int64(len(compressed))/4}
	removed := map[target.ID]int64{{Processor: "gfx1030"}: 3000 + int64(len(compressed))*3/4}
	if !maps.Equal(result.Kept, kept) || !maps.Equal(result.Removed, removed) {
		t.Errorf("got %v and %v, want %v and %v", result.Kept, result.Removed, kept, removed)
	}
}

func editedBytes(data []byte, at int, with string) []byte {
	data = bytes.Clone(data)
	copy(data[at:], with)
	return data
}

func TestFilesThatAreSkipped(t *testing.T) {
	plain := noisyBundle("gfx1030", "gfx1100")
	compressed := hiptest.Compress(plain, 3)
	library := hiptest.Library{Bundles: [][]byte{plain}}.Bytes()
	object := editedBytes(library, 16, string(rune(elf.ET_REL)))
	archive := fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\n%s", "a.o/", len(object), object)
	const firstSizeAt = 32 + 24 + len("host-x86_64-unknown-linux-gnu-") + 8
	overlapping := editedBytes(plain, firstSizeAt, "\x01\x20")
	large := hiptest.Compress(hiptest.Bundle(noisyEntries(200_000, "gfx1030", "gfx1100")...), 3)
	slimmed, _ := slimBytes(t, noisyBundle("gfx906", "gfx1030", "gfx1100"), "gfx1030", "gfx1100")
	for name, c := range map[string]struct {
		data   []byte
		reason string
	}{
		"bytes after the table":    {editedBytes(plain, 4000, "x"), "unknown bytes"},
		"bytes between entries":    {editedBytes(plain, 10000, "x"), "unknown bytes"},
		"the same, compressed":     {hiptest.Compress(editedBytes(plain, 10000, "x"), 3), "unknown bytes"},
		"bytes at its end":         {hiptest.Compress(append(bytes.Clone(plain), 'x'), 2), "unknown bytes"},
		"bytes between bundles":    {joinBundles(plain, []byte("something else"), plain), "expected an offload bundle"},
		"a later note":             {bytes.Replace(slimmed, []byte("slim 1"), []byte("slim 2"), 1), "unknown bytes"},
		"overlap":                  {overlapping, "overlap"},
		"a wrong hash":             {editedBytes(compressed, 24, "12345678"), "hash"},
		"changed code":             {editedBytes(large, len(large)-2000, "12345678"), "corrupt"},
		"version 1 among others":   {joinBundles(hiptest.Compress(plain, 1), plain), "version 1"},
		"version 1 in a section":   {hiptest.DLL{Bundles: [][]byte{hiptest.Compress(plain, 1)}}.Bytes(), "version 1"},
		"no entry would be left":   {tightBundle(noisyEntries(5000, "gfx1030")...), "no smaller"},
		"an object":                {object, "object file"},
		"a static library":         {archive, "static"},
		"a library without a list": {editedBytes(library, 40, string(make([]byte, 8))), "section"},
	} {
		_, result := slimBytes(t, c.data, "gfx1100")
		if result.Skipped == "" || !strings.Contains(result.Skipped, c.reason) ||
			result.Removed[target.ID{Processor: "gfx1030"}] == 0 {
			t.Errorf("%s: got %+v; want it skipped for %q", name, result, c.reason)
		}
	}
	for name, data := range map[string][]byte{"bundle": plain[:5000], "library": library[:5000]} {
		if _, result := slimBytes(t, data, "gfx1100"); !strings.Contains(result.Skipped, "truncated") {
			t.Errorf("a truncated %s: got %+v", name, result)
		}
	}
}

// faultyReader counts reads, and fails those that reach an offset, if that is set.
type faultyReader struct {
	data   []byte
	failAt int64
	reads  atomic.Int64
}

var errDisk = errors.New("the disk has failed")

func (r *faultyReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads.Add(1)
	if r.failAt > 0 && offset+int64(len(p)) > r.failAt {
		return 0, errDisk
	}
	return bytes.NewReader(r.data).ReadAt(p, offset)
}

func TestFilesWithoutBundlesCostLittle(t *testing.T) {
	filler := []string{strings.Repeat("x", 1<<20)}
	for name, c := range map[string]struct {
		data     []byte
		maxReads int64
	}{
		"empty.so":    {nil, 0},
		"module.py":   {[]byte(filler[0]), 1},
		"CCOB.txt":    {[]byte("CCOB is a format"), 1},
		"code.hsaco":  {noisyEntries(1<<20, "gfx1030")[0].Code, 1},
		"libcpu.so":   {hiptest.Library{Strings: filler, NVIDIA: true}.Bytes(), 3},
		"libsplit.so": {hiptest.Library{Kpack: &hiptest.Kpack{KernelName: "a", Bundles: 2}}.Bytes(), 10},
		"cpu.dll":     {hiptest.DLL{Strings: filler}.Bytes(), 10},
	} {
		file := &faultyReader{data: c.data}
		result, err := rewrite.File(t.Context(), name, file, int64(len(c.data)), optionsKeeping(t, "gfx1100"))
		if err != nil || !reflect.DeepEqual(result, &rewrite.Result{}) || file.reads.Load() > c.maxReads {
			t.Errorf("%s: got %+v, %v, after %d reads", name, result, err, file.reads.Load())
		}
	}
}

func TestFailuresAreErrorsAndNotSkips(t *testing.T) {
	data := hiptest.Compress(hiptest.Bundle(noisyEntries(1<<20, "gfx1030", "gfx1100")...), 3)
	size, opts := int64(len(data)), optionsKeeping(t, "gfx1100")
	for _, failAt := range []int64{1, size / 2} {
		_, err := rewrite.File(t.Context(), "a.co", &faultyReader{data: data, failAt: failAt}, size, opts)
		if !errors.Is(err, errDisk) {
			t.Errorf("failing at %d: got %v", failAt, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	opts.Keep = func(*inventory.Bundle) []target.Processor {
		cancel()
		return nil
	}
	if _, err := rewrite.File(ctx, "a.co", bytes.NewReader(data), size, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func FuzzFile(f *testing.F) {
	plain := hiptest.BundleFor("gfx1030", "gfx1100")
	tight := tightBundle(noisyEntries(300, "gfx906", "gfx1030", "gfx1100")...)
	slimmed, _ := slimBytes(f, tight, "gfx1030", "gfx1100")
	for _, seed := range [][]byte{
		plain, tight, slimmed, slices.Concat(slimmed, hiptest.Compress(tight, 2), tight),
		hiptest.Compress(tight, 1), hiptest.Compress(plain, 3), hiptest.CompressZlib(tight, 2),
		hiptest.Library{Bundles: [][]byte{plain}}.Bytes(), hiptest.DLL{Bundles: [][]byte{plain}}.Bytes(),
	} {
		f.Add(seed, false)
	}
	f.Add(tight, true)
	f.Fuzz(func(t *testing.T, data []byte, compress bool) {
		if compress { // a mutation of compressed data hardly ever has the right hash
			data = hiptest.CompressZlib(data, 3)
		}
		if slimmed, _ := slimBytes(t, data, "gfx1100"); slimmed != nil {
			if again, result := slimBytes(t, slimmed, "gfx1100"); again != nil || !result.WasSlimmed {
				t.Errorf("a second run gave %+v", result)
			}
		}
	})
}
