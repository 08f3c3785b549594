// Package probe asks the GPU drivers that are installed which devices they have: HIP,
// CUDA, OpenCL, Vulkan, OpenGL and Metal, beside the kernel's KFD.
//
// It loads their libraries at run time and needs no cgo. Each is asked in a child
// process, which is the program itself, so a driver that crashes or hangs spoils only
// its own answer. For that, a program calls [Init] at the top of main.
//
// Importing this package makes a Linux program dynamically linked. With the build tag
// "static" the program stays static, and every backend but KFD is absent.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe/internal/driver"
)

// DefaultTimeout leaves room for a driver that must first wake several GPUs.
const DefaultTimeout = 20 * time.Second

// ErrNoInit is the error of a program that asks for devices without having called [Init].
var ErrNoInit = errors.New("probe.Init was not called; call it first thing in main, or in TestMain")

// Options say what to ask, and how. The zero value asks every backend.
type Options struct {
	// Backends are those to ask, in any order; none means all of [Backends].
	Backends []device.Backend
	// Environ is the drivers' environment, and the source of the machine's Env. Nil means this process's.
	Environ []string
	// Timeout is how long a driver may take; zero means [DefaultTimeout].
	Timeout time.Duration
}

// drivers is in order of trust: the first to list a device describes it.
var drivers = []struct {
	backend device.Backend
	list    func() (driver.Listing, error)
}{
	{device.HIP, driver.HIP},
	{device.CUDA, driver.CUDA},
	{device.Metal, driver.Metal},
	{device.OpenCL, driver.OpenCL},
	{device.Vulkan, driver.Vulkan},
	{device.OpenGL, driver.OpenGL},
}

// Backends returns every backend. Of those that see a device, the first here describes it.
func Backends() []device.Backend {
	all := []device.Backend{device.KFD}
	for _, d := range drivers {
		all = append(all, d.backend)
	}
	return all
}

// Detect asks the backends, side by side, and returns this machine with each device once.
//
// The devices are the hardware as it is: the drivers run without the variables that
// relabel or hide GPUs, which are in the machine's Env instead. A driver that is missing
// or fails is reported in the machine's Backends. An error means an unknown backend,
// [ErrNoInit], or the end of ctx.
func Detect(ctx context.Context, opts Options) (device.Machine, error) {
	if !initialized.Load() {
		return device.Machine{}, ErrNoInit
	}
	backends := Backends()
	for _, b := range opts.Backends {
		if !slices.Contains(backends, b) {
			return device.Machine{}, fmt.Errorf("%q is not a backend; the backends are %s", b, backends)
		}
	}
	if len(opts.Backends) > 0 {
		backends = slices.DeleteFunc(backends, func(b device.Backend) bool { return !slices.Contains(opts.Backends, b) })
	}
	if opts.Environ == nil {
		opts.Environ = os.Environ()
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)

	answers := make([]answer, len(backends))
	var group sync.WaitGroup
	for i, backend := range backends {
		group.Go(func() { answers[i] = ask(ctx, backend, opts) })
	}
	group.Wait()
	if err := ctx.Err(); err != nil {
		return device.Machine{}, err
	}
	m := device.Machine{OS: thisOS(), Env: device.RuntimeEnv(opts.Environ), Devices: merge(answers)}
	for _, a := range answers {
		m.Backends, m.Notes = append(m.Backends, a.status), append(m.Notes, a.notes...)
	}
	return m, nil
}

// wslDevice is how WSL reaches the GPUs of its Windows host.
var wslDevice = "/dev/dxg"

// ROCmBackend returns the one backend that lists the GPUs which ROCm can use here:
// HIP on Windows and WSL, and elsewhere KFD, which needs no child process.
func ROCmBackend() device.Backend {
	exists := func(name string) bool { _, err := os.Stat(name); return err == nil }
	if runtime.GOOS == "windows" || exists(wslDevice) && !exists("/dev/kfd") {
		return device.HIP
	}
	return device.KFD
}

// answer is what came of asking one backend.
type answer struct {
	status    device.BackendStatus
	sightings []sighting
	notes     []string
}

func ask(ctx context.Context, backend device.Backend, opts Options) answer {
	if backend == device.KFD {
		return kfdAnswer(device.Local(opts.Environ))
	}
	r := reply{Status: device.StatusAbsent, Detail: "this build cannot load drivers: it is static, or for an unsupported system"}
	if driver.Linked {
		r = askChild(ctx, backend, opts)
	}
	a := answer{status: device.BackendStatus{Name: backend, Status: r.Status, Detail: r.Detail}}
	for _, d := range r.Devices {
		a.sightings = append(a.sightings, describe(backend, d))
	}
	return a
}

func kfdAnswer(local device.Machine) answer {
	a := answer{status: local.Backends[0], notes: local.Notes}
	for _, d := range local.Devices {
		a.sightings = append(a.sightings, sighting{Device: d, address: driver.ParseAddress(d.PCIAddress)})
	}
	return a
}
