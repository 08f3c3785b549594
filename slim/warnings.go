package slim

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// renameWarnings warns of a copy under a name that installers refuse: they read the project and the tags from it.
func (w *wheelInput) renameWarnings() []string {
	const minFields = 5 // project, version, Python, ABI and platform
	name := filepath.Base(w.job.destination)
	if w.job.destination == "" || len(strings.Split(name, "-")) >= minFields {
		return nil
	}
	const format = "Installers refuse a wheel named %q. To keep its name, give a directory as the output."
	return []string{fmt.Sprintf(format, name)}
}

// pythonWarnings says what a directory's wheels and environment keep that a user may not expect.
func (d *diskInput) pythonWarnings() []string {
	var warnings, wheels []string
	for _, entry := range d.Entries {
		switch {
		case d.IsFile || strings.Contains(entry.Name, "/"):
		case isWheelName(entry.Name) && !entry.Mode.IsDir():
			wheels = append(wheels, d.display(entry.Name))
		case d.isCopied && (entry.Name == rocm.VenvMarker || entry.Name == rocm.CondaMarker):
			warnings = []string{copiedEnvironmentText(d.spelling)}
		}
	}
	if len(wheels) > 0 {
		warnings = append(warnings, unopenedWheelsText(wheels))
	}
	return warnings
}

// diskWarnings says how links and caches would spoil what the user takes to be separate.
func (j *job) diskWarnings(p *plan) []string {
	if j.Output == "" {
		return j.cacheWarnings(p.staged.changes)
	}
	var warnings []string
	back, lost := j.disk.StrayLinks(j.destination)
	if len(back) > 0 {
		const format = "Symbolic links keep their text, so these lead from the copy back into %s: %s. " +
			"Make them relative, or move the copy to that path."
		warnings = append(warnings, fmt.Sprintf(format, j.path, english.List(back, maxListed)))
	}
	if len(lost) > 0 {
		const format = "Symbolic links keep their text, so these no longer lead to their files from the copy: %s."
		warnings = append(warnings, fmt.Sprintf(format, english.List(lost, maxListed)))
	}
	return warnings
}

// cacheWarnings names the installers' caches in which files change, as that in conda's own environment does.
func (j *job) cacheWarnings(changes []tree.Change) []string {
	var warnings []string
	seen := map[string]bool{}
	for _, change := range changes {
		for dir := path.Dir(change.Name); !seen[dir] && !j.disk.IsFile; dir = path.Dir(dir) {
			seen[dir] = true
			lacks := func(name string) bool { return !j.disk.Has(path.Join(dir, name)) }
			for _, cache := range rocm.PackageCaches {
				if !slices.ContainsFunc(cache.Entries, lacks) {
					warnings = append(warnings, cacheText(cache.Installer, j.input.display(dir)))
				}
			}
		}
	}
	return warnings
}

func cacheText(installer, dir string) string {
	return fmt.Sprintf("%s is %s's cache of packages, so what is installed from it afterwards is slimmed too. "+
		"Empty it before you reinstall.", dir, installer)
}

func copiedEnvironmentText(original string) string {
	return fmt.Sprintf("An environment's scripts, such as activate and pip, hold its path, so those in the copy "+
		"still use %s. Run the copy's own python, or move the copy to that path.", original)
}

func unopenedWheelsText(paths []string) string {
	return fmt.Sprintf("A wheel is slimmed only when it is named by itself, so %s %s unchanged.",
		english.List(paths, maxListed), english.Plural(len(paths), "stays", "stay"))
}
