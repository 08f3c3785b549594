package loader

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// judgeRefusal returns the finding on a binary that cannot be loaded, which is the same on every GPU.
// It passes if the dynamic linker's environment variables remove the cause.
func (l *partLoader) judgeRefusal(part *Part) Finding {
	refusal, scenario := part.Refusal, l.devices.scenario
	var reason Reason
	var err *rocm.Error
	switch refusal.Kind {
	case inventory.ExecutableStack:
		if refusal.HasTunable && rocm.ForcesExecStack(scenario.Env[rocm.EnvTunables]) {
			return passes()
		}
		reason, err = ExecutableStack, rocm.ExecStackRefused
	case inventory.LibraryNotFound:
		if len(refusal.Absent) == 0 && listsAll(scenario.Env[rocm.EnvLibraryPath], refusal.LibraryDirs) {
			return passes()
		}
		reason, err = NeededLibraryMissing, notFoundError(refusal)
	default:
		reason, err = WrongFrameworkBuild, notFoundError(refusal)
	}
	if refusal.Silent || scenario.OS == target.Windows {
		err = nil
	}
	return fails(CategoryOther, err, Cause{Reason: reason, Refusal: refusal})
}

func listsAll(libraryPath string, dirs []string) bool {
	listed := strings.Split(libraryPath, ":")
	return !slices.ContainsFunc(dirs, func(dir string) bool { return !slices.Contains(listed, dir) })
}

// notFoundError names the first library, as the dynamic linker stops there.
func notFoundError(refusal *inventory.Refusal) *rocm.Error {
	if len(refusal.Libraries) == 0 {
		return nil
	}
	return rocm.LibraryNotFound(refusal.Libraries[0].Name)
}
