package install

import (
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// SettingsPlace says where an application that is installed in the usual way takes its environment variables from.
// It is "" if a shell's reach it.
func SettingsPlace(library *rocm.Library, system target.OS) string {
	if library.Application.Service == "" {
		return ""
	}
	text, _ := settingsMessage(application{Application: library.Application, name: library.Name}, system, false)
	return text
}
