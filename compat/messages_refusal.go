package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// refusalCause words the reasons why a binary cannot be loaded, and returns "" for the others.
func refusalCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.WrongFrameworkBuild, loader.ExecutableStack, loader.NeededLibraryMissing:
		return refusalText(cmp.Or(c.Refusal, &inventory.Refusal{}))
	}
	return ""
}

// refusalText says why a binary cannot be loaded. The text follows the binary's name.
func refusalText(r *inventory.Refusal) string {
	switch r.Kind {
	case inventory.WrongFrameworkBuild:
		return fmt.Sprintf("is from the CUDA build of %s, and needs %s, which the ROCm build of %s does not have",
			r.Package.Name, libraryNames(r), r.Framework)
	case inventory.ExecutableStack:
		return fmt.Sprintf("%s, which glibc %s refuses for a library that is opened at run time", stackText(r), r.Glibc)
	}
	return notFoundText(r)
}

// refusalSummary words the finding on a GPU where only refused binaries fail, and returns "" for any other.
func refusalSummary(c *loader.Cause) string {
	r := c.Refusal
	if c.Reason != loader.PartsFail || r == nil {
		return ""
	}
	switch r.Kind {
	case inventory.WrongFrameworkBuild:
		return fmt.Sprintf("%s is built for NVIDIA GPUs (CUDA), and cannot be used with the ROCm build of %s",
			r.Package.Name, r.Framework)
	case inventory.ExecutableStack:
		return fmt.Sprintf("%s cannot be loaded: glibc %s refuses an executable stack", partsText(c), r.Glibc)
	}
	return fmt.Sprintf("%s cannot be loaded: %s %s not found",
		partsText(c), libraryNames(r), english.Plural(len(r.Libraries), "is", "are"))
}

func libraryNames(r *inventory.Refusal) string {
	const listed = 3
	names := make([]string, len(r.Libraries))
	for i, library := range r.Libraries {
		names[i] = library.Name
	}
	return english.List(names, listed)
}

// notFoundText lists what a binary lacks, and where it lies. The text follows the binary's name.
func notFoundText(r *inventory.Refusal) string {
	names := make([]string, len(r.Libraries))
	for i, library := range r.Libraries {
		var remarks []string
		if library.NeededBy != r.Path {
			remarks = append(remarks, "through "+pathutil.BaseName(library.NeededBy))
		}
		if library.Found != "" && slices.Contains(r.Absent, library.Name) {
			remarks = append(remarks, library.Found+" is another major version")
		}
		names[i] = library.Name
		if len(remarks) > 0 {
			names[i] += " (" + strings.Join(remarks, "; ") + ")"
		}
	}
	where := "in its system"
	if r.Local {
		where = "on this machine"
	}
	return fmt.Sprintf("needs %s, which the dynamic linker does not find %s", english.List(names, 0), where)
}

// stackText says which files ask for an executable stack. The text follows the binary's name.
func stackText(r *inventory.Refusal) string {
	var names []string
	for _, file := range r.StackFiles {
		names = append(names, pathutil.BaseName(file))
	}
	if len(names) == 1 && rocm.LibraryKey(names[0]) == rocm.LibraryKey(pathutil.BaseName(r.Path)) {
		return "asks for an executable stack"
	}
	return "needs an executable stack for " + english.List(names, 0)
}

// replacePackagesText words the step that replaces Python packages with their ROCm builds.
func replacePackagesText(system target.OS, packages []inventory.Package, framework string) string {
	var names []string
	for _, pkg := range packages {
		names = sliceutil.AppendUnique(names, pkg.Name)
	}
	like := packages[0]
	like.Manager = cmp.Or(like.Manager, inventory.Pip)
	uninstall := ""
	if words := rocm.UninstallCommand(like, names...); len(words) > 0 {
		uninstall = " (" + shell.Join(system, words...) + ")"
	}
	format := english.Plural(len(names),
		"uninstall %s%s, then install the ROCm build of it that goes with this %s",
		"uninstall %s%s, then install the ROCm builds of them that go with this %s")
	return fmt.Sprintf(format, english.List(names, 0), uninstall, framework)
}

// refusalStepText words a step that lets a binary be loaded.
func refusalStepText(s *step) string {
	switch s.Kind {
	case FixClearExecStack:
		return "clear the request for an executable stack" + commandsText(s)
	case FixAllowExecStack:
		return "have glibc give the program an executable stack"
	}
	return "add " + english.List(s.refusal.dirs, 0) + " to the library path"
}

func patchelfCommand(files []string) string {
	words := []string{"patchelf", "--clear-execstack"}
	for _, file := range files {
		if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") { // it would be taken for options
			file = "./" + file
		}
		words = append(words, file)
	}
	return shell.Join(target.Linux, words...)
}

// refusalStepRisks returns what can go wrong with such a step.
func refusalStepRisks(s *step) []string {
	switch s.Kind {
	case FixClearExecStack:
		return []string{"It needs patchelf 0.18 or later, and a reinstall undoes it. " +
			"A library that does run code on the stack would crash, which is rare."}
	case FixAllowExecStack:
		return []string{"An executable stack makes a bug in the program easier to exploit."}
	case FixLibraryPath:
		if s.refusal.unread {
			return []string{"The libraries there were not judged: check again with the variable set."}
		}
	case FixReplaceBuild:
		if s.refusal.unread {
			return []string{"Not every package has a ROCm build, and one may lack this GPU: check again."}
		}
	}
	return nil
}

// refusalNoteText words a note of the kind noteRefusal.
func refusalNoteText(n *note) string {
	r := cmp.Or(n.refusal.first, &inventory.Refusal{})
	name := pathutil.BaseName(r.Path)
	others := ""
	if n.refusal.count > 1 {
		others = fmt.Sprintf(" The same goes for %s.", english.Count(n.refusal.count-1, "other file"))
	}
	if n.refusal.isSure {
		return fmt.Sprintf("%s will not load on any GPU: it %s.%s", name, refusalText(r), others)
	}
	if r.Kind == inventory.LibraryNotFound {
		remedy := "a script or a mount supplies " + english.Plural(len(r.Libraries), "it", "them")
		if len(r.LibraryDirs) > 0 && len(r.Absent) == 0 {
			remedy = "what starts it adds " + english.List(r.LibraryDirs, 0) + " to " + rocm.EnvLibraryPath
		}
		return fmt.Sprintf("%s %s. It loads only if %s.%s", name, notFoundText(r), remedy, others)
	}
	glibc := fmt.Sprintf("glibc %s and later refuse", rocm.FirstGlibcToRefuseExecStack())
	if !n.refusal.glibc.IsZero() {
		glibc = fmt.Sprintf("glibc %s refuses", n.refusal.glibc)
	}
	return fmt.Sprintf("%s %s, which %s for a library that is opened at run time, as by Python.%s "+
		`"patchelf --clear-execstack" cures that.`, name, stackText(r), glibc, others)
}
