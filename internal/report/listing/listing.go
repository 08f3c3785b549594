// Package listing adds up an inventory's GPU code by target and by file.
package listing

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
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
}

// Code is how much code there is for one target.
type Code struct {
	Target      target.ID `json:"target"`
	CodeObjects int       `json:"code_objects"`
	// Bytes is the uncompressed size.
	Bytes int64 `json:"bytes"`
	// Incomplete is set if some of a library's bundles, or of the files that its index
	// names, are not there for this target. Such a library fails on that GPU.
	Incomplete bool `json:"incomplete,omitzero"`
}

// File is a part: a binary, or a folder of kernels.
type File struct {
	Path string `json:"path"`
	// Size is what the file, or the folder's files, take on disk.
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
}

// New adds up an inventory.
func New(inv *inventory.Inventory) *Listing {
	l := &Listing{Files: []File{}, Builds: []inventory.Build{}, Problems: Problems(inv)}
	var all []Code
	for _, part := range Parts(inv) {
		// A file of which nothing could be read is a problem, and no more.
		if len(part.Bundles) > 0 || part.Side != nil {
			file := describe(part)
			l.Files, all = append(l.Files, file), append(all, file.Targets...)
		}
	}
	l.Targets = Sum(all)
	for i := range inv.Installs {
		l.Builds = append(l.Builds, inv.Installs[i].Builds...)
	}
	return l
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

// Problems returns the inventory's problems, and the damage of any part that they leave out.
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

func describe(part *inventory.Part) File {
	file := File{
		Path: part.Path, Size: part.Size, Loading: part.Loading, Bundles: len(part.Bundles),
		CodeObjectVersions: []int{}, CompressionVersions: []int{}, Targets: CodeOf(part),
	}
	if part.Side != nil {
		file.Side = part.Side.Kind
	}
	note := func(versions *[]int, version int) {
		if i, found := slices.BinarySearch(*versions, version); version != 0 && !found {
			*versions = slices.Insert(*versions, i, version)
		}
	}
	for _, bundle := range part.Bundles {
		note(&file.CompressionVersions, bundle.CompressionVersion)
		for i := range bundle.Entries {
			header := &bundle.Entries[i].Header
			note(&file.CodeObjectVersions, header.Version)
			switch {
			case bundle.Entries[i].Unread:
				file.Unread++
			case header.Format == codeobject.Bitcode:
				file.Bitcode++
			case header.Format == codeobject.ELF && !header.HSA:
				file.NotForROCm++
			}
		}
	}
	return file
}

// CodeOf adds up a part's code, in the order of the targets. A target that only
// the name of a file stands for has no code objects.
func CodeOf(part *inventory.Part) []Code {
	var sum totals
	for _, bundle := range part.Bundles {
		for i := range bundle.Entries {
			sum.add(Code{Target: bundle.Entries[i].Target, CodeObjects: 1, Bytes: bundle.Entries[i].Size})
		}
	}
	// The names of side files need not spell a target as the code in them does.
	for _, id := range part.Targets() {
		if !slices.ContainsFunc(sum.code, func(c Code) bool { return c.Target.Processor == id.Processor }) {
			sum.add(Code{Target: id})
		}
	}
	code := sum.sorted()
	for i := range code {
		code[i].Incomplete = incomplete(part, code[i].Target)
	}
	return code
}

func incomplete(part *inventory.Part, id target.ID) bool {
	if part.Side != nil {
		// Code that no index or name leads to is never loaded.
		named := part.Targets()
		if len(named) > 0 && !slices.ContainsFunc(named, func(gpu target.ID) bool { return Overlap(id, gpu) }) {
			return true
		}
		return slices.ContainsFunc(part.Side.Choices, func(c inventory.Choice) bool {
			return len(c.Missing) > 0 && slices.ContainsFunc(c.Targets, func(gpu target.ID) bool { return Overlap(id, gpu) })
		})
	}
	return part.Loading == inventory.Linked && slices.ContainsFunc(part.Bundles, func(b inventory.Bundle) bool {
		for i := range b.Entries {
			// SPIR-V serves any GPU, and one member's code does not complete a generic target.
			have := b.Entries[i].Target
			if have.Processor == target.SPIRV || Overlap(have, id) && have.Processor.Generic() != id.Processor {
				return false
			}
		}
		return true
	})
}

// Overlap reports whether some GPU runs the code of both targets.
func Overlap(a, b target.ID) bool {
	agree := func(x, y target.Setting) bool { return x == y || x == target.Any || y == target.Any }
	p, q := a.Processor, b.Processor
	return (p == q || q.IsGeneric() && p.Generic() == q || p.IsGeneric() && q.Generic() == p) && agree(a.SRAMECC, b.SRAMECC) && agree(a.XNACK, b.XNACK)
}

// Sum merges the code of equal targets, and puts the targets in order.
func Sum(all []Code) []Code {
	var sum totals
	for _, code := range all {
		sum.add(code)
	}
	return sum.sorted()
}

type totals struct {
	code  []Code
	index map[target.ID]int
}

func (t *totals) add(code Code) {
	i, ok := t.index[code.Target]
	if !ok {
		if t.index == nil {
			t.index = map[target.ID]int{}
		}
		t.index[code.Target], t.code = len(t.code), append(t.code, code)
		return
	}
	t.code[i].CodeObjects += code.CodeObjects
	t.code[i].Bytes += code.Bytes
	t.code[i].Incomplete = t.code[i].Incomplete || code.Incomplete
}

func (t *totals) sorted() []Code {
	code := append([]Code{}, t.code...)
	slices.SortFunc(code, func(a, b Code) int { return a.Target.Compare(b.Target) })
	return code
}

// Total returns the number and size of all the code objects.
func Total(all []Code) (codeObjects int, bytes int64) {
	for _, code := range all {
		codeObjects, bytes = codeObjects+code.CodeObjects, bytes+code.Bytes
	}
	return codeObjects, bytes
}
