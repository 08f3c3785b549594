package splitbinary

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/kpack"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/slimmed"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// searchPath is where the runtime looks for one binary's archives.
type searchPath struct {
	// patterns are names, in order, that can hold [rocm.ArchPlaceholder].
	patterns []string
	// variable is the environment variable that replaced the binary's own patterns, if one did.
	variable string
	// disabled is set if that variable turns kpack off.
	disabled bool
}

func (r *Reader) searchPathOf(binary *scope.File, ref kpack.Ref) searchPath {
	root := binary.Scope.Root
	disable, _ := r.env.Lookup(root, rocm.EnvKpackDisable)
	if disable != "" && disable[0] != '0' && !r.opts.ListAll {
		return searchPath{variable: rocm.EnvKpackDisable, disabled: true}
	}
	if patterns := r.env.Paths(root, rocm.EnvKpackPath); len(patterns) > 0 {
		return searchPath{patterns: patterns, variable: rocm.EnvKpackPath}
	}

	patterns := r.env.Paths(root, rocm.EnvKpackPathPrefix)
	for _, pattern := range ref.SearchPaths {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
		if stem, ok := strings.CutSuffix(pattern, rocm.KpackManifestExt); ok {
			pattern = stem + "_" + rocm.ArchPlaceholder + rocm.KpackExt
		}
		if path.IsAbs(pattern) {
			patterns = append(patterns, scanfs.Names(root, pattern)...)
			continue
		}
		for _, dir := range slices.Compact([]string{path.Dir(binary.RealName), path.Dir(binary.Name)}) {
			patterns = append(patterns, strings.TrimSuffix(dir, "/")+"/"+pattern)
		}
	}
	return searchPath{patterns: patterns}
}

// archive is a kpack archive that a split binary would open.
type archive struct {
	realName string
	// target is zero unless the archive's name gives one.
	target target.ID
}

// findArchives returns the files that match the patterns, each once.
func findArchives(from *sysroot.Root, patterns []string) []archive {
	var archives []archive
	for _, pattern := range patterns {
		root := from.For(pattern)
		for _, match := range expand(root, pattern) {
			realName := root.Find(match.name, vfs.Regular)
			isListed := slices.ContainsFunc(archives, func(a archive) bool { return a.realName == realName })
			if realName != "" && !isListed {
				archives = append(archives, archive{realName: realName, target: match.target})
			}
		}
	}
	return archives
}

// slimmedSets returns what slimming recorded of the archives that the patterns name.
func slimmedSets(root *sysroot.Root, patterns []string) []slimmed.Set {
	var sets []slimmed.Set
	for _, pattern := range patterns {
		// The marker lies beside the file or directory that is named for a GPU.
		at := strings.Index(pattern, rocm.ArchPlaceholder)
		if at < 0 {
			at = len(pattern)
		}
		dir, _ := path.Split(pattern[:at])
		element, _, _ := strings.Cut(pattern[len(dir):], "/")
		for _, set := range slimmed.In(root, strings.TrimSuffix(dir, "/")) {
			before, after, _ := strings.Cut(set.Pattern, "*")
			middle, hasPrefix := strings.CutPrefix(element, before)
			isTarget := strings.HasPrefix(middle, rocm.ArchPlaceholder) || strings.HasPrefix(middle, "gfx")
			if set.Kind == inventory.Kpack && hasPrefix && isTarget && strings.HasSuffix(middle, after) {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

// expansion is a pattern with a target in place of the placeholder. The file need not exist.
type expansion struct {
	name   string
	target target.ID
}

// expand returns one name for each entry of a directory that fits the placeholder in a pattern.
// A pattern without one gives itself.
func expand(root *sysroot.Root, pattern string) []expansion {
	before, after, hasPlaceholder := strings.Cut(pattern, rocm.ArchPlaceholder)
	if !hasPlaceholder {
		return []expansion{{name: pattern}}
	}
	dir, prefix := path.Split(before)
	suffix, _, _ := strings.Cut(after, "/")

	var expansions []expansion
	for _, entry := range root.List(strings.TrimSuffix(dir, "/")) {
		arch, hasPrefix := strings.CutPrefix(entry.Name, prefix)
		arch, hasSuffix := strings.CutSuffix(arch, suffix)
		if !hasPrefix || !hasSuffix || !strings.HasPrefix(arch, "gfx") {
			continue
		}
		id, err := target.ParseID(arch)
		if err != nil { // a family, such as gfx110X
			id = target.ID{}
		}
		name := strings.ReplaceAll(pattern, rocm.ArchPlaceholder, arch)
		expansions = append(expansions, expansion{name: name, target: id})
	}
	return expansions
}
