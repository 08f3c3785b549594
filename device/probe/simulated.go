package probe

import (
	"os"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// simulatedOptions returns opts with the variables that keep a child process in this process's simulation,
// whatever environment the caller gave.
func simulatedOptions(opts Options) Options {
	const preload = "LD_PRELOAD"
	kept := map[string]string{simdir.Variable: simdir.Current(), preload: os.Getenv(preload)}
	opts.Environ = environ.Change(opts.Environ, kept, nil)
	return opts
}

// refusalInSimulation returns the reply of a backend that must not be loaded, because this process is in a
// simulation and the backend would list the real GPUs. It returns false for any other.
func refusalInSimulation(backend device.Backend) (reply, bool) {
	switch {
	case simdir.Current() == "":
		return reply{}, false
	case backend != device.HIP:
		return reply{Status: device.StatusAbsent, Detail: "a simulation has only the backends kfd and hip"}, true
	}
	if kfd := device.Host().Backends[0]; kfd.Status != device.StatusOK {
		return reply{Status: kfd.Status, Detail: kfd.Detail}, true
	}
	if !simdir.LibraryIsLoaded() {
		detail := simdir.Variable + " is set, but LD_PRELOAD does not load the simulated driver"
		return reply{Status: device.StatusError, Detail: detail}, true
	}
	return reply{}, false
}
