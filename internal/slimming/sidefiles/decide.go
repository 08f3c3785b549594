package sidefiles

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/tensile"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The reasons why files stay that no kept GPU is known to need.
const (
	unknownTarget = "gfxkit cannot tell which GPUs it is for"
	partlyLocked  = "other files for the same GPU cannot be deleted"
	markerTaken   = "gfxkit cannot read the .slimmed.json beside it, where it would record the deletion"
	provesLoss    = "it has code that a kept GPU's archive lacks, which shows that the install is broken"
)

// decide settles which groups stay, and puts the files of each in the order of their deletion.
func (f *finder) decide() {
	for _, s := range f.sets {
		f.decideByTarget(s)
	}
	f.keepProofOfLoss()
	f.keepReferenced()
}

// keepProofOfLoss keeps a kpack archive without which a kept GPU's incomplete one would pass for sound.
func (f *finder) keepProofOfLoss() {
	groupOf := func(archive inventory.Choice) *group {
		name, _ := f.NameOf(archive.Path)
		return f.groupOf[name]
	}
	stays := func(archive inventory.Choice) bool { g := groupOf(archive); return g == nil || !g.goes() }
	for _, name := range slices.Sorted(maps.Keys(f.parts)) {
		if side := f.parts[name].Side; side == nil || side.Kind != inventory.Kpack {
			continue
		}
		part := loader.NewPart(f.parts[name])
		for _, archive := range part.Side.Choices {
			if g := groupOf(archive); g == nil || !g.isNeeded || len(archive.Targets) == 0 {
				continue
			}
			proof := part.ProofOfLoss(archive.Missing, archive.Targets[0].Processor)
			if len(proof) > 0 && !slices.ContainsFunc(proof, stays) {
				groupOf(proof[0]).skipped = provesLoss
			}
		}
	}
}

func (f *finder) decideByTarget(s *set) {
	slices.SortFunc(s.groups, func(a, b *group) int { return cmp.Compare(a.name, b.name) })
	var offered []target.Processor
	for _, g := range s.groups {
		offered = sliceutil.AppendUnique(offered, g.processors()...)
	}
	kept := f.Keep(offered)
	isKept := func(p target.Processor) bool { return slices.Contains(kept, p) }
	earlier, hasMarker := f.markers[s.dir]
	for _, g := range s.groups {
		slices.SortFunc(g.files, s.compareForDeletion)
		g.isNeeded = slices.ContainsFunc(g.processors(), isKept)
		if g.isNeeded {
			continue
		}
		isFamily := len(g.targets) > 0 && g.name != string(g.targets[0].Processor)
		locked := len(sliceutil.Filter(g.files, func(e *tree.Entry) bool { return f.Locked(e.Name) }))
		switch {
		case len(g.targets) == 0, slices.ContainsFunc(processorsOf(g.targets), isUnknown),
			isFamily && slices.ContainsFunc(f.For, isUnknown): // it may be a member
			g.skipped = unknownTarget
		case locked > 0 && locked == len(g.files):
			g.isLocked = true
		case locked > 0:
			g.skipped = partlyLocked
		case hasMarker && earlier == nil:
			g.skipped = markerTaken
		}
	}
}

func isUnknown(p target.Processor) bool { return !p.Known() }

func compareNames(a, b *tree.Entry) int { return cmp.Compare(a.Name, b.Name) }

// compareForDeletion puts links first, so that none dangles. The last file shows an interrupted run by its
// size, so it is one whose size another version is unlikely to share: the largest, or Tensile's shared kernels.
func (s *set) compareForDeletion(a, b *tree.Entry) int {
	order := cmp.Compare(a.Size, b.Size)
	if s.isTensile() { // the index goes first, so that the library never reads one whose files are gone
		order = sliceutil.FalseFirst(!isLazyIndex(a), !isLazyIndex(b))
	}
	return cmp.Or(sliceutil.FalseFirst(!isLink(a), !isLink(b)), order, compareNames(b, a))
}

func isLazyIndex(entry *tree.Entry) bool {
	kind := tensile.KindOf(path.Base(entry.Name))
	return kind == tensile.LazyIndex || kind == tensile.LazyIndexYAML
}

// keepReferenced keeps the groups that a link or an index leads to, if that stays itself.
// Users make one GPU stand for another by linking or copying its files.
func (f *finder) keepReferenced() {
	var pending []*tree.Entry
	keep := func(g *group) {
		if g != nil && g.goes() {
			g.isNeeded = true
			pending = append(pending, g.files...)
		}
	}
	pending = sliceutil.Filter(f.below("."), func(e *tree.Entry) bool { return !e.Mode.IsDir() && f.stays(e) })
	for i := 0; i < len(pending); i++ {
		entry := pending[i]
		if isLink(entry) {
			f.follow(entry, func(name string) { keep(f.groupOf[name]) })
		}
		if g := f.groupOf[entry.Name]; g != nil && g.set.isTensile() && isLazyIndex(entry) {
			for _, name := range f.namedByIndex(entry) {
				id, _, _, _ := filescan.TargetInName(name)
				keep(g.set.group(string(id.Processor)))
			}
		}
	}
}

// namedByIndex returns the stems in an index. For a link, which may lead out of the tree, its text stands for them.
func (f *finder) namedByIndex(index *tree.Entry) []string {
	if data := f.scan(index).Tensile; data != nil {
		return data.Stems
	}
	return []string{path.Base(index.Link)}
}

// follow calls visit with every entry that the system passes through to resolve a link.
func (f *finder) follow(link *tree.Entry, visit func(name string)) {
	const maxLinks = 40 // as in Linux
	links := 0
	var walk func(dir string, elements []string)
	walk = func(dir string, elements []string) {
		for i, element := range elements {
			isAbsolute := element == "" && i == 0
			isAboveTop := element == ".." && dir == "."
			if isAbsolute || isAboveTop {
				// It leaves the tree, and may come back under any name that the tree has from outside.
				for start := i + 1; start < len(elements); start++ {
					if f.byName[elements[start]] != nil {
						walk(".", elements[start:])
					}
				}
				return
			}
			entry := f.byName[path.Join(dir, element)]
			switch {
			case element == "" || element == "." || element == "..":
			case entry == nil:
				return
			case isLink(entry):
				visit(entry.Name)
				links++
				if links <= maxLinks {
					walk(dir, append(splitLink(entry), elements[i+1:]...))
				}
				return
			default:
				visit(entry.Name)
			}
			dir = path.Join(dir, element)
		}
	}
	walk(path.Dir(link.Name), splitLink(link))
}

// splitLink returns the elements of a link's text. The first is "" if that is absolute.
func splitLink(link *tree.Entry) []string {
	return strings.Split(filepath.ToSlash(link.Link[len(filepath.VolumeName(link.Link)):]), "/")
}
