package filescan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/target"
)

// Tensile is what one of Tensile's data files says about the code files that go with it.
type Tensile struct {
	// Stems are the tables that a lazy index points to, without their extension.
	Stems []string
	// Source and Assembly say which kinds of kernel a table lists. The first live in
	// its .hsaco file, the second in its .co file.
	Source, Assembly bool
	// Tuned are the processors for which an index that is not lazy has assembly kernels.
	Tuned []target.Processor
	// Extras are the processors for which hipBLASLt's index of extra operations names a code file.
	Extras []target.Processor
}

const (
	// The largest lazy index seen is 110 kB.
	maxLazyIndex  = 64 << 20
	maxIndexDepth = 200
	// maxTable bounds the work on a compressed table. The largest seen is 117 MB.
	maxTable = 4 << 30
)

type tensileFile uint8

const (
	notTensile tensileFile = iota
	lazyIndex
	wholeIndex
	// Only rocBLAS's tables are read. hipBLASLt's are named otherwise, and list assembly kernels alone.
	rocblasTable
	extrasIndex
)

// ExtrasIndex is the name of hipBLASLt's index of the operations that are not matrix products.
const ExtrasIndex = "hipblasltExtOpLibrary"

func tensileKind(base string) tensileFile {
	if strings.HasPrefix(base, ExtrasIndex+".dat") {
		return extrasIndex
	}
	rest, ok := strings.CutPrefix(base, "TensileLibrary")
	if !ok {
		return notTensile
	}
	switch format := path.Ext(strings.TrimSuffix(rest, ".zlib")); {
	case strings.HasPrefix(rest, "_lazy_gfx") && (format == ".dat" || format == ".yaml"):
		return lazyIndex
	case format != ".dat":
		return notTensile
	case strings.HasPrefix(rest, "_Type_") && !strings.Contains(rest, "fallback"):
		return rocblasTable
	case strings.HasPrefix(rest, ".dat") || strings.HasPrefix(rest, "_gfx"):
		return wholeIndex
	}
	return notTensile
}

// IsTensileData reports whether a file is named like an index or table of Tensile's.
func IsTensileData(base string) bool { return tensileKind(base) != notTensile }

func readTensile(f *File, file sideFile) error {
	base := path.Base(file.name)
	if id, _, _, named := TargetInName(base); file.opts.AllFiles && !file.opts.Kernels || named && !file.wants(id.Processor) {
		return nil
	}
	var r io.Reader = file
	if strings.HasSuffix(base, ".zlib") {
		inflated, err := zlib.NewReader(file)
		if err != nil {
			return fmt.Errorf("not zlib data: %w", err)
		}
		r = io.LimitReader(inflated, maxTable)
	}
	f.Tensile = &Tensile{}
	switch tensileKind(base) {
	case lazyIndex:
		return f.Tensile.readLazyIndex(r, strings.Contains(base, ".yaml"))
	case wholeIndex:
		return f.Tensile.readWholeIndex(r)
	case extrasIndex:
		return f.Tensile.readExtrasIndex(r)
	}
	return f.Tensile.readTable(r)
}

func (t *Tensile) readLazyIndex(r io.Reader, yaml bool) error {
	data, err := io.ReadAll(io.LimitReader(r, maxLazyIndex+1))
	switch index := msgpack.NewReader(data); {
	case err != nil:
	case len(data) == 0:
		return errEmpty
	case len(data) > maxLazyIndex:
		err = errors.New("it is far larger than any real one")
	case yaml:
		err = t.collectYAML(data)
	case !index.IsMap():
		err = errors.New("it does not start with a msgpack map")
	default:
		t.collect(index, 0)
		err = index.Err()
	}
	if err != nil {
		return fmt.Errorf("damaged Tensile index: %w", err)
	}
	slices.Sort(t.Stems)
	t.Stems = slices.Compact(t.Stems)
	return nil
}

// collect reads one object, and notes the value of every map in it whose type is Placeholder.
func (t *Tensile) collect(m *msgpack.Reader, depth int) {
	switch {
	case depth > maxIndexDepth:
		m.Fail(errors.New("it nests too deeply"))
	case m.IsList():
		for range m.Times(m.ListSize()) {
			t.collect(m, depth+1)
		}
	case m.IsMap():
		var kind, stem []byte
		for range m.Times(m.MapSize()) {
			var key []byte
			if m.IsText() {
				key = m.Text()
			} else {
				m.Skip()
			}
			switch {
			case string(key) == "type" && m.IsText():
				kind = m.Text()
			case string(key) == "value" && m.IsText():
				stem = m.Text()
			default:
				t.collect(m, depth+1)
			}
		}
		if string(kind) == "Placeholder" && len(stem) > 0 {
			t.Stems = append(t.Stems, string(stem))
		}
	default:
		m.Skip()
	}
}

// collectYAML needs no parser, because only a placeholder's value starts with the files' prefix.
func (t *Tensile) collectYAML(data []byte) error {
	if !bytes.Contains(data, []byte("library")) {
		return errors.New("it has no library")
	}
	for word := range bytes.FieldsFuncSeq(data, func(r rune) bool { return strings.ContainsRune(" \t\r\n,{}[]'\"", r) }) {
		if bytes.HasPrefix(word, []byte("TensileLibrary_")) {
			t.Stems = append(t.Stems, string(word))
		}
	}
	return nil
}

// readTable searches for a key as msgpack spells it. One GPU's tables reach 230 MB, too much to parse.
func (t *Tensile) readTable(r io.Reader) error {
	const isFalse, isTrue = 0xc2, 0xc3
	return search(r, "\xacsourceKernel", 1, func(value []byte) bool {
		t.Assembly = t.Assembly || bytes.Equal(value, []byte{isFalse})
		t.Source = t.Source || bytes.Equal(value, []byte{isTrue})
		return !t.Assembly || !t.Source
	})
}

func (t *Tensile) readWholeIndex(r io.Reader) error {
	return search(r, "\xa9Processor\xa5value", 32, func(value []byte) bool {
		name := string(msgpack.NewReader(value).Text())
		if p, ok := target.Lookup(name); ok && !slices.Contains(t.Tuned, p) {
			t.Tuned = append(t.Tuned, p)
		}
		return true
	})
}

func (t *Tensile) readExtrasIndex(r io.Reader) error {
	return search(r, "extop_", len("gfx1100.co"), func(value []byte) bool {
		if id, before, _, ok := TargetInName(string(value)); ok && before == "" && !slices.Contains(t.Extras, id.Processor) {
			t.Extras = append(t.Extras, id.Processor)
		}
		return true
	})
}

// seeksTensile reports whether a library names the variable that points to Tensile's folder.
// rocBLAS can be built without Tensile, and then it needs no folder.
func seeksTensile(f *File, name string, r io.ReaderAt, size int64) bool {
	names := strings.ToLower(path.Base(name) + " " + f.Host.Soname)
	if !slices.ContainsFunc([]string{"rocblas", "hipblaslt", "hipsparselt"}, func(library string) bool { return strings.Contains(names, library) }) {
		return false
	}
	spans := [][2]int64{{0, size}}
	if n := len(f.Bundles); n > 0 { // the bundles are most of the file
		spans = [][2]int64{{0, f.Bundles[0].Offset}, {f.Bundles[n-1].Offset, size}}
	}
	found := false
	for i := 0; i < len(spans) && !found; i++ {
		err := search(io.NewSectionReader(r, spans[i][0], spans[i][1]-spans[i][0]), "LIBPATH\x00", 0, func([]byte) bool {
			found = true
			return false
		})
		found = found || err != nil
	}
	return found
}
