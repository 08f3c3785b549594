package kerneldir

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// packChoices reads [rocm.LayoutPacks]. It goes by the names of the subdirectories,
// which hold a processor ("amd-gfx942") or a family ("amd-gfx11xx").
func packChoices(files *listing, facts *rocm.KernelDir) []inventory.Choice {
	var choices []inventory.Choice
	for _, subdir := range files.subdirs {
		pack, ok := strings.CutPrefix(subdir, rocm.PackDirPrefix)
		// Slimming leaves any file that is not the library's.
		counts := func(name string) bool { return !files.hasMarker || facts.OwnFiles.Match(path.Base(name)) }
		if !ok || !slices.ContainsFunc(files.withPrefix(subdir+"/"), counts) {
			continue
		}
		pack = strings.TrimPrefix(pack, "gfx")
		built := builtMembers(files, subdir)

		choice := files.newChoice(subdir)
		choice.Family = strings.Contains(pack, rocm.PackWildcard) && len(built) == 0
		for _, p := range packMembers(pack) {
			if len(built) == 0 || slices.Contains(built, p) {
				choice.Targets = append(choice.Targets, target.ID{Processor: p})
			}
		}
		if len(choice.Targets) > 0 {
			choices = append(choices, choice)
		}
	}
	return choices
}

// packMembers returns the processors that a pack can be for, given what follows "gfx" in its name.
func packMembers(pack string) []target.Processor {
	pattern := "gfx" + strings.ReplaceAll(pack, rocm.PackWildcard, "?")
	isMember := func(p target.Processor) bool { return rocm.Match(pattern, string(p)) }
	return sliceutil.Filter(target.Processors(), isMember)
}

// builtMembers returns the processors that a family's pack has images for, or none if it does not tell.
// It reads several archives, because a build can leave a member out of one variant of a kernel.
func builtMembers(files *listing, subdir string) []target.Processor {
	const sampleCount = 8
	archives := sliceutil.Filter(files.withPrefix(subdir+"/"), filescan.IsFamilySample)
	step := max(1, len(archives)/sampleCount)
	var members []target.Processor
	for i := 0; i < len(archives); i += step {
		files.read(archives[i])
		members = append(members, files.contents[archives[i]].FamilyMembers...)
	}
	return members
}
