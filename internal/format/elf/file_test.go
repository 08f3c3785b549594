package elf_test

import (
	"bytes"
	stdelf "debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func open(data []byte) (*elf.File, error) {
	return elf.Open(saferead.File(bytes.NewReader(data), int64(len(data))))
}

func readDynamic(data []byte) (*elf.Dynamic, error) {
	file, err := open(data)
	if err != nil {
		return nil, err
	}
	segments, err := file.ReadSegments()
	if err != nil {
		return nil, err
	}
	memory, err := file.Memory(segments)
	if err != nil {
		return nil, err
	}
	return file.ReadDynamic(segments, memory)
}

func checkSectionNames(t *testing.T, data []byte) {
	t.Helper()
	var got, want []string
	for _, s := range testenv.Must(stdelf.NewFile(bytes.NewReader(data))).Sections[1:] {
		want = append(want, s.Name)
	}
	err := testenv.Must(open(data)).VisitSections(func(name []byte, _ elf.Section) { got = append(got, string(name)) })
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d sections and %v; debug/elf has %d", len(got), err, len(want))
	}
}

func TestSectionNamesEqualThoseOfDebugELF(t *testing.T) {
	checkSectionNames(t, hiptest.ReadFile(t, hiptest.Sample(t)))
}

func TestMoreSectionsThanTheHeaderCanCount(t *testing.T) {
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "many.s"), []byte(".macro one\n.section .s\\@\n.endm\n.rept 66000\none\n.endr\n"))
	testenv.Run(t, dir, "as", "many.s", "-o", "many.o") // GNU as puts the table of names last, at a large index
	checkSectionNames(t, hiptest.ReadFile(t, filepath.Join(dir, "many.o")))
}

func TestDynamicSectionEqualsThatOfDebugELF(t *testing.T) {
	for _, cpu := range []string{"x86_64", "i386", "powerpc64", "powerpc"} {
		t.Run(cpu, func(t *testing.T) {
			dir := t.TempDir()
			for name, text := range map[string]string{
				"base.c": "void old(void) {}", "base.map": "BASE_1 { old; };",
				"user.c": "void old(void); void use(void) { old(); }", "user.map": "USER_2 { use; };",
			} {
				hiptest.Write(t, filepath.Join(dir, name), []byte(text))
			}
			link := "--target=" + cpu + "-linux-gnu -fuse-ld=lld -shared -fPIC -nostdlib "
			for _, args := range []string{
				"base.c -o base.so -Wl,--version-script=base.map,-soname,libbase.so.1",
				"user.c base.so -o user.so -Wl,--version-script=user.map,-soname,libuser.so,--enable-new-dtags,-rpath,/a:/b",
			} {
				testenv.Run(t, dir, "clang-22", strings.Fields(link+args)...)
			}
			data := hiptest.ReadFile(t, filepath.Join(dir, "user.so"))
			got, err := readDynamic(data)
			if err != nil {
				t.Fatal(err)
			}
			want := testenv.Must(stdelf.NewFile(bytes.NewReader(data)))
			var defined, needed []string
			for _, version := range testenv.Must(want.DynamicVersions()) {
				defined = append(defined, version.Name)
			}
			for _, library := range testenv.Must(want.DynamicVersionNeeds()) {
				for _, version := range library.Needs {
					needed = append(needed, version.Dep)
				}
			}
			for _, c := range []struct{ got, want []string }{
				{[]string{got.Soname}, testenv.Must(want.DynString(stdelf.DT_SONAME))},
				{got.Needed, testenv.Must(want.ImportedLibraries())},
				{got.RunPath, []string{"/a", "/b"}},
				{got.DefinedVersions, defined},
				{got.NeededVersions, needed},
			} {
				if len(c.want) == 0 || !slices.Equal(c.got, c.want) {
					t.Errorf("got %q, want %q", c.got, c.want)
				}
			}
			if got.Program || got.RPath != nil || !got.HasSymbol("old") || got.HasSymbol("absent") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// The addresses are those that llvm-readelf --relocations prints.
func TestRelocate(t *testing.T) {
	dynamic := testenv.Must(readDynamic(hiptest.ReadFile(t, testenv.Repo(t, "testdata", "libmixed.so"))))
	var relative, bySymbol, unrelocated uint64
	err := dynamic.Relocate(map[uint64]*uint64{0xbc30: &relative, 0xaac0: &bySymbol, 0xbc10: &unrelocated})
	if err != nil || relative != 0x8000 || bySymbol != 0x97b0 || unrelocated != 0 {
		t.Errorf("got %#x, %#x, %#x and %v", relative, bySymbol, unrelocated, err)
	}
}

func TestATruncatedSectionTableLeavesTheDynamicSection(t *testing.T) {
	data := hiptest.ReadFile(t, hiptest.Sample(t))
	data = data[:len(data)-1]
	if err := testenv.Must(open(data)).VisitSections(func([]byte, elf.Section) {}); err == nil {
		t.Error("the section table was read")
	}
	if dynamic, err := readDynamic(data); err != nil || dynamic.Soname != "libsample.so" {
		t.Errorf("got %+v, %v", dynamic, err)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(hiptest.ReadFile(f, hiptest.Sample(f)))
	f.Add(hiptest.Library{Soname: "x", Needed: []string{"y"}, NeedsHIP: "hip_4.2", DefinesHIP: "hip_6.0"}.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(data)
		if err != nil {
			return
		}
		_ = file.VisitSections(func(name []byte, _ elf.Section) {
			if bytes.IndexByte(name, 0) >= 0 {
				t.Errorf("a section is named %q", name)
			}
		})
		dynamic, _ := readDynamic(data)
		if dynamic == nil {
			return
		}
		if slices.Contains(dynamic.Needed, "") {
			t.Errorf("it needs %q", dynamic.Needed)
		}
		_ = dynamic.Relocate(map[uint64]*uint64{0xbc30: new(uint64)})
	})
}
