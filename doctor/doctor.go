package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Options configures an examination. The zero value examines this machine, as this process sees it.
type Options struct {
	// Machine, if set, replaces [device.Local]. If its Env is empty, it gets the variables of Environ.
	// On Windows and WSL, pass what package probe finds, with SameHost.
	Machine *device.Machine
	// SameHost says that Machine is this one, so that the driver and the device files are checked too.
	SameHost bool
	// Environ holds the user's environment variables, in the form of [os.Environ]. Nil means this process's.
	Environ []string
	// Env and Unset are variables to assume set and not set. Unlike Environ, they apply to services too.
	Env   device.Env
	Unset []string
	// Root, if set, is a directory that stands for "/", such as an unpacked image. Software and
	// settings are looked for below it.
	Root string
}

// Examine checks a machine and the GPU software that is installed here.
// What cannot be read is in the report. The error is that of ctx, or of a Root that is no directory.
func Examine(ctx context.Context, opts Options) (*Report, error) {
	e, err := newExam(opts)
	if err != nil {
		return nil, err
	}
	return e.run(ctx)
}

// exam is the state of one examination.
type exam struct {
	opts     Options
	sameHost bool
	// simulated is set if the machine is that of a simulation. The host's driver and device files then say nothing.
	simulated bool
	// env has all the user's variables, after the changes of the options.
	env map[string]string
	// system and files both read below the root: the first its settings, the second through its links.
	system linuxsys.System
	files  *sysroot.Root
	// user is who this process runs as, and open tries a device file as that user.
	user linuxsys.User
	open func(name string) error

	// machine is as it is, and repaired as it would be with the faults found so far fixed.
	machine, repaired device.Machine
	// overrides are those that are valid and change a GPU's processor.
	overrides []variable
	// spoilSpareIGPUs has the indexes of the findings about overrides that suit every GPU but a spare iGPU.
	spoilSpareIGPUs []int
	report          Report
}

func newExam(opts Options) (*exam, error) {
	root := cmp.Or(opts.Root, "/")
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: not a directory", root)
	}
	if opts.Environ == nil {
		opts.Environ = os.Environ()
	}
	groups, _ := os.Getgroups() // Windows has none
	e := &exam{
		opts:     opts,
		sameHost: opts.SameHost || opts.Machine == nil && opts.Root == "",
		env:      opts.changed(environ.Map(opts.Environ)),
		system:   linuxsys.System{Root: os.DirFS(root)},
		files:    sysroot.New(vfs.NewDisk(filescan.Options{})),
		user:     linuxsys.User{ID: os.Geteuid(), Groups: append([]int{os.Getegid()}, groups...)},
		open:     func(name string) error { return linuxsys.TryOpen(filepath.Join(opts.Root, name)) },
		report:   Report{Findings: []Finding{}, Software: []Software{}},
	}
	e.simulated = e.sameHost && simdir.Current() != ""
	if name, err := vfs.DiskName(opts.Root); err == nil && opts.Root != "" {
		e.files.Dir = vfs.RealDiskName(name)
	}

	if opts.Machine != nil {
		e.machine = *opts.Machine
	} else {
		e.machine = device.Local(opts.Environ)
	}
	if len(e.machine.Env) == 0 {
		e.machine.Env = device.RuntimeEnv(opts.Environ)
	}
	e.machine.Env = runtimeVariables(opts.changed(e.machine.Env))
	e.repaired = withAccess(e.machine, device.Usable, device.Denied)
	if e.noGPU() != nil {
		e.repaired = withAccess(e.repaired, device.Usable, device.NotPassed)
	}
	return e, nil
}

// changed returns a copy of env after the changes of the options.
func (o Options) changed(env device.Env) device.Env {
	env = env.With(o.Env)
	maps.DeleteFunc(env, func(name, _ string) bool { return slices.Contains(o.Unset, name) })
	return env
}

// runtimeVariables removes from env the variables that the runtime does not read.
func runtimeVariables(env device.Env) device.Env {
	maps.DeleteFunc(env, func(name, _ string) bool { return !rocm.IsRuntimeVariable(name) })
	return env
}

func (e *exam) run(ctx context.Context) (*Report, error) {
	e.report.Machine = e.machine
	if e.isLocalLinux() {
		e.report.System = System{
			Distribution: e.system.Distribution(),
			Kernel:       e.system.Kernel(),
			Container:    e.system.IsContainer(),
			WSL:          e.system.IsWSL() && !e.simulated,
		}
	}
	e.checkMachine()
	e.checkRuntimeVariables()
	e.checkOtherVariables()
	e.checkInstalls()
	if err := e.checkSoftware(ctx); err != nil {
		return nil, err
	}
	e.dropExplained()
	e.report.conclude()
	return &e.report, nil
}

func (e *exam) add(finding Finding) { e.report.Findings = append(e.report.Findings, finding) }

// noGPU says why the machine has no AMD GPU that a program can reach. It is nil if there is one.
func (e *exam) noGPU() *device.NoGPUError {
	err, _ := errors.AsType[*device.NoGPUError](e.machine.RequireGPU())
	return err
}
