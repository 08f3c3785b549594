package rewrite_test

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// slimPE keeps some processors. It returns the new file, which has passed Verify, or nil.
func slimPE(t *testing.T, old []byte, keep ...target.Processor) ([]byte, *rewrite.Result) {
	t.Helper()
	store := &splice.Store{}
	defer store.Close() //nolint:errcheck // the result has been read
	result, err := rewrite.File(t.Context(), "a.dll", bytes.NewReader(old), int64(len(old)), rewrite.Options{
		Keep: func(*inventory.Bundle) []target.Processor { return keep }, For: keep, Store: store,
	})
	if err != nil {
		t.Fatal(err)
	}
	if result.Contents == nil {
		return nil, result
	}
	data := testenv.Must(io.ReadAll(result.Contents.Reader(bytes.NewReader(old))))
	if err := result.Verify(t.Context(), bytes.NewReader(old), bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	return data, result
}

// peEditor changes a 64-bit PE file. The offsets in it are those of Microsoft's specification.
type peEditor struct {
	*pe.File
	data []byte
}

func editPE(data []byte) *peEditor {
	return &peEditor{File: testenv.Must(pe.NewFile(bytes.NewReader(data))), data: slices.Clone(data)}
}

func (e *peEditor) get(at uint32) uint32 { return binary.LittleEndian.Uint32(e.data[at:]) }

func (e *peEditor) put(at uint32, values ...uint32) {
	testenv.Must(binary.Encode(e.data[at:], binary.LittleEndian, values))
}

func (e *peEditor) header() uint32                { return e.get(0x3c) + 4 }
func (e *peEditor) optional() uint32              { return e.header() + 20 }
func (e *peEditor) directory(index uint32) uint32 { return e.optional() + 112 + 8*index }

func (e *peEditor) row(section string) uint32 {
	return e.optional() + uint32(e.SizeOfOptionalHeader) + 40*uint32(slices.Index(e.Sections, e.Section(section)))
}

// offset returns the offset in the file of a relative address.
func (e *peEditor) offset(address uint32) uint32 {
	s := e.Sections[slices.IndexFunc(e.Sections, func(s *pe.Section) bool {
		return address-s.VirtualAddress < s.VirtualSize
	})]
	return s.Offset + address - s.VirtualAddress
}

func (e *peEditor) table(index uint32) uint32 { return e.offset(e.get(e.directory(index))) }
func (e *peEditor) bundles() *pe.Section      { return e.Section(".hip_fat") }
func (e *peEditor) wrappers() uint32          { return e.Section(".hipFatB").Offset }

// pointAtBundles writes the address of the bundles' section, for the default base of a DLL.
func (e *peEditor) pointAtBundles(at uint32) { e.put(at, 0x80000000+e.bundles().VirtualAddress, 1) }

func (e *peEditor) append(text string) (offset uint32) {
	e.data = append(e.data, text...)
	return uint32(len(e.data) - len(text))
}

func (e *peEditor) sign() {
	const certificate = "\x10\x00\x00\x00\x00\x02\x02\x00a signer"
	e.put(e.directory(pe.IMAGE_DIRECTORY_ENTRY_SECURITY), e.append(certificate), uint32(len(certificate)))
}

// linkedDLL was made by lld-link. It has one bundle, exports, base relocations and a debug directory.
func linkedDLL(t testing.TB) []byte {
	return hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.dll"))
}

// builtDLL has a plain bundle, a compressed one and another plain one, and no base relocations.
func builtDLL() []byte {
	bundle := hiptest.BundleFor("gfx90a", "gfx1030", "gfx1100")
	return hiptest.DLL{
		Bundles: [][]byte{bundle, hiptest.Compress(bundle, 3), bundle}, Strings: []string{"sixteen or more bytes"},
	}.Bytes()
}

func TestPELayoutsThatAreSkipped(t *testing.T) {
	const (
		exports, signature   = pe.IMAGE_DIRECTORY_ENTRY_EXPORT, pe.IMAGE_DIRECTORY_ENTRY_SECURITY
		relocations, debug   = pe.IMAGE_DIRECTORY_ENTRY_BASERELOC, pe.IMAGE_DIRECTORY_ENTRY_DEBUG
		resources, clrHeader = pe.IMAGE_DIRECTORY_ENTRY_RESOURCE, pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR
	)
	linked, built := linkedDLL(t), builtDLL()
	for _, c := range []struct {
		file []byte
		want string
		edit func(e *peEditor)
	}{
		{linked, "only if it is signed", func(e *peEditor) { e.data[e.optional()+70] |= 0x80 }},
		{linked, ".NET assembly", func(e *peEditor) { e.put(e.directory(clrHeader), 0x2000, 72) }},
		{linked, "not aligned to pages", func(e *peEditor) { e.put(e.optional()+32, 512) }},
		{linked, "not aligned as its header says", func(e *peEditor) { e.put(e.optional()+36, 0) }},
		{linked, "not aligned as its header says", func(e *peEditor) { e.put(e.optional()+36, 4096) }},
		{linked, "code or writable data", func(e *peEditor) { e.data[e.row(".hip_fat")+39] |= 0x20 }},
		{linked, "code or writable data", func(e *peEditor) { e.data[e.row(".hip_fat")+39] |= 0x80 }},
		{linked, "no section of offload bundles", func(e *peEditor) { copy(e.data[e.row(".hip_fat"):], ".other") }},
		{linked, "no section of fat binary wrappers", func(e *peEditor) { copy(e.data[e.row(".hipFatB"):], ".other") }},
		{linked, "more than one section", func(e *peEditor) {
			copy(e.data[e.row(".CRT"):][:40], e.data[e.row(".hip_fat"):])
		}},
		{linked, "section .CRT overlaps another in memory", func(e *peEditor) { e.put(e.row(".pdata")+8, 0x1001) }},
		{linked, "section .pdata and section .CRT overlap", func(e *peEditor) { e.put(e.row(".pdata")+16, 1024) }},
		{linked, "a table lies among", func(e *peEditor) { e.put(e.row(".text")+28, e.bundles().Offset+8) }},
		{linked, "unknown data follows its offload bundles", func(e *peEditor) {
			e.data[e.bundles().Offset+e.bundles().Size-1] = 1
		}},
		{linked, "unknown data follows section .reloc", func(e *peEditor) { e.append("an installer's payload") }},
		{linked, "unknown data follows section .reloc", func(e *peEditor) { e.append("a payload"); e.sign() }},
		{linked, "unknown data follows the signature", func(e *peEditor) { e.sign(); e.append("a payload") }},
		{linked, "signature is not at the end", func(e *peEditor) { e.put(e.directory(signature), 0x400, 8) }},
		{linked, "the signature ends past", func(e *peEditor) { e.sign(); e.data = e.data[:len(e.data)-1] }},

		{linked, "the entry point refers", func(e *peEditor) { e.put(e.optional()+16, e.bundles().VirtualAddress) }},
		{linked, "a data directory refers", func(e *peEditor) {
			e.put(e.directory(resources), e.bundles().VirtualAddress+8, 16)
		}},
		{linked, "the debug directory refers", func(e *peEditor) {
			e.put(e.table(debug)+20, e.bundles().VirtualAddress)
		}},
		{linked, "ends within a row", func(e *peEditor) { e.put(e.directory(debug)+4, 27) }},
		{linked, "an export refers", func(e *peEditor) {
			e.put(e.offset(e.get(e.table(exports)+28)), e.bundles().VirtualAddress)
		}},
		{linked, "a pointer refers", func(e *peEditor) { e.pointAtBundles(e.Section(".CRT").Offset) }},
		{built, "a pointer refers", func(e *peEditor) { e.pointAtBundles(e.Section(".rdata").Offset + 8) }},
		{linked, "a base relocation refers", func(e *peEditor) {
			e.put(e.table(relocations), e.bundles().VirtualAddress)
		}},
		{linked, "CPU code uses the address", func(e *peEditor) {
			text := e.Section(".text")
			copy(e.data[text.Offset:], "\x48\x8d\x05") // lea distance(%rip), %rax
			e.put(text.Offset+3, e.bundles().VirtualAddress-(text.VirtualAddress+7))
		}},
		{linked, "base relocations of type 1", func(e *peEditor) { e.data[e.table(relocations)+9] = 0x10 }},
		{linked, "impossible size", func(e *peEditor) { e.put(e.table(relocations)+4, 0) }},

		{built, "has no wrapper", func(e *peEditor) { e.pointAtBundles(e.wrappers() + 24 + 8) }},
		{built, "has no wrapper", func(e *peEditor) { e.put(e.row(".hipFatB")+8, 48) }},
		{built, "the start of an offload bundle", func(e *peEditor) { e.data[e.wrappers()+8]++ }},
		{built, "outside section .hip_fat", func(e *peEditor) { e.put(e.wrappers()+8, 0x80001000) }},
	} {
		e := editPE(c.file)
		c.edit(e)
		data, result := slimPE(t, e.data, "gfx1100")
		if data != nil || result.LostSignature || !strings.Contains(result.Skipped, c.want) {
			t.Errorf("got %d bytes and the reason %q, want the reason %q", len(data), result.Skipped, c.want)
		}
	}
}

// expectSameSections compares all but the bundles and their wrappers, as debug/pe reads them.
func expectSameSections(t *testing.T, old, slimmed *pe.File) {
	t.Helper()
	for i, before := range old.Sections {
		after := slimmed.Sections[i]
		if after.VirtualAddress != before.VirtualAddress || after.VirtualSize != before.VirtualSize {
			t.Errorf("%+v became %+v", before.SectionHeader, after.SectionHeader)
		}
		want, _ := before.Data()
		got, _ := after.Data()
		if !strings.HasPrefix(before.Name, ".hip") && !bytes.Equal(got, want) {
			t.Errorf("section %s changed", before.Name)
		}
	}
}

func TestPEIsSlimmedInStepsAsAtOnce(t *testing.T) {
	old := builtDLL()
	two, _ := slimPE(t, old, "gfx1030", "gfx1100")
	one, result := slimPE(t, two, "gfx1100")
	atOnce, _ := slimPE(t, old, "gfx1100")
	if !result.WasSlimmed || len(one) == 0 || len(one) >= len(two) || len(one) != len(atOnce) {
		t.Fatalf("%d, %d and %d bytes, and %d at once: %+v", len(old), len(two), len(one), len(atOnce), result)
	}
	expectSameSections(t, editPE(old).File, editPE(one).File)
	if again, result := slimPE(t, one, "gfx1100"); again != nil || result.Skipped != "" {
		t.Errorf("the same again gives %d bytes: %+v", len(again), result)
	}

	// A slimmed bundle has a page for its table and one for the code object. The compressed one needs one in all.
	e := editPE(one)
	for i, page := range []uint32{0, 2, 3} {
		if got := e.get(e.wrappers() + 24*uint32(i) + 8); got != 0x80000000+e.bundles().VirtualAddress+4096*page {
			t.Errorf("wrapper %d points to %#x", i, got)
		}
	}
}

func TestPEHeadersFollowTheCut(t *testing.T) {
	e := editPE(linkedDLL(t))
	e.put(e.optional()+64, 0x1234) // the checksum
	const debugData, name = "unloaded debug data.", "a_long_symbol_name"
	debugRow := e.table(pe.IMAGE_DIRECTORY_ENTRY_DEBUG)
	e.put(debugRow+16, uint32(len(debugData)), 0, e.append(debugData))
	symbol := "\x00\x00\x00\x00\x04\x00\x00\x00" + "\x10\x00\x00\x00" + "\x01\x00\x00\x00\x02\x00"
	e.put(e.header()+8, e.append(symbol+"\x17\x00\x00\x00"+name+"\x00"), 1)
	unsigned := uint32(len(e.data))
	e.sign()

	data, result := slimPE(t, e.data, "gfx1100")
	if data == nil || !result.LostSignature {
		t.Fatalf("got %+v", result)
	}
	after := editPE(data)
	cut := e.bundles().Size - after.bundles().Size
	if cut < 4096 || cut%512 != 0 || uint32(len(data)) != unsigned-cut {
		t.Errorf("%d bytes became %d, and the section lost %d", unsigned, len(data), cut)
	}
	want := *e.OptionalHeader.(*pe.OptionalHeader64) // it was read before the edits: no checksum and no signature
	want.SizeOfInitializedData -= cut
	if got := *after.OptionalHeader.(*pe.OptionalHeader64); got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if got := data[after.get(debugRow+24):][:len(debugData)]; string(got) != debugData {
		t.Errorf("the debug directory leads to %q", got)
	}
	if len(after.Symbols) != 1 || after.Symbols[0].Name != name || after.Symbols[0].Value != 0x10 {
		t.Errorf("the symbols are %+v", after.Symbols)
	}
}

func TestPESymbolsFollowTheirBundles(t *testing.T) {
	e := editPE(builtDLL())
	lastBundle := func(e *peEditor) uint32 {
		return e.get(e.wrappers()+2*24+8) - 0x80000000 - e.bundles().VirtualAddress
	}
	symbols := []pe.COFFSymbol{
		{Name: [8]byte{'a'}, Value: lastBundle(e), SectionNumber: 3, NumberOfAuxSymbols: 1},
		{Value: lastBundle(e), SectionNumber: 3}, // auxiliary, so it only looks like a symbol
		{Name: [8]byte{'b'}, Value: lastBundle(e), SectionNumber: 2},
	}
	table := func() string {
		return string(testenv.Must(binary.Append(nil, binary.LittleEndian, symbols))) + "\x04\x00\x00\x00"
	}
	e.put(e.header()+8, e.append(table()), uint32(len(symbols)))

	data, result := slimPE(t, e.data, "gfx1100")
	if data == nil {
		t.Fatal(result.Skipped)
	}
	after := editPE(data)
	symbols[0].Value = lastBundle(after)
	if got := string(data[after.PointerToSymbolTable:]); got != table() || lastBundle(after) == lastBundle(e) {
		t.Errorf("got %q, want %q", got, table())
	}
}

func FuzzPE(f *testing.F) {
	signed := editPE(linkedDLL(f))
	signed.sign()
	f.Add(signed.data)
	f.Add(builtDLL())
	f.Fuzz(func(t *testing.T, old []byte) {
		data, _ := slimPE(t, old, "gfx1100")
		if data == nil || !bytes.HasPrefix(old, []byte("MZ")) {
			return
		}
		if len(data) >= len(old) {
			t.Errorf("%d bytes became %d", len(old), len(data))
		}
		if again, _ := slimPE(t, data, "gfx1100"); again != nil {
			t.Error("slimming again changes the file")
		}
	})
}
