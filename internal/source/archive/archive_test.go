package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func lib(name, processor string) pack.Member {
	return pack.File(name, hiptest.LibraryFor(processor).Bytes())
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// ways reads the same bytes from a disk, as a stream, and by ranges.
var ways = map[string]func(ctx context.Context, name string, data []byte) ([]*Tree, error){
	"file": func(ctx context.Context, name string, data []byte) ([]*Tree, error) {
		return Open(ctx, name, bytes.NewReader(data), int64(len(data)), Options{})
	},
	"stream": func(ctx context.Context, name string, data []byte) ([]*Tree, error) {
		return OpenDownload(ctx, name, Download{Size: -1, Read: func(int64, int64) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data)), nil
		}}, Options{})
	},
	"ranges": func(ctx context.Context, name string, data []byte) ([]*Tree, error) {
		return OpenDownload(ctx, name, Download{Size: int64(len(data)), Ranges: true, Read: func(offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
		}}, Options{})
	},
}

func openOne(t *testing.T, name string, data []byte) *Tree {
	t.Helper()
	trees, err := ways["file"](t.Context(), name, data)
	if err != nil || len(trees) != 1 {
		t.Fatalf("%d trees, %v", len(trees), err)
	}
	return trees[0]
}

// listing gives a line for each file and link, with its processors or its target.
func listing(t *Tree) []string {
	var lines []string
	t.root.walk("/", func(dir, base string, n *node) {
		line := t.Display(path.Join(dir, base))
		switch {
		case n.kind == vfs.Dir || base == "WHEEL":
			return
		case n.kind == vfs.Symlink:
			line += " -> " + n.link
		case n.facts != nil && n.facts.Err != nil:
			line += ": " + n.facts.Err.Error()
		case n.facts != nil && len(n.facts.Bundles) > 0 && len(n.facts.Bundles[0].Entries) > 0:
			line += " " + n.facts.Bundles[0].Entries[0].Target.String()
		}
		lines = append(lines, line)
	})
	slices.Sort(lines)
	return lines
}

func expectListing(t *testing.T, got *Tree, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, listing(got)); diff != "" {
		t.Error(diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestEveryWayOfReadingGivesTheSameMembers(t *testing.T) {
	large := pack.File("lib/large.so", append(hiptest.LibraryFor("gfx942").Bytes(), append(noise(spoolMemory), make([]byte, spoolMemory)...)...))
	stored := large
	stored.Name, stored.Stored = "lib/stored", true
	members := []pack.Member{
		{Name: "lib/"}, lib("./lib/liba.so.1", "gfx1030"), {Name: "lib/liba.so", Symlink: "liba.so.1"}, large, stored,
		{Name: "decoy", Data: []byte("PK\x07\x08 is not the end of PK\x07\x08 this"), Stored: true}, {Name: "empty"},
		lib("twice.so", "gfx900"), lib("twice.so", "gfx906"),
	}
	for name, data := range map[string][]byte{
		"zip": pack.Zip(members...), "zip in gzip": pack.Gzip(pack.Zip(members...)), "tar": pack.Tar(members...),
		"two gzip streams and padding": slices.Concat(pack.Gzip(pack.Tar(members...)[:700]), pack.Gzip(pack.Tar(members...)[700:]), make([]byte, 99)),
	} {
		for way, open := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				trees, err := open(t.Context(), "x", data)
				if err != nil {
					t.Fatal(err)
				}
				expectListing(t, trees[0], "x!decoy", "x!empty", "x!lib/large.so gfx942", "x!lib/liba.so -> liba.so.1",
					"x!lib/liba.so.1 gfx1030", "x!lib/stored gfx942", "x!twice.so gfx906")
				if entry, _ := trees[0].Lstat("/lib/large.so"); entry.Size != int64(len(large.Data)) {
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
		lib("../../up.so", "gfx900"), lib("/abs/libabs.so", "gfx906"),
		pack.Member{Name: "out", Symlink: "../../../etc"}, lib("out/through.so", "gfx908"),
		pack.Member{Name: "again.so", Link: "../up.so"}, pack.Member{Name: "passwd", Link: "/etc/passwd"},
	))
	expectListing(t, got, "x!abs/libabs.so gfx906", "x!again.so gfx900", "x!etc/through.so gfx908", "x!out -> ../../../etc",
		"x!passwd: a hard link to etc/passwd, which is not in the archive", "x!up.so gfx900")
	if got.Content("/again.so") != got.Content("/up.so") {
		t.Error("hard links do not share their facts")
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("written: %v", left)
	}
	_, err := ways["file"](t.Context(), "x", pack.Tar(pack.Member{Name: "a", Symlink: "a"}, lib("a/b.so", "gfx900")))
	expectError(t, err, "form a loop")
}

func sound(trees []*Tree, err error) bool { return err == nil && len(trees[0].Problems()) == 0 }

func TestNoCutGoesUnnoticed(t *testing.T) {
	members := []pack.Member{lib("a.so", "gfx900"), pack.File("b.txt", []byte("text")), lib("c.so", "gfx906")}
	for name, data := range map[string][]byte{
		"x.zip": pack.Zip(members...), "x.tar": pack.Tar(members...), "x.tgz": pack.Gzip(pack.Tar(members...)),
		"image.tar": pack.Tar(pack.Image(nil, pack.Tar(members...))...),
	} {
		for way, open := range ways {
			for size := len(data) - 1; size >= 0; size-- {
				if (size%tarBlock == 0 || size%7 == 0 || len(data)-size < 40) && sound(open(t.Context(), name, data[:size])) {
					t.Fatalf("%s as a %s, cut at %d of %d: no error", name, way, size, len(data))
				}
			}
		}
	}
}

func TestAChangedByteIsNoticedOrChangesNothing(t *testing.T) {
	members := []pack.Member{lib("a.so", "gfx900"), lib("stored", "gfx906")}
	members[1].Stored = true
	for name, data := range map[string][]byte{"x.zip": pack.Zip(members...), "x.tgz": pack.Gzip(pack.Tar(members...))} {
		want := listing(openOne(t, name, data))
		for way, open := range ways {
			for at := range data {
				if at%5 != 0 && len(data)-at > 200 {
					continue
				}
				changed := bytes.Clone(data)
				changed[at] ^= 0x04
				if trees, err := open(t.Context(), name, changed); sound(trees, err) && !slices.Equal(listing(trees[0]), want) {
					t.Fatalf("%s as a %s, byte %d: %q", name, way, at, listing(trees[0]))
				}
			}
		}
	}
}

func TestABadChecksumSpoilsItsMemberAlone(t *testing.T) {
	data := pack.Zip(pack.Member{Name: "a.py", Data: []byte("import torch"), Stored: true}, lib("b.so", "gfx900"))
	got := openOne(t, "x", bytes.Replace(data, []byte("torch"), []byte("torcH"), 1))
	expectListing(t, got, "x!a.py: damaged: its checksum in the zip file does not match", "x!b.so gfx900")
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
		lower   func(*limits)
		members []pack.Member
		want    string
	}{
		{func(l *limits) { l.members = 10 }, many, "more than the limit of 10 members"},
		{func(l *limits) { l.members = 10 }, []pack.Member{{Name: strings.Repeat("a/", 11) + "b"}}, "10 members"},
		{func(l *limits) { l.kept = 10 }, many, "names and manifests"},
		{func(l *limits) { l.memberSize = 999 }, many, "a member is larger than the limit of 999 B"},
		{func(l *limits) { l.floor, l.ratio = 1000, 1 }, []pack.Member{pack.File("a", make([]byte, 1e6))}, "it unpacks to more than"},
		{func(l *limits) { l.ceiling = 10_000 }, many, "it unpacks to more than 10.0 kB"},
		{func(*limits) {}, []pack.Member{{Name: strings.Repeat("a", 5000)}}, "longer than the limit of 4,096 bytes"},
	} {
		for _, data := range [][]byte{pack.Zip(c.members...), pack.Gzip(pack.Tar(c.members...)), pack.Tar(pack.File("in.zip", pack.Zip(c.members...)))} {
			r := newReader(t.Context(), Options{})
			c.lower(&r.limits)
			trees, err := r.openFile("x.tar", bytes.NewReader(data), int64(len(data)))
			if err == nil { // a limit on one member refuses only the container that has it
				_, err = trees[0].Nested("/in.zip")
			}
			expectError(t, err, c.want)
		}
	}
}

func TestNesting(t *testing.T) {
	data, name := pack.Zip(lib("a.so", "gfx900")), "x"
	for depth := 2; depth <= stated().depth; depth++ {
		inside := pack.File("in.zip", data)
		if data, name = pack.Zip(inside), name+"!in.zip"; depth%2 == 0 {
			data = pack.Gzip(pack.Tar(inside))
		}
	}
	got := openOne(t, "x", data)
	for range stated().depth - 1 {
		trees, err := got.Nested("/in.zip")
		if err != nil {
			t.Fatal(err)
		}
		got = trees[0]
	}
	expectListing(t, got, name+"!a.so gfx900")
	_, err := ways["file"](t.Context(), "x", pack.Zip(pack.File("in.tgz", data)))
	expectError(t, err, "nested more than 8 deep")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestCancellingLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	data := pack.Tar(pack.File("a.so", append(hiptest.LibraryFor("gfx900").Bytes(), noise(4*spoolMemory)...)))
	ctx, cancel := context.WithCancel(t.Context())
	src := bytes.NewReader(data)
	_, err := OpenDownload(ctx, "x.tar", Download{Size: -1, Read: func(int64, int64) (io.ReadCloser, error) {
		return io.NopCloser(readerFunc(func(p []byte) (int, error) {
			if src.Len() < 2*spoolMemory {
				cancel()
			}
			return src.Read(p)
		})), nil
	}}, Options{})
	cancel()
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 || src.Len() < spoolMemory {
		t.Errorf("error %v, files %v, %d bytes unread", err, left, src.Len())
	}

	t.Setenv("TMPDIR", dir+"/missing")
	t.Setenv("TMP", dir+"/missing")
	_, err = ways["stream"](t.Context(), "x.tar", data)
	expectError(t, err, "cannot write a temporary file")
}

func TestWheelsAreInstalledTogether(t *testing.T) {
	host := openOne(t, "host.whl", pack.Wheel("host", lib("pkg/lib/liba.so", "gfx900"),
		lib("host-1.0.data/platlib/pkg/libb.so", "gfx906"), lib("host-1.0.data/data/lib/libc.so", "gfx908")))
	device := openOne(t, "device.zip", pack.Wheel("device", lib("pkg/lib/libd.so", "gfx90a")))
	newer := openOne(t, "newer.whl", pack.Wheel("host", lib("pkg/lib/liba.so", "gfx942")))
	plain := openOne(t, "plain.zip", pack.Zip(lib("pkg/lib/libe.so", "gfx950")))

	var sets []string
	for _, set := range Together([]*Tree{host, device, plain, newer}) {
		var labels []string
		for _, member := range set {
			labels = append(labels, member.label)
		}
		sets = append(sets, strings.Join(labels, "+"))
	}
	if want := []string{"host.whl+device.zip", "newer.whl+device.zip", "plain.zip"}; !slices.Equal(sets, want) {
		t.Errorf("sets %q, want %q", sets, want)
	}

	env, err := Install([]*Tree{host, device})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"/": "host.whl", sitePackages: "host.whl",
		sitePackages + "/pkg/lib/liba.so": "host.whl!pkg/lib/liba.so",
		sitePackages + "/pkg/lib/libd.so": "device.zip!pkg/lib/libd.so",
		sitePackages + "/pkg/libb.so":     "host.whl!host-1.0.data/platlib/pkg/libb.so",
		wheelPrefix + "/lib/libc.so":      "host.whl!host-1.0.data/data/lib/libc.so",
	} {
		if _, err := env.Lstat(name); err != nil || env.Display(name) != want {
			t.Errorf("%s shows as %s (%v), want %s", name, env.Display(name), err, want)
		}
	}
	expectListing(t, device, "device.zip!pkg/lib/libd.so gfx90a")
}

func FuzzOpen(f *testing.F) {
	members := []pack.Member{lib("d/a.so", "gfx900"), {Name: "l", Symlink: "d"}, {Name: "l/b", Data: []byte("b"), Stored: true}}
	f.Add(pack.Wheel("a", members...))
	f.Add(pack.Gzip(pack.Tar(pack.File("in.tar", pack.Tar(members...)))))
	f.Add(pack.Tar(pack.Image(nil, pack.Tar(members...), pack.Tar(pack.File("l/.wh.b", nil)))...))
	for _, sample := range samples(f) {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newReader(t.Context(), Options{})
		r.limits.floor, r.limits.window, r.limits.members = 1e6, 1<<20, 1000
		fromFile, err := r.openFile("x.tar", bytes.NewReader(data), int64(len(data)))
		if in, _ := inputStream("x.tar", bytes.NewReader(data), -1); isZip(data) {
			_, _ = r.container(in)
		}
		if err != nil {
			return
		}
		for _, set := range Together(fromFile) {
			if installed, err := Install(set); err == nil {
				listing(installed)
			}
		}
	})
}
