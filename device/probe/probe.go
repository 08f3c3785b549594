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
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// DefaultTimeout allows for a driver that must first wake several GPUs.
const DefaultTimeout = 20 * time.Second

// ErrNoInit is the error of a program that calls [Detect] without having called [Init].
var ErrNoInit = errors.New("probe.Init was not called; call it first thing in main, or in TestMain")

// Options configures [Detect]. The zero value queries every backend.
type Options struct {
	// Backends are those to query, in any order; none means all of [Backends].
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

// Backends returns every backend. If several list a device, the first in this order describes it.
func Backends() []device.Backend {
	all := []device.Backend{device.KFD}
	for _, d := range drivers {
		all = append(all, d.backend)
	}
	return all
}

// Detect queries the backends in parallel, and returns this machine with each device once.
//
// The devices are the real hardware: the drivers run without the environment variables that
// override or hide GPUs, which are put in the machine's Env instead. A driver that is missing
// or fails is reported in the machine's Backends. An error means an unknown backend,
// [ErrNoInit], or that ctx is done.
//
// In a process that runs under "gfxkit simulate", KFD and HIP list the simulated GPUs, and the others are absent.
func Detect(ctx context.Context, opts Options) (device.Machine, error) {
	if !initialized.Load() {
		return device.Machine{}, ErrNoInit
	}
	backends, err := selectBackends(opts.Backends)
	if err != nil {
		return device.Machine{}, err
	}
	if opts.Environ == nil {
		opts.Environ = os.Environ()
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	isSimulated := simdir.Current() != ""
	if isSimulated {
		opts = simulatedOptions(opts)
	}

	results := make([]backendResult, len(backends))
	var group sync.WaitGroup
	for i, backend := range backends {
		group.Go(func() { results[i] = query(ctx, backend, opts) })
	}
	group.Wait()
	if err := ctx.Err(); err != nil {
		return device.Machine{}, err
	}
	m := device.Machine{OS: currentOS(), Env: device.RuntimeEnv(opts.Environ), Devices: merge(results)}
	for _, result := range results {
		m.Backends = append(m.Backends, result.status)
		m.Notes = append(m.Notes, result.notes...)
	}
	if isSimulated && len(m.Devices) > 0 {
		m.Notes = sliceutil.AppendUnique(m.Notes, simdir.Note)
	}
	return m, nil
}

// selectBackends returns the requested backends in the order of [Backends], or all if none is requested.
func selectBackends(requested []device.Backend) ([]device.Backend, error) {
	all := Backends()
	if len(requested) == 0 {
		return all, nil
	}
	for _, b := range requested {
		if !slices.Contains(all, b) {
			return nil, fmt.Errorf("%q is not a backend; the backends are %s", b, all)
		}
	}
	return slices.DeleteFunc(all, func(b device.Backend) bool { return !slices.Contains(requested, b) }), nil
}

func currentOS() target.OS {
	if runtime.GOOS == "darwin" {
		return target.MacOS
	}
	return target.OS(runtime.GOOS)
}

// wslDevice is the device file through which WSL reaches the GPUs of its Windows host.
var wslDevice = "/dev/dxg"

// ROCmBackend returns the one backend that lists the GPUs which ROCm can use here:
// HIP on Windows and WSL, and elsewhere KFD, which needs no child process.
func ROCmBackend() device.Backend {
	if simdir.Current() != "" {
		return device.KFD
	}
	if runtime.GOOS == "windows" {
		return device.HIP
	}
	if exists(wslDevice) && !exists(rocm.KFDDevice) {
		return device.HIP
	}
	return device.KFD
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// backendResult is the result of querying one backend.
type backendResult struct {
	status       device.BackendStatus
	observations []observation
	notes        []string
}

func query(ctx context.Context, backend device.Backend, opts Options) backendResult {
	if backend == device.KFD {
		return kfdResult(device.Local(opts.Environ))
	}
	r := queryDriver(ctx, backend, opts)
	result := backendResult{status: device.BackendStatus{Name: backend, Status: r.Status, Detail: r.Detail}}
	for _, d := range r.Devices {
		result.observations = append(result.observations, newObservation(backend, d))
	}
	return result
}

func queryDriver(ctx context.Context, backend device.Backend, opts Options) reply {
	if !driver.CanLoad {
		return reply{
			Status: device.StatusAbsent,
			Detail: "this build cannot load drivers: it is static, or for an unsupported system",
		}
	}
	if refusal, refused := refusalInSimulation(backend); refused {
		return refusal
	}
	return queryInChild(ctx, backend, opts)
}

func kfdResult(local device.Machine) backendResult {
	result := backendResult{status: local.Backends[0], notes: local.Notes}
	for _, d := range local.Devices {
		o := observation{Device: d, address: pci.ParseAddress(d.PCIAddress)}
		result.observations = append(result.observations, o)
	}
	return result
}
