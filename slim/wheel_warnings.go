package slim

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// renameWarnings warns of a copy under a name that installers refuse: they read the project and the tags from it.
func (w *wheelInput) renameWarnings() []string {
	const minFields = 5 // project, version, Python, ABI and platform
	name := filepath.Base(w.job.destination)
	if w.job.destination == "" || (isWheelName(name) && len(strings.Split(name, "-")) >= minFields) {
		return nil
	}
	const format = "Installers refuse a wheel named %q. To keep its name, end the output with a slash."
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

func copiedEnvironmentText(original string) string {
	return fmt.Sprintf("An environment's scripts, such as activate and pip, hold its path, so those in the copy "+
		"still use %s. Run the copy's own python, or move the copy to that path.", original)
}

func unopenedWheelsText(paths []string) string {
	return fmt.Sprintf("A wheel is slimmed only when it is named by itself, so %s %s unchanged.",
		english.List(paths, maxListed), english.Plural(len(paths), "stays", "stay"))
}
