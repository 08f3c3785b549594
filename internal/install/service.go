package install

import (
	"maps"
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/environ"
	"github.com/gfxkit/gfxkit/internal/format/systemd"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// unitDirs are where systemd looks for a unit, the one that wins first.
var unitDirs = [...]string{"/etc/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}

// serviceEnv returns the variables that bear on a verdict among those of the application's systemd service.
// It returns nil if there are none, or if the service starts another installation.
func (a application) serviceEnv() map[string]string {
	service := readService(a.root, a.Service+rocm.ServiceExt)
	if service.Program == "" {
		return nil
	}
	program := a.root.Find(a.root.Abs(service.Program), vfs.Regular)
	// The home directory is two levels below the program's directory, or below the one above that.
	prefix := path.Dir(path.Dir(a.home))
	if program == "" || (path.Dir(program) != prefix && path.Dir(path.Dir(program)) != prefix) {
		return nil
	}
	env := environ.MapFunc(service.Environ, rocm.IsRuntimeVariable)
	if len(env) == 0 {
		return nil
	}
	return env
}

// readService reads a unit, and then its drop-in files in the order of their names.
func readService(root *sysroot.Root, unit string) systemd.Service {
	var unitFile string
	dropIns := map[string]string{}
	for _, dir := range slices.Backward(unitDirs[:]) {
		if name := path.Join(root.Abs(dir), unit); root.Exists(name) {
			unitFile = name
		}
		for _, name := range root.Glob(root.Abs(dir), unit+".d/*.conf") {
			dropIns[path.Base(name)] = name
		}
	}
	var service systemd.Service
	if unitFile == "" {
		return service
	}
	service.Read(root.Content(unitFile).Text)
	for _, base := range slices.Sorted(maps.Keys(dropIns)) {
		service.Read(root.Content(dropIns[base]).Text)
	}
	return service
}
