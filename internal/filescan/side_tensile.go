package filescan

import (
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/tensile"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// IsTensileData reports whether a base name is that of an index or table in a Tensile directory.
func IsTensileData(base string) bool {
	return isExtrasIndex(base) || tensile.KindOf(base) != tensile.Other
}

func isExtrasIndex(base string) bool { return strings.HasPrefix(base, rocm.TensileExtrasIndex+".dat") }

// isUnwantedTensileData reports whether a base name is that of an index or table that is not to be read.
func isUnwantedTensileData(base string, opts Options) bool {
	if !IsTensileData(base) {
		return false
	}
	id, _, _, hasTarget := TargetInName(base)
	return opts.purpose() == forCodeListing || hasTarget && !opts.wants(id.Processor)
}

func readTensile(f *File, file sideFile) error {
	base := path.Base(file.name)
	if isUnwantedTensileData(base, file.opts) {
		return nil
	}
	r, err := tensile.Decompress(base, file.contents)
	if err != nil {
		return err
	}
	if err := checkTensileEnds(file); err != nil {
		return err
	}
	t := &Tensile{}
	switch tensile.KindOf(base) {
	case tensile.LazyIndex:
		t.Stems, err = tensile.ReadLazyIndex(r)
	case tensile.LazyIndexYAML:
		t.Stems, err = tensile.ReadLazyIndexYAML(r)
	case tensile.WholeIndex:
		t.Tuned, err = tensile.ReadWholeIndex(r)
	case tensile.Table:
		t.Source, t.Assembly, err = tensile.ReadTable(r)
	default:
		t.Extras, err = readExtrasIndex(r)
	}
	f.Tensile = t
	return err
}

// checkTensileEnds looks for zeros at the ends of a data file, where they can be fewer than a sector.
// A file starts with a map or with zlib's header, and ends with a name, a checksum or a few numbers.
func checkTensileEnds(file sideFile) error {
	const manyNumbers = 16
	contents := saferead.File(file.contents, file.contents.Size())
	if head, _ := contents.Head(1); hasPrefix(head, "\x00") || contents.EndsZeroed(manyNumbers) {
		return saferead.ErrZeroed
	}
	return nil
}

// readExtrasIndex returns the processors in the names of the code files that the index mentions.
func readExtrasIndex(r io.Reader) ([]target.Processor, error) {
	var processors []target.Processor
	err := saferead.Search(r, rocm.TensileExtrasPrefix, len("gfx1100.co"), func(rest []byte) bool {
		id, before, _, ok := TargetInName(string(rest))
		if ok && before == "" {
			processors = appendProcessor(processors, id.Processor)
		}
		return true
	})
	return processors, err
}

// usesTensile reports whether a library has the name of the environment variable that points to its
// Tensile directory. The library's own name is not enough, as it may have been built without Tensile.
func usesTensile(f *File, name string, r io.ReaderAt, size int64) bool {
	if f.Host == nil || !rocm.NamesTensileLibrary(strings.ToLower(path.Base(name)+" "+f.Host.Soname)) {
		return false
	}
	if len(f.Bundles) == 0 {
		return mayHavePathVariable(r, 0, size)
	}
	// The bundles are most of the file, and are not searched.
	first, last := f.Bundles[0].Offset, f.Bundles[len(f.Bundles)-1].Offset
	const constants = 2 << 20 // linkers put them just before the bundles, and after much more code
	return (first > constants && mayHavePathVariable(r, first-constants, first)) ||
		mayHavePathVariable(r, 0, first) || mayHavePathVariable(r, last, size)
}

// mayHavePathVariable searches a range of a file for a name that ends like X_TENSILE_LIBPATH.
// A range that cannot be read may have one.
func mayHavePathVariable(r io.ReaderAt, start, end int64) bool {
	found := false
	err := saferead.Search(io.NewSectionReader(r, start, end-start), "LIBPATH\x00", 0, func([]byte) bool {
		found = true
		return false
	})
	return found || err != nil
}
