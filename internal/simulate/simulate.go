package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate/driver"
	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Supported reports whether this system can simulate GPUs.
const Supported = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

// ErrUnsupported is the error of every simulation on another system.
var ErrUnsupported = errors.New("simulating GPUs is not supported on " + runtime.GOOS + "/" + runtime.GOARCH +
	": it needs Linux on x86-64")

// Simulation is a machine on which programs can be started. It must be closed.
type Simulation struct {
	// Environ is the whole environment of a program on the machine.
	Environ []string

	machine hardware.Machine
	dir     *directory
	guard   guard
}

// Result is what the programs of a simulation did.
type Result struct {
	Machine hardware.Machine
	driver.Activity
	// Notes name the children that could not be simulated. [Run] adds those of Admit and Close.
	Notes []string
}

// Run runs cmd on a machine, as cmd.Run does. The machine's variables take precedence over those that cmd inherits,
// but not over cmd.Env. The result is nil if the program was not started.
func Run(m device.Machine, cmd *exec.Cmd) (result *Result, err error) {
	if changesUser(cmd) {
		return nil, fmt.Errorf("cannot simulate %s as another user, who could not load the simulated driver", cmd.Path)
	}
	variables := cmd.Environ()
	added := MachineEnv(m, cmd.Env)
	s, err := New(m, environ.Change(variables, added, nil))
	if err != nil {
		return nil, err
	}
	defer func() {
		notes, closeErr := s.Close()
		if result != nil {
			result.Notes = append(result.Notes, notes...)
		}
		err = cmp.Or(err, closeErr)
	}()
	notes, err := s.Admit(cmd.Path, cmd.Dir)
	if err != nil {
		return nil, err
	}
	wait, err := s.Start(cmd)
	if err != nil {
		return nil, err
	}
	waitErr := wait()
	if result, err = s.Result(); err != nil {
		return nil, errors.Join(waitErr, err)
	}
	result.Notes = append(notes, result.Notes...)
	return result, waitErr
}

// MachineEnv returns the variables that a machine has recorded and that a list does not set.
// They are only those that the runtime reads, since a machine may come from a stranger.
func MachineEnv(m device.Machine, list []string) device.Env {
	env := device.RuntimeEnv(environ.Change(nil, m.Env, nil))
	maps.DeleteFunc(env, func(name, _ string) bool {
		_, isSet := environ.Lookup(list, name)
		return isSet
	})
	return env
}

// New sets up a machine, for programs that would otherwise have the given variables. It does not apply m.Env.
func New(m device.Machine, variables []string) (*Simulation, error) {
	if !Supported {
		return nil, ErrUnsupported
	}
	machine, err := hardware.New(m)
	if err != nil {
		return nil, err
	}
	s := &Simulation{machine: machine, guard: findGuard()}
	s.dir, err = makeDirectory(func(path string) (err error) {
		if err := machine.Write(path); err != nil {
			return err
		}
		s.Environ, err = driver.Install(path, machine, variables)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Admit returns an error if the program at a path must not be started, and otherwise what its user should know
// about it and the machine. dir is the program's working directory, or "" for this process's.
func (s *Simulation) Admit(path, dir string) (notes []string, err error) {
	notes = slices.Clone(s.machine.Notes)
	p := inspect(path, dir)
	switch {
	case p.privilege != "" && p.gainsPrivilege:
		return nil, fmt.Errorf("cannot simulate %s: %s is %s, so the dynamic linker would ignore LD_PRELOAD; "+
			"run a copy made with cp", path, p.displayName(), p.privilege)
	case p.obstacle != "" && s.guard.isMissing():
		return nil, fmt.Errorf("cannot simulate %s: %s is %s, and %s",
			path, p.displayName(), p.obstacle, s.guard.risk())
	case p.obstacle == static && driver.Escape{Path: inDir(dir, path), Reason: driver.Static}.IsHarmless():
	case p.obstacle != "":
		notes = append(notes, fmt.Sprintf("cannot simulate %s: %s is %s; "+
			"only the programs that it starts can see the simulated GPUs", path, p.displayName(), p.obstacle))
	case p.privilege != "":
		notes = append(notes, fmt.Sprintf("%s: %s is %s, which has no effect here, so it can be simulated",
			path, p.displayName(), p.privilege))
	}
	if s.guard.isMissing() {
		notes = append(notes, "if a program bypasses the C library, "+s.guard.risk())
	}
	return notes, nil
}

// Start starts cmd with s.Environ, and returns what to call in place of cmd.Wait. The program is killed
// if this process is. An error of cmd.Start is returned as it is, and no other is a *fs.PathError.
func (s *Simulation) Start(cmd *exec.Cmd) (wait func() error, err error) {
	cmd.Env = s.Environ
	dieWithParent(cmd)
	started, ended := make(chan error), make(chan error, 1)
	go func() {
		// Confinement belongs to a thread, and cannot be undone: this one stays locked, and so ends with the
		// goroutine. It must last as long as the program, to which its end is the death of the parent.
		runtime.LockOSThread()
		if err := s.guard.confineThread(); err != nil {
			started <- errors.New("cannot keep the program from this machine's real GPUs: " + err.Error())
			return
		}
		err := cmd.Start()
		started <- err
		if err == nil {
			ended <- cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return func() error { return <-ended }, nil
}

// Result returns what has happened so far.
func (s *Simulation) Result() (*Result, error) {
	activity, err := driver.ReadActivity(s.dir.path)
	if err != nil {
		return nil, fmt.Errorf("the counts of kernels are lost: %w", err)
	}
	return &Result{Machine: s.machine, Activity: activity, Notes: escapeNotes(activity.Escaped)}, nil
}

func escapeNotes(escapes []driver.Escape) (notes []string) {
	const maxListed = 5
	for _, reason := range []struct {
		driver.EscapeReason
		text string
	}{
		{driver.Static, string(static)},
		{driver.Foreign, string(foreign)},
		{driver.Privileged, "setuid, setgid or " + string(capabilities)},
	} {
		var paths []string
		for _, escape := range escapes {
			if escape.Reason == reason.EscapeReason {
				paths = append(paths, escape.Path)
			}
		}
		if len(paths) > 0 {
			notes = append(notes, fmt.Sprintf("could not simulate %s, which %s %s",
				english.List(paths, maxListed), english.Plural(len(paths), "is", "are"), reason.text))
		}
	}
	return notes
}

// Close removes the simulation's files. If processes are still running, it returns a note at once,
// and the files are removed after the last of them.
func (s *Simulation) Close() (notes []string, err error) {
	survivors, err := s.dir.close()
	if survivors > 0 {
		notes = []string{fmt.Sprintf("the program left %s %s running, whose later kernels are not counted",
			english.Number(survivors), english.Plural(survivors, "process", "processes"))}
	}
	return notes, err
}
