package pe_test

import (
	"bytes"
	stdpe "debug/pe"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/pe"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func extentOf(data []byte) saferead.Extent {
	return saferead.File(bytes.NewReader(data), int64(len(data)))
}

func sampleDLL(t testing.TB) []byte {
	return hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.dll"))
}

// linkedFile is everything that the package reads of a PE file.
type linkedFile struct {
	file     *pe.File
	header   pe.OptionalHeader
	sections []pe.Section
	imports  []string
}

func readLinked(data []byte) (l linkedFile, err error) {
	signature, err := pe.ReadSignature(extentOf(data))
	if err != nil {
		return l, err
	}
	if l.file, err = pe.OpenLinked(extentOf(data), signature); err != nil {
		return l, err
	}
	if l.header, err = l.file.ReadOptionalHeader(); err != nil {
		return l, err
	}
	if l.sections, err = l.file.ReadSections(); err != nil {
		return l, err
	}
	memory, err := l.file.Memory(l.sections, l.header.ImageBase)
	if err != nil {
		return l, err
	}
	l.imports, err = pe.ReadImports(l.header, memory)
	return l, err
}

func sectionsOf(file *stdpe.File) []pe.Section {
	var sections []pe.Section
	for _, s := range file.Sections {
		size, memorySize := s.Size, s.Size
		if file.OptionalHeader != nil {
			size, memorySize = min(size, s.VirtualSize), s.VirtualSize
		}
		sections = append(sections, pe.Section{
			Name: s.Name, Address: uint64(s.VirtualAddress), Offset: uint64(s.Offset), Size: uint64(size),
			RawSize: uint64(s.Size), MemorySize: uint64(memorySize),
			Executable: s.Characteristics&stdpe.IMAGE_SCN_MEM_EXECUTE != 0,
			Writable:   s.Characteristics&stdpe.IMAGE_SCN_MEM_WRITE != 0,
		})
	}
	return sections
}

func TestDLLEqualsDebugPE(t *testing.T) {
	data := sampleDLL(t)
	if signature, err := pe.ReadSignature(extentOf(data)); err != nil || !signature.IsPE() || pe.IsObject(data) {
		t.Fatalf("got %+v, %v", signature, err)
	}
	got, err := readLinked(data)
	if err != nil {
		t.Fatal(err)
	}
	want := testenv.Must(stdpe.NewFile(bytes.NewReader(data)))
	if got.file.Machine != want.Machine || !got.file.DLL || !slices.Equal(got.sections, sectionsOf(want)) {
		t.Errorf("got %+v with the sections %+v", got.file, got.sections)
	}
	if got.header.WordSize != 8 || got.header.ImageBase != want.OptionalHeader.(*stdpe.OptionalHeader64).ImageBase {
		t.Errorf("got %+v", got.header)
	}
	// testdata/build.sh links the second with /delayload, which debug/pe does not see.
	if !slices.Equal(got.imports, []string{"amdhip64_6.dll", "rocblas.dll"}) {
		t.Errorf("got the imports %q", got.imports)
	}
}

// assemble returns a COFF object and its sections.
func assemble(t *testing.T, source string) ([]byte, []pe.Section) {
	t.Helper()
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "a.s"), []byte(source))
	testenv.Run(t, dir, "llvm-mc-22", "-filetype=obj", "-triple=x86_64-pc-windows-msvc", "a.s", "-o", "a.obj")
	data := hiptest.ReadFile(t, filepath.Join(dir, "a.obj"))
	if !pe.IsObject(data) {
		t.Fatal("the object is not recognised")
	}
	sections, err := testenv.Must(pe.OpenObject(extentOf(data))).ReadSections()
	if err != nil {
		t.Fatal(err)
	}
	return data, sections
}

const lastSection = ".section .a_name_of_more_than_eight_bytes\n.ascii \"abc\"\n"

func TestObjectEqualsDebugPE(t *testing.T) {
	data, got := assemble(t, lastSection)
	if want := sectionsOf(testenv.Must(stdpe.NewFile(bytes.NewReader(data)))); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBigObject(t *testing.T) {
	data, sections := assemble(t, ".macro one\n.section .s\\@\n.endm\n.rept 66000\none\n.endr\n"+lastSection)
	last := sections[len(sections)-1]
	if last.Name != ".a_name_of_more_than_eight_bytes" || string(data[last.Offset:][:last.Size]) != "abc" {
		t.Errorf("the last of %d sections is %+v", len(sections), last)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sampleDLL(f))
	f.Add(append([]byte("\x64\x86\x01\x00"+string(make([]byte, 16))+"/4"), make([]byte, 60)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if linked, _ := readLinked(data); slices.Contains(linked.imports, "") {
			t.Errorf("it imports %q", linked.imports)
		}
		if !pe.IsObject(data) {
			return
		}
		if object, err := pe.OpenObject(extentOf(data)); err == nil {
			_, _ = object.ReadSections()
		}
	})
}
