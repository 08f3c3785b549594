package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

const (
	// killWait is how long a killed child is waited for. One that is stuck in the kernel never ends.
	killWait = time.Second
	// maxReplySize is far larger than a reply with as many devices as a driver may list.
	maxReplySize = 16 << 20
)

// queryInChild queries a driver in a child process. A crash or a timeout gives a reply with an error status.
func queryInChild(ctx context.Context, backend device.Backend, opts Options) reply {
	failure := func(format string, args ...any) reply {
		return reply{Status: device.StatusError, Detail: fmt.Sprintf(format, args...)}
	}
	var output tailBuffer
	child, pipe, err := startChild(backend, opts, &output)
	if err != nil {
		return failure("cannot start a process to ask the %s driver: %v", backend, err)
	}
	replied := make(chan reply, 1)
	exited := make(chan error, 1)
	go func() {
		var r reply
		err := json.NewDecoder(io.LimitReader(pipe, maxReplySize)).Decode(&r)
		_ = pipe.Close() // it was only read
		if err == nil {
			replied <- r
		}
		exited <- child.Wait()
	}()

	var r reply
	select {
	case err := <-exited:
		if len(replied) > 0 {
			return <-replied
		}
		return failure("the %s driver %s", backend, describeExit(err, output.lines()))
	case r = <-replied:
	case <-time.After(opts.Timeout):
		r = failure("the %s driver did not answer within %v", backend, opts.Timeout)
	case <-ctx.Done():
		r = failure("%v", ctx.Err())
	}
	_ = child.Process.Kill() // also after a reply, since a driver can hang as it is unloaded
	select {
	case <-exited:
	case <-time.After(killWait):
	}
	return r
}

// startChild returns the child and the pipe that it replies on.
func startChild(backend device.Backend, opts Options, output io.Writer) (*exec.Cmd, *os.File, error) {
	self, err := selfCommand()
	if err != nil {
		return nil, nil, err
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = writeEnd.Close() }() // the child has its own copy
	child := exec.Command(self[0], append(self[1:], childFlag, string(backend), opts.Timeout.String())...)
	child.Env = append(hardwareEnviron(opts.Environ), "GOTRACEBACK=none")
	child.Stdin = writeEnd // see runChild
	child.Stdout = output
	child.Stderr = output
	child.WaitDelay = killWait / 4 // a driver's own helper process may keep the streams open
	if err := child.Start(); err != nil {
		_ = readEnd.Close() // nothing was written
		return nil, nil, err
	}
	return child, readEnd, nil
}

// selfCommand returns the command line that starts this program again.
func selfCommand() ([]string, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if !isDynamicLoader(path) {
		return []string{path}, nil
	}
	// The program was started as "ld.so [OPTIONS] PROGRAM [ARGUMENTS]", to run it on another C library.
	// os.Args starts at PROGRAM, and only the kernel has the whole command line.
	cmdline, err := os.ReadFile("/proc/self/cmdline")
	if err != nil {
		return nil, err
	}
	words := strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
	program := max(0, len(words)-len(os.Args))
	return append([]string{path}, words[1:program+1]...), nil
}

func isDynamicLoader(path string) bool {
	if runtime.GOOS != "linux" {
		return false
	}
	name := filepath.Base(path)
	return strings.HasPrefix(name, "ld-") || name == "ld.so"
}

// hardwareEnviron removes the environment variables that would keep a driver from describing the real hardware.
func hardwareEnviron(list []string) []string {
	return environ.Without(list, func(name string) bool {
		name = strings.ToUpper(name) // Windows ignores the case of names
		return rocm.IsRuntimeVariable(name) || rocm.IsMaskVariable(name)
	})
}
