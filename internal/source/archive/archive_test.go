package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/coinstall"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/memfs/memfstest"
	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// ways reads the same bytes from a disk, as a stream, and by ranges.
var ways = map[string]func(ctx context.Context, name string, data []byte) ([]*memfs.FS, error){
	"file": func(ctx context.Context, name string, data []byte) ([]*memfs.FS, error) {
		return Open(ctx, name, bytes.NewReader(data), int64(len(data)), Options{})
	},
	"stream": func(ctx context.Context, name string, data []byte) ([]*memfs.FS, error) {
		return OpenDownload(ctx, name, Download{Size: -1, Read: func(int64, int64) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data)), nil
		}}, Options{})
	},
	"ranges": func(ctx context.Context, name string, data []byte) ([]*memfs.FS, error) {
		return OpenDownload(ctx, name, Download{Size: int64(len(data)), Ranges: true, Read: func(offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
		}}, Options{})
	},
}

func openOne(t *testing.T, name string, data []byte) *memfs.FS {
	t.Helper()
	opened, err := ways["file"](t.Context(), name, data)
	if err != nil || len(opened) != 1 {
		t.Fatalf("%d file systems, %v", len(opened), err)
	}
	return opened[0]
}

func TestEveryWayOfReadingGivesTheSameMembers(t *testing.T) {
	large := pack.File("lib/large.so", append(hiptest.LibraryFor("gfx942").Bytes(), append(noise(maxInMemory), make([]byte, maxInMemory)...)...))
	stored := large
	stored.Name, stored.Stored = "lib/stored", true
	members := []pack.Member{
		{Name: "lib/"}, memfstest.Library("./lib/liba.so.1", "gfx1030"), {Name: "lib/liba.so", Symlink: "liba.so.1"}, large, stored,
		{Name: "decoy", Data: []byte("PK\x07\x08 is not the end of PK\x07\x08 this"), Stored: true}, {Name: "empty"},
		memfstest.Library("twice.so", "gfx900"), memfstest.Library("twice.so", "gfx906"),
	}
	for name, data := range map[string][]byte{
		"zip": pack.Zip(members...), "zip in gzip": pack.Gzip(pack.Zip(members...)), "tar": pack.Tar(members...),
		"two gzip streams and padding": slices.Concat(pack.Gzip(pack.Tar(members...)[:700]), pack.Gzip(pack.Tar(members...)[700:]), make([]byte, 99)),
	} {
		for way, open := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				opened, err := open(t.Context(), "x", data)
				if err != nil {
					t.Fatal(err)
				}
				memfstest.ExpectListing(t, opened[0], "x!decoy", "x!empty", "x!lib/large.so gfx942", "x!lib/liba.so -> liba.so.1",
					"x!lib/liba.so.1 gfx1030", "x!lib/stored gfx942", "x!twice.so gfx906")
				if entry, _ := opened[0].Lstat("/lib/large.so"); entry.Size != int64(len(large.Data)) {
					t.Errorf("size %d, want %d", entry.Size, len(large.Data))
				}
			})
		}
	}
}

func TestNamesAndLinksStayInside(t *testing.T) {
	outside := t.TempDir()
	t.Setenv("TMPDIR", outside)
	got := openOne(t, "x", pack.Tar(
		memfstest.Library("../../up.so", "gfx900"), memfstest.Library("/abs/libabs.so", "gfx906"),
		pack.Member{Name: "out", Symlink: "../../../etc"}, memfstest.Library("out/through.so", "gfx908"),
		pack.Member{Name: "again.so", Link: "../up.so"}, pack.Member{Name: "passwd", Link: "/etc/passwd"},
	))
	memfstest.ExpectListing(t, got, "x!abs/libabs.so gfx906", "x!again.so gfx900", "x!etc/through.so gfx908", "x!out -> ../../../etc",
		"x!passwd: a hard link to etc/passwd, which is not in the archive", "x!up.so gfx900")
	if got.Content("/again.so") != got.Content("/up.so") {
		t.Error("hard links do not share their facts")
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("written: %v", left)
	}
	_, err := ways["file"](t.Context(), "x", pack.Tar(pack.Member{Name: "a", Symlink: "a"}, memfstest.Library("a/b.so", "gfx900")))
	memfstest.ExpectError(t, err, "form a loop")
}

func isIntact(opened []*memfs.FS, err error) bool {
	return err == nil && len(opened[0].Problems()) == 0
}

func TestNoTruncationGoesUnnoticed(t *testing.T) {
	members := []pack.Member{memfstest.Library("a.so", "gfx900"), pack.File("b.txt", []byte("text")), memfstest.Library("c.so", "gfx906")}
	for name, data := range map[string][]byte{
		"x.zip": pack.Zip(members...), "x.tar": pack.Tar(members...), "x.tgz": pack.Gzip(pack.Tar(members...)),
		"image.tar": pack.Tar(pack.Image(nil, pack.Tar(members...))...),
	} {
		for way, open := range ways {
			for size := len(data) - 1; size >= 0; size-- {
				if (size%tar.BlockSize == 0 || size%7 == 0 || len(data)-size < 40) && isIntact(open(t.Context(), name, data[:size])) {
					t.Fatalf("%s as a %s, truncated at %d of %d: no error", name, way, size, len(data))
				}
			}
		}
	}
}

func TestAChangedByteIsNoticedOrChangesNothing(t *testing.T) {
	members := []pack.Member{memfstest.Library("a.so", "gfx900"), memfstest.Library("stored", "gfx906")}
	members[1].Stored = true
	for name, data := range map[string][]byte{"x.zip": pack.Zip(members...), "x.tgz": pack.Gzip(pack.Tar(members...))} {
		want := memfstest.Listing(openOne(t, name, data))
		for way, open := range ways {
			for at := range data {
				if at%5 != 0 && len(data)-at > 200 {
					continue
				}
				changed := bytes.Clone(data)
				changed[at] ^= 0x04
				if opened, err := open(t.Context(), name, changed); isIntact(opened, err) && !slices.Equal(memfstest.Listing(opened[0]), want) {
					t.Fatalf("%s as a %s, byte %d: %q", name, way, at, memfstest.Listing(opened[0]))
				}
			}
		}
	}
}

func TestABadChecksumAffectsOnlyItsMember(t *testing.T) {
	data := pack.Zip(pack.Member{Name: "a.py", Data: []byte("import torch"), Stored: true}, memfstest.Library("b.so", "gfx900"))
	got := openOne(t, "x", bytes.Replace(data, []byte("torch"), []byte("torcH"), 1))
	memfstest.ExpectListing(t, got, "x!a.py: corrupt: its checksum in the zip file does not match", "x!b.so gfx900")
	if problems := got.Problems(); len(problems) != 1 || problems[0].Path != "x!a.py" {
		t.Errorf("problems: %v", problems)
	}
}

func TestLimits(t *testing.T) {
	many := make([]pack.Member, 11)
	for i := range many {
		many[i] = pack.File(fmt.Sprint(i), make([]byte, 1000))
	}
	for _, c := range []struct {
		lower   func(*budget.Limits)
		members []pack.Member
		want    string
	}{
		{func(l *budget.Limits) { l.Members = 10 }, many, "more than the limit of 10 members"},
		{func(l *budget.Limits) { l.Members = 10 }, []pack.Member{{Name: strings.Repeat("a/", 11) + "b"}}, "10 members"},
		{func(l *budget.Limits) { l.Retained = 10 }, many, "names and manifests"},
		{func(l *budget.Limits) { l.MemberSize = 999 }, many, "a member is larger than the limit of 999 B"},
		{func(l *budget.Limits) { l.BaseSize, l.Ratio = 1000, 1 }, []pack.Member{pack.File("a", make([]byte, 1e6))}, "it unpacks to more than"},
		{func(l *budget.Limits) { l.MaxSize = 10_000 }, many, "it unpacks to more than 10.0 kB"},
		{func(*budget.Limits) {}, []pack.Member{{Name: strings.Repeat("a", 5000)}}, "longer than the limit of 4,096 bytes"},
	} {
		for _, data := range [][]byte{pack.Zip(c.members...), pack.Gzip(pack.Tar(c.members...)), pack.Tar(pack.File("in.zip", pack.Zip(c.members...)))} {
			s := newScope(t.Context(), Options{})
			c.lower(&s.budget.Limits)
			opened, err := openFile(s, "x.tar", bytes.NewReader(data), int64(len(data)))
			if err == nil { // a limit on one member refuses only the container that has it
				_, err = Nested(opened[0], "/in.zip")
			}
			memfstest.ExpectError(t, err, c.want)
		}
	}
}

func TestNesting(t *testing.T) {
	data, name := pack.Zip(memfstest.Library("a.so", "gfx900")), "x"
	for depth := 2; depth <= budget.MaxDepth; depth++ {
		inside := pack.File("in.zip", data)
		if data, name = pack.Zip(inside), name+"!in.zip"; depth%2 == 0 {
			data = pack.Gzip(pack.Tar(inside))
		}
	}
	got := openOne(t, "x", data)
	for range budget.MaxDepth - 1 {
		opened, err := Nested(got, "/in.zip")
		if err != nil {
			t.Fatal(err)
		}
		got = opened[0]
	}
	memfstest.ExpectListing(t, got, name+"!a.so gfx900")
	_, err := ways["file"](t.Context(), "x", pack.Zip(pack.File("in.tgz", data)))
	memfstest.ExpectError(t, err, "nested more than 8 deep")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestCancellingLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	data := pack.Tar(pack.File("a.so", append(hiptest.LibraryFor("gfx900").Bytes(), noise(4*maxInMemory)...)))
	ctx, cancel := context.WithCancel(t.Context())
	src := bytes.NewReader(data)
	_, err := OpenDownload(ctx, "x.tar", Download{Size: -1, Read: func(int64, int64) (io.ReadCloser, error) {
		return io.NopCloser(readerFunc(func(p []byte) (int, error) {
			if src.Len() < 2*maxInMemory {
				cancel()
			}
			return src.Read(p)
		})), nil
	}}, Options{})
	cancel()
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 || src.Len() < maxInMemory {
		t.Errorf("error %v, files %v, %d bytes unread", err, left, src.Len())
	}

	t.Setenv("TMPDIR", dir+"/missing")
	t.Setenv("TMP", dir+"/missing")
	_, err = ways["stream"](t.Context(), "x.tar", data)
	memfstest.ExpectError(t, err, "cannot write a temporary file")
}

func FuzzOpen(f *testing.F) {
	members := []pack.Member{memfstest.Library("d/a.so", "gfx900"), {Name: "l", Symlink: "d"}, {Name: "l/b", Data: []byte("b"), Stored: true}}
	f.Add(pack.Wheel("a", members...))
	f.Add(pack.Gzip(pack.Tar(pack.File("in.tar", pack.Tar(members...)))))
	f.Add(pack.Tar(pack.Image(nil, pack.Tar(members...), pack.Tar(pack.File("l/.wh.b", nil)))...))
	for _, sample := range samples(f) {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newScope(t.Context(), Options{})
		limits := &s.budget.Limits
		limits.BaseSize, limits.Window, limits.Members = 1e6, 1<<20, 1000
		fromFile, err := openFile(s, "x.tar", bytes.NewReader(data), int64(len(data)))
		if in, _ := streamInput("x.tar", bytes.NewReader(data), -1); zip.Match(data) {
			_, _ = readContainer(s, in)
		}
		if err != nil {
			return
		}
		for _, set := range coinstall.GroupCoinstallable(fromFile) {
			if installed, err := coinstall.Install(set); err == nil {
				memfstest.Listing(installed)
			}
		}
	})
}
