package slim

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// maxListed is how many paths a warning names.
const maxListed = 3

func archiveError(path string) error {
	return fmt.Errorf("%s: of archives, packages and images, only a wheel can be slimmed; "+
		"unpack it and slim the directory, or slim an image in the step of its build that installs the software", path)
}

func ownedText(owner inventory.Package) string {
	if owner.Name == "" {
		return fmt.Sprintf("it belongs to a package of %s", owner.Manager)
	}
	return fmt.Sprintf("it belongs to %s's package %s", owner.Manager, owner.Name)
}

func deletedText(gpu string) string { return "it is only for " + gpu }

func rewrittenText(result *rewrite.Result) string {
	var removed []target.Processor
	for id := range result.Removed {
		removed = sliceutil.AppendUnique(removed, id.Processor)
	}
	slices.SortFunc(removed, target.Processor.Compare)
	return "it holds code for " + english.List(removed, 0)
}

func noCodeText(gpu target.Processor, inv *inventory.Inventory) string {
	var built []target.Processor
	for _, install := range inv.Installs {
		for i := range install.Parts {
			for _, id := range install.Parts[i].Targets() {
				built = sliceutil.AppendUnique(built, id.Processor)
			}
		}
	}
	slices.SortFunc(built, target.Processor.Compare)
	text := fmt.Sprintf("it has no code that %s loads, so no GPU code would be left", gpu)
	if len(built) > 0 {
		text += "; it has code for " + english.List(built, 0)
	}
	return text
}

func alreadyFailsText(gpu *compat.GPU) string {
	return fmt.Sprintf("The software fails on %s as it is, and slimming does not change that: %s.",
		gpu.Target.Processor, gpu.Cause)
}

func withoutCodeText(gpus []target.Processor) string {
	return fmt.Sprintf("No code is kept for %s: the software was not built for %s, "+
		"and no override is recommended there.",
		english.List(gpus, 0), english.Plural(len(gpus), "it", "them"))
}

func signatureText(paths []string) string {
	return fmt.Sprintf("A signature cannot survive slimming, so it is removed from %s. Sign %s again if you need one.",
		english.List(paths, maxListed), english.Plural(len(paths), "the file", "the files"))
}

func wheelSignatureText(path string) string {
	return fmt.Sprintf("A signature cannot survive slimming, so %s is removed. Sign the wheel again if you need one.",
		path)
}

func staleRecordText(record, software string) string {
	return fmt.Sprintf("%s lists files that change, and is not updated because it is outside %s. "+
		"To update it, slim %s.", record, software, filepath.Dir(filepath.Dir(record)))
}

func hardLinksText(files int) string {
	return fmt.Sprintf("%s %s hard links elsewhere, such as in the cache of uv or conda. "+
		"Those keep the old contents, and the disk space is freed only when they are gone too.",
		english.Count(files, "file"), english.Plural(files, "has", "have"))
}

// outsideText names the one directory that holds all the paths, unless that is the root.
func outsideText(paths []string) string {
	const text = "The software also loads GPU code from elsewhere, which is left as it is: %s."
	dir := filepath.Dir(paths[0])
	isOutside := func(path string) bool { return !strings.HasPrefix(path, dir+string(filepath.Separator)) }
	for dir != filepath.Dir(dir) && slices.ContainsFunc(paths, isOutside) {
		dir = filepath.Dir(dir)
	}
	if len(paths) == 1 || dir == filepath.Dir(dir) {
		return fmt.Sprintf(text, english.List(paths, maxListed))
	}
	var names []string
	for _, path := range paths {
		names = append(names, path[len(dir)+1:])
	}
	return fmt.Sprintf(text, english.List(names, maxListed)+" in "+dir)
}
