package record

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The hashes of "abc", as Python's hashlib and base64 give them.
const (
	abc256 = "sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0"
	abc384 = "sha384=ywB1P0WjXou1oD1pmsZQBycsMqsO3tFjGotgWkP_W-2AhgcroefMI1i67KE0yCWn"
	abcMD5 = "md5=kAFQmDzST7DWlj99KOF_cg"
)

const (
	site       = "lib/site/"
	recordName = site + "a-1.dist-info/RECORD"
	markerPath = "a/k/" + marker.Name
)

// disk has the contents of files. "-> NAME" is a symbolic link, and "= NAME" a hard link to an earlier name.
type disk map[string]string

// update runs [Update], and returns its changes and the names that it read.
func (d disk) update(t *testing.T, changes []tree.Change, slimmed ...string) (records []tree.Change, read []string) {
	t.Helper()
	var mu sync.Mutex
	in := Input{Root: "/env", Changes: changes, Slimmed: slimmed}
	in.Read = func(name string, use func(io.ReaderAt) error) error {
		mu.Lock()
		read = append(read, name)
		mu.Unlock()
		return use(strings.NewReader(d.contents(name)))
	}
	for _, name := range slices.Sorted(maps.Keys(d)) {
		entry := tree.Entry{Name: name, Size: int64(len(d.contents(name)))}
		if link, ok := strings.CutPrefix(d[name], "-> "); ok {
			entry = tree.Entry{Name: name, Mode: fs.ModeSymlink, Link: link}
		} else if first, ok := strings.CutPrefix(d[name], "= "); ok {
			entry.SameAs = first
		}
		in.Entries = append(in.Entries, entry)
	}
	return testenv.Must(Update(t.Context(), in)), read
}

func (d disk) contents(name string) string {
	if first, ok := strings.CutPrefix(d[name], "= "); ok {
		return d[first]
	}
	return d[name]
}

func (d disk) apply(changes []tree.Change) {
	for _, change := range changes {
		if change.Contents == nil {
			delete(d, change.Name)
		} else {
			d[change.Name] = string(testenv.Must(io.ReadAll(change.Contents.Reader(strings.NewReader(d[change.Name])))))
		}
	}
}

// shrink keeps the "abc" that a file starts with.
func shrink(name string) tree.Change {
	contents := &splice.List{}
	contents.Copy(0, 3)
	return tree.Change{Name: name, Contents: contents}
}

func create(name string) tree.Change {
	contents := &splice.List{}
	contents.Append([]byte("abc"))
	return tree.Change{Name: name, Contents: contents}
}

// rows are lines of RECORD, before and after.
var rows = [][2]string{
	{"a/x.so,sha256=old,6\r\n", "a/x.so," + abc256 + ",3\r\n"},
	{`"a/x.so","sha384=old","6"` + "\r\r\n", `"a/x.so","` + abc384 + `","3"` + "\r\r\n"},
	{`a\x.so,md5=old,` + "\n", `a\x.so,` + abcMD5 + ",3\n"},
	{"a/x.so,blake2b=old,6\n", "a/x.so," + abc256 + ",3\n"},
	{"a/x.so,,6\n", "a/x.so,,3\n"},
	{"a/x.so,,\n", "a/x.so,,\n"},
	{`"a/y,""hard"".so",sha256=old,6` + "\n", `"a/y,""hard"".so",` + abc256 + ",3\n"},
	{"a/soft.so,sha256=old,6\n", "a/soft.so," + abc256 + ",3\n"},
	{"a/soft.so,sha256=ofItsText,4\n", "a/soft.so,sha256=ofItsText,4\n"},
	{"../../bin/p,sha256=old,6\n", "../../bin/p," + abc256 + ",3\n"},
	{"/env/bin/p,sha256=old,6\n", "/env/bin/p," + abc256 + ",3\n"},
	{"../../lib64/site/a/x.so,sha256=old,6\n", "../../lib64/site/a/x.so," + abc256 + ",3\n"},
	{"../../../other/bin/p,sha256=old,6\n", "../../../other/bin/p,sha256=old,6\n"},
	{"../../loop/x,sha256=old,6\n", "../../loop/x,sha256=old,6\n"},
	{"\nnot a row\n\"\",,\n", "\nnot a row\n\"\",,\n"},
	{"a/edited.py,sha256=stale,99\n", "a/edited.py,sha256=stale,99\n"},
	{"a/k/k_gfx900.co,sha256=old,1\r\n", markerPath + "," + abc256 + ",3\r\n"},
	{"a/k/k_gfx1100.co,sha256=kept,1\n", "a/k/k_gfx1100.co,sha256=kept,1\n"},
	{"../../lib64/site/a/k/k_gfx906.co,sha256=old,1\n", ""},
	{"a/k/lost_fallback.dat,sha256=old,1\n", "a/k/lost_fallback.dat,sha256=old,1\n"},
	{"a/lost_gfx900.co,sha256=old,1\n", "a/lost_gfx900.co,sha256=old,1\n"},
	{"a-1.dist-info/RECORD,,", "a-1.dist-info/RECORD,,"},
}

func TestEveryRunThatFinishesWritesTheSameRecord(t *testing.T) {
	var old, want string
	for _, row := range rows {
		old, want = old+row[0], want+row[1]
	}
	changes := []tree.Change{
		create(site + markerPath), {Name: site + "a/k/k_gfx900.co"}, {Name: site + "a/k/k_gfx906.co"},
		shrink(site + "a/x.so"), shrink("bin/p"),
	}
	rewritten := []string{site + "a/x.so", "bin/p"}
	for killedAfter := range len(changes) + 1 {
		d := disk{
			"lib64": "-> lib", "loop": "-> loop", "bin/p": "abcdef", recordName: old,
			site + "a/x.so": "abcdef", site + `a/y,"hard".so`: "= " + site + "a/x.so", site + "a/soft.so": "-> x.so",
			site + "a/edited.py": "", site + "b-1.dist-info/RECORD": "b.py,sha256=stale,1\n",
			site + "a/k/k_gfx900.co": "1", site + "a/k/k_gfx906.co": "1", site + "a/k/k_gfx1100.co": "1",
		}
		d.apply(changes[:killedAfter])
		records, _ := d.update(t, changes[killedAfter:], rewritten[:max(killedAfter-3, 0)]...)
		d.apply(slices.Concat(changes[killedAfter:], records))
		if diff := cmp.Diff(want, d[recordName]); diff != "" || len(records) != 1 {
			t.Errorf("killed after %d changes: %d records change; -want +got:\n%s", killedAfter, len(records), diff)
		}

		records, read := d.update(t, nil, rewritten...)
		isRewritten := func(name string) bool { return slices.Contains(rewritten, name) }
		if len(records) > 0 || slices.ContainsFunc(read, isRewritten) {
			t.Errorf("a finished tree has %d changes, and these were read: %q", len(records), read)
		}
	}
}

func TestRecordsThatAreHardLinksGoTheirOwnWays(t *testing.T) {
	const old, updated = "x.so,sha256=old,6\n", "x.so," + abc256 + ",3\n"
	const first, second = "1/a.dist-info/RECORD", "2/a.dist-info/RECORD"
	for slimmed, want := range map[string]disk{
		"1/x.so": {first: updated, second: old},
		"2/x.so": {second: updated},
	} {
		d := disk{first: old, second: "= " + first, "1/x.so": "abcdef", "2/x.so": "abcdef"}
		records, _ := d.update(t, []tree.Change{shrink(slimmed)})
		got := disk{}
		for _, change := range records {
			got[change.Name] = string(testenv.Must(io.ReadAll(change.Contents.Reader(strings.NewReader(old)))))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("slimming %s: -want +got:\n%s", slimmed, diff)
		}
	}
}

func TestAMarkerThatKeepsItsSizeIsHashedAgain(t *testing.T) {
	d := disk{recordName: markerPath + ",sha256=old,3\n", site + markerPath: "abc"}
	records, _ := d.update(t, nil)
	if d.apply(records); d[recordName] != markerPath+","+abc256+",3\n" {
		t.Errorf("got %q", d[recordName])
	}
}

func TestAVendoredRecordIsUpdatedBeforeTheOneThatListsIt(t *testing.T) {
	const inner = "a/v/b-1.dist-info/RECORD"
	d := disk{recordName: inner + ",,10\n", site + inner: "b.so,,100\n", site + "a/v/b.so": "abc"}
	records, _ := d.update(t, nil, site+"a/v/b.so")
	if d.apply(records); d[site+inner] != "b.so,,3\n" || d[recordName] != inner+",,8\n" {
		t.Errorf("got %q", d)
	}
}

func TestOutside(t *testing.T) {
	root := installtest.Files{
		"a-1.dist-info/RECORD": []byte("a/lib/x.so,,\n"), "b-1.dist-info/RECORD": []byte("a/lib/y.so,,\nx.so,,\n"),
		"a/lib/x.so": nil, "x.so": nil,
	}.Write(t)
	for _, c := range []struct{ named, changed, owner string }{
		{".", "a/lib/x.so", ""}, {"a", "lib/x.so", "a"}, {"a/lib/x.so", "x.so", "a"}, {"x.so", "x.so", "b"},
		{"a", "lib/z.so", ""},
	} {
		var want []string
		if c.owner != "" {
			want = append(want, filepath.Join(root, fmt.Sprintf("%s-1.dist-info", c.owner), "RECORD"))
		}
		named := testenv.Must(tree.Read(t.Context(), filepath.Join(root, c.named)))
		if got := Outside(named, []tree.Change{{Name: c.changed}}); !slices.Equal(got, want) {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func FuzzRowsKeepEveryByte(f *testing.F) {
	for _, row := range rows {
		f.Add(row[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := string(joinRows(parseRows([]byte(text)))); got != text {
			t.Errorf("got %q", got)
		}
		disk{recordName: text, site + markerPath: "", site + "l": "-> /env/lib/../l"}.update(t, nil)
	})
}
