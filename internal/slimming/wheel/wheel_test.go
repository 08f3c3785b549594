package wheel_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/slimming/wheel"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const record = "a-1.dist-info/RECORD"

// member is what the standard library's zip package, which is not the one under test, writes and reads.
type member struct {
	Name     string
	Mode     fs.FileMode
	Method   uint16
	Modified time.Time
	Data     string
}

func pack(members []member) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.Name, Method: m.Method, Modified: m.Modified}
		header.SetMode(m.Mode)
		testenv.Must(io.WriteString(testenv.Must(archive.CreateHeader(header)), m.Data))
	}
	testenv.Check(archive.Close())
	return file.Bytes()
}

func unpack(file []byte) []member {
	var members []member
	for _, f := range testenv.Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		data := testenv.Must(io.ReadAll(testenv.Must(f.Open())))
		members = append(members, member{f.Name, f.Mode(), f.Method, f.Modified.UTC(), string(data)})
	}
	return members
}

func open(ctx context.Context, file []byte) (*wheel.Wheel, error) {
	return wheel.Open(ctx, bytes.NewReader(file), int64(len(file)))
}

func check(ctx context.Context, file []byte) error {
	return wheel.Check(ctx, bytes.NewReader(file), int64(len(file)))
}

func write(ctx context.Context, file []byte, changes ...tree.Change) ([]byte, error) {
	list, err := testenv.Must(open(ctx, file)).Rewrite(ctx, changes, &splice.Store{}, func(string, int64) {})
	if err != nil {
		return nil, err
	}
	return io.ReadAll(list.Reader(bytes.NewReader(file)))
}

// cut returns a change that keeps the start of a member, and appends text.
func cut(name string, size int, text string) tree.Change {
	contents := &splice.List{}
	contents.Copy(0, int64(size))
	contents.Append([]byte(text))
	return tree.Change{Name: name, Contents: contents}
}

func words(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "v_mov_b32 v%d, s%d\n", random.IntN(256), random.IntN(100))
	}
	return text.String()[:size]
}

func TestWriteChangesOnlyWhatItIsTold(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2024, 5, n, 10, 20, 30, 0, time.UTC) }
	long := words(3<<20 + 100)
	old := []member{
		{"a/", fs.ModeDir | 0o750, zip.Store, day(1), ""},
		{"a/z.so", 0o755, zip.Deflate, day(2), long},
		{"a/whole.so", 0o755, zip.Deflate, day(2), long},
		{"a/stored.so", 0o700, zip.Store, day(3), "abcdef"},
		{"a/gone.co", 0o644, zip.Deflate, day(4), "code"},
		{"a/link.so", fs.ModeSymlink | 0o777, zip.Store, day(5), "z.so"},
		{"a/é.py", 0o444, zip.Deflate, day(6), "pass"},
		{"a/emptied", 0o644, zip.Deflate, day(6), "text"},
		{"a-1.dist-info/WHEEL", 0o644, zip.Deflate, day(7), "wheel"},
		{record, 0o664, zip.Deflate, day(8), "old"},
	}
	changes := []tree.Change{
		cut("a/nëw", 0, "marker"), {Name: "a/gone.co"}, cut("a/z.so", 2<<20, "end"), cut("a/whole.so", 2<<20, ""),
		cut("a/stored.so", 2, "!"), cut("a/emptied", 0, ""), cut(record, 0, "new"),
	}
	want := slices.Clone(old)
	want[1].Data, want[2].Data, want[3].Data = long[:2<<20]+"end", long[:2<<20], "ab!"
	want[7].Data, want[9].Data = "", "new"
	want = slices.Insert(want, 8, member{"a/nëw", 0o644, zip.Deflate, day(8), "marker"})
	want = slices.Delete(want, 4, 5)

	file := pack(old)
	written := testenv.Must(write(t.Context(), file, changes...))
	if diff := cmp.Diff(want, unpack(written)); diff != "" {
		t.Errorf("-want +got:\n%.2000s", diff)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !bytes.Equal(written, testenv.Must(write(t.Context(), file, changes...))) {
		t.Error("one core writes other bytes")
	}
}

func TestEntriesHaveEachDirectoryFirst(t *testing.T) {
	w := testenv.Must(open(t.Context(), pack([]member{
		{Name: "./a/b/c.so", Mode: 0o755, Data: "abc"},
		{Name: "a/b/", Mode: fs.ModeDir | 0o755},
		{Name: `a\l`, Mode: fs.ModeSymlink | 0o777, Data: "b"},
		{Name: record, Mode: 0o644},
		{Name: record + ".jws", Mode: 0o644},
	})))
	const dir = fs.ModeDir | 0o755
	want := []tree.Entry{
		{Name: "a", Mode: dir}, {Name: "a/b", Mode: dir}, {Name: "a/b/c.so", Mode: 0o755, Size: 3},
		{Name: "a/l", Mode: fs.ModeSymlink | 0o777, Link: "b"},
		{Name: "a-1.dist-info", Mode: dir}, {Name: record, Mode: 0o644}, {Name: record + ".jws", Mode: 0o644},
	}
	if diff := cmp.Diff(want, w.Entries); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if got := w.Signatures(); !slices.Equal(got, []string{record + ".jws"}) {
		t.Errorf("the signatures are %q", got)
	}
}

func TestOpenRefusesInvalidWheels(t *testing.T) {
	for _, c := range []struct{ names, want string }{
		{"a.py a/b-1.dist-info/RECORD", "no .dist-info/RECORD"},
		{record + " b-1.dist-info/RECORD", "it has both"},
		{record + " a/x a/./x", `two members named "a/x"`},
		{record + " a a/x", `two members named "a"`},
		{record + " a/x a", `two members named "a"`},
		{record + " a/../../x", "outside"},
		{record + ` ..\x`, "outside"},
		{record + " /x", "outside"},
		{record + " C:/x", "outside"},
	} {
		var members []member
		for name := range strings.FieldsSeq(c.names) {
			members = append(members, member{Name: name})
		}
		if _, err := open(t.Context(), pack(members)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.names, err, c.want)
		}
	}
	whole := pack([]member{{Name: record}})
	if _, err := open(t.Context(), whole[:len(whole)-5]); err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("a truncated wheel gives %v", err)
	}
}

func TestACorruptMemberIsAnError(t *testing.T) {
	file := bytes.Replace(pack([]member{{Name: "a.so", Data: "contents"}, {Name: record}}),
		[]byte("contents"), []byte("Contents"), 1)
	w := testenv.Must(open(t.Context(), file))
	ignoreError := func(r io.ReaderAt) error {
		_, _ = r.ReadAt(make([]byte, 1), 0)
		return nil
	}
	for _, err := range []error{check(t.Context(), file), w.Read(t.Context(), "a.so", ignoreError)} {
		if err == nil || !strings.Contains(err.Error(), "corrupt: its checksum") {
			t.Errorf("got %v", err)
		}
	}
	if err := w.Read(t.Context(), "a.so", func(io.ReaderAt) error { return nil }); err != nil {
		t.Errorf("it was extracted although nothing was read: %v", err)
	}
}

// Whatever opens and has no corrupt member is written to a wheel with the same entries.
func FuzzWrite(f *testing.F) {
	f.Add(pack([]member{{Name: "a/"}, {Name: "a/b", Method: zip.Deflate, Data: words(200)}, {Name: record}}))
	f.Add(archivetest.Zip(archivetest.Member{Name: "l", Symlink: "a"}, archivetest.File(record, []byte("l,,\n"))))
	f.Fuzz(func(t *testing.T, file []byte) {
		old, err := open(t.Context(), file)
		if err != nil || check(t.Context(), file) != nil {
			return
		}
		written, err := write(t.Context(), file)
		if err != nil {
			return
		}
		again, err := open(t.Context(), written)
		if err != nil || check(t.Context(), written) != nil || !slices.Equal(old.Entries, again.Entries) {
			t.Errorf("the copy differs, or is corrupt: %v", err)
		}
	})
}
