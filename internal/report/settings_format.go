package report

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// SettingsFormat is a syntax for environment variables.
type SettingsFormat string

const (
	// ShellProfile is commands for a POSIX shell or, on Windows, for cmd.
	ShellProfile SettingsFormat = "env"
	// SystemdDropIn is a file for a service's drop-in directory.
	SystemdDropIn SettingsFormat = "systemd"
	// DockerRun is options of docker run, quoted for a POSIX shell.
	DockerRun SettingsFormat = "docker"
)

// write returns lines that set and remove variables, or "" if there are none.
func (f SettingsFormat) write(set device.Env, unset []string, system target.OS) string {
	if len(set)+len(unset) == 0 {
		return ""
	}
	assignments := environ.Change(nil, set, nil)
	var lines []string
	switch f {
	case ShellProfile:
		lines = shellCommands(compat.Fix{Env: set, Unset: unset}, system)
	case SystemdDropIn:
		lines = []string{"[Service]"}
		for _, name := range unset {
			lines = append(lines, "UnsetEnvironment="+name)
		}
		for _, assignment := range assignments {
			lines = append(lines, "Environment="+shell.QuoteForSystemd(assignment))
		}
	case DockerRun:
		var words []string
		for _, value := range slices.Concat(unset, assignments) {
			words = append(words, "-e", value)
		}
		lines = []string{shell.Join(target.Linux, words...)}
	}
	return strings.Join(lines, "\n") + "\n"
}
