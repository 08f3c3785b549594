// Package listing adds up an inventory's GPU code by target and by file.
//
// [New] makes the [Listing] that the inspect command shows. The other functions walk an inventory
// or add up [Code], and serve the other commands too.
package listing

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// Listing is the GPU code that some paths hold.
type Listing struct {
	// Targets adds up the code of all files.
	Targets []Code `json:"targets"`
	// Files is in the order of the paths.
	Files []File `json:"files"`
	// Builds says why software holds no AMD GPU code, where that is known.
	Builds   []inventory.Build   `json:"builds"`
	Problems []inventory.Problem `json:"problems"`
	// Skipped lists the archives that were taken for data, and not opened.
	Skipped []inventory.Skipped `json:"skipped,omitempty"`
}

// File is a part: a binary, or a directory of kernels.
type File struct {
	Path string `json:"path"`
	// Size is what the file, or the directory's files, take on disk.
	Size    int64             `json:"size"`
	Loading inventory.Loading `json:"loading"`
	// Side names the scheme of a part whose code is spread over several files.
	Side    inventory.SideKind `json:"side,omitzero"`
	Bundles int                `json:"bundles"`
	// Unread counts the compressed entries whose own header was not read. CodeObjectVersions leaves them out.
	Unread              int   `json:"unread,omitzero"`
	CodeObjectVersions  []int `json:"code_object_versions"`
	CompressionVersions []int `json:"compression_versions"`
	// Bitcode counts the entries that are LLVM bitcode, and NotForROCm those for Mesa or PAL.
	Bitcode    int    `json:"bitcode,omitzero"`
	NotForROCm int    `json:"not_for_rocm,omitzero"`
	Targets    []Code `json:"targets"`
	// Slimmed is set if gfxkit removed the code of some GPUs.
	Slimmed *inventory.Slimmed `json:"slimmed,omitempty"`
}

// CodeBytes returns the uncompressed size of all the file's GPU code.
func (f *File) CodeBytes() int64 { return Total(f.Targets).Bytes }

// New adds up an inventory.
func New(inv *inventory.Inventory) *Listing {
	l := &Listing{Files: []File{}, Builds: Builds(inv), Problems: Problems(inv)}
	var all []Code
	for _, part := range Parts(inv) {
		if len(part.Bundles) == 0 && part.Side == nil {
			continue // nothing of it could be read, so it is listed only as a problem
		}
		file := newFile(part)
		l.Files = append(l.Files, file)
		all = append(all, file.Targets...)
	}
	l.Targets = Sum(all)
	for i := range inv.Installs {
		isArchive := func(skipped inventory.Skipped) bool { return skipped.Archive }
		l.Skipped = append(l.Skipped, sliceutil.Filter(inv.Installs[i].Skipped, isArchive)...)
	}
	return l
}

func newFile(part *inventory.Part) File {
	file := File{
		Path:                part.Path,
		Size:                part.Size,
		Loading:             part.Loading,
		Bundles:             len(part.Bundles),
		CodeObjectVersions:  []int{},
		CompressionVersions: []int{},
		Targets:             CodeOf(part),
		Slimmed:             part.Slimmed(),
	}
	if part.Side != nil {
		file.Side = part.Side.Kind
	}
	for i := range part.Bundles {
		file.CompressionVersions = addVersion(file.CompressionVersions, part.Bundles[i].CompressionVersion)
	}
	for _, entry := range Entries(part) {
		file.CodeObjectVersions = addVersion(file.CodeObjectVersions, entry.Header.Version)
		switch {
		case entry.Unread:
			file.Unread++
		case entry.Header.Format == codeobject.Bitcode:
			file.Bitcode++
		case entry.Header.Format == codeobject.ELF && !entry.Header.HSA:
			file.NotForROCm++
		}
	}
	return file
}

// addVersion adds to a sorted set. It leaves out 0, which means no version.
func addVersion(versions []int, version int) []int {
	i, found := slices.BinarySearch(versions, version)
	if found || version == 0 {
		return versions
	}
	return slices.Insert(versions, i, version)
}

// Parts returns each part once, although installs may share it, in the order of the paths.
func Parts(inv *inventory.Inventory) []*inventory.Part {
	var parts []*inventory.Part
	for i := range inv.Installs {
		for j := range inv.Installs[i].Parts {
			parts = append(parts, &inv.Installs[i].Parts[j])
		}
	}
	slices.SortStableFunc(parts, func(a, b *inventory.Part) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(parts, func(a, b *inventory.Part) bool { return a.Path == b.Path })
}

// Entries yields each entry of a part, with the offload bundle that holds it.
func Entries(part *inventory.Part) iter.Seq2[*inventory.Bundle, *inventory.Entry] {
	return func(yield func(*inventory.Bundle, *inventory.Entry) bool) {
		for i := range part.Bundles {
			bundle := &part.Bundles[i]
			for j := range bundle.Entries {
				if !yield(bundle, &bundle.Entries[j]) {
					return
				}
			}
		}
	}
}

// Builds returns the reasons, of all installs, why software holds no AMD GPU code. It is never nil.
func Builds(inv *inventory.Inventory) []inventory.Build {
	builds := []inventory.Build{}
	for i := range inv.Installs {
		builds = append(builds, inv.Installs[i].Builds...)
	}
	return builds
}

// Problems returns the inventory's problems, and one for each corrupt part that they do not name. It is never nil.
func Problems(inv *inventory.Inventory) []inventory.Problem {
	problems := append([]inventory.Problem{}, inv.Problems...)
	named := map[string]bool{}
	for _, problem := range problems {
		named[problem.Path] = true
	}
	for _, part := range Parts(inv) {
		if part.Damage != "" && !named[part.Path] {
			problems = append(problems, inventory.Problem{Path: part.Path, Message: part.Damage})
		}
	}
	return problems
}
