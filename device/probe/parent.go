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
	"slices"
	"strings"
	"time"

	"github.com/gfxkit/gfxkit/device"
)

const (
	// grace is how long a killed child is waited for. One that is stuck in the kernel never ends.
	grace = time.Second
	// maxReply is far above the reply for the most devices that a driver may list.
	maxReply = 16 << 20
)

// askChild asks a driver in a new process.
func askChild(ctx context.Context, backend device.Backend, opts Options) reply {
	failure := func(format string, args ...any) reply {
		return reply{Status: device.StatusError, Detail: fmt.Sprintf(format, args...)}
	}
	var output lastOutput
	child, pipe, err := startChild(backend, opts, &output)
	if err != nil {
		return failure("cannot start a process to ask the %s driver: %v", backend, err)
	}
	replied, exited := make(chan reply, 1), make(chan error, 1)
	go func() {
		var r reply
		err := json.NewDecoder(io.LimitReader(pipe, maxReply)).Decode(&r)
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
		return failure("the %s driver %s", backend, describeEnd(err, output.lines()))
	case r = <-replied:
	case <-time.After(opts.Timeout):
		r = failure("the %s driver gave no answer in %v", backend, opts.Timeout)
	case <-ctx.Done():
		r = failure("%v", ctx.Err())
	}
	_ = child.Process.Kill() // also after a reply, since a driver can hang as it is unloaded
	select {
	case <-exited:
	case <-time.After(grace):
	}
	return r
}

// startChild returns the child and the pipe that it replies on.
func startChild(backend device.Backend, opts Options, output io.Writer) (*exec.Cmd, *os.File, error) {
	self, err := selfCommand()
	if err != nil {
		return nil, nil, err
	}
	reading, writing, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = writing.Close() }() // the child has its own copy
	child := exec.Command(self[0], append(self[1:], childFlag, string(backend), opts.Timeout.String())...)
	child.Env = append(hardwareEnviron(opts.Environ), "GOTRACEBACK=none")
	child.Stdin, child.Stdout, child.Stderr = writing, output, output
	child.WaitDelay = grace / 4 // a driver's own helper process may keep the streams open
	if err := child.Start(); err != nil {
		_ = reading.Close() // nothing was written
		return nil, nil, err
	}
	return child, reading, nil
}

// selfCommand returns the command line that starts this program again.
func selfCommand() ([]string, error) {
	path, err := os.Executable()
	if name := filepath.Base(path); err != nil || runtime.GOOS != "linux" || !strings.HasPrefix(name, "ld-") && name != "ld.so" {
		return []string{path}, err
	}
	// The program was started as "ld.so [OPTIONS] PROGRAM", to run it on another C library.
	line, err := os.ReadFile("/proc/self/cmdline")
	words := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	return append([]string{path}, words[1:max(1, len(words)-len(os.Args)+1)]...), err
}

// maskVariables hide devices or compute units, as do those of [device.RuntimeEnv].
var maskVariables = []string{"GPU_DEVICE_ORDINAL", "HSA_CU_MASK", "ROC_GLOBAL_CU_MASK"}

// hardwareEnviron leaves out the variables under which a driver would not describe the hardware as it is.
func hardwareEnviron(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(pair string) bool {
		pair = strings.ToUpper(pair) // Windows ignores the case of names
		name, _, _ := strings.Cut(pair, "=")
		return len(device.RuntimeEnv([]string{pair})) > 0 || slices.Contains(maskVariables, name)
	})
}

// describeEnd says how a child ended without a reply, from its status and its last lines of output.
func describeEnd(waitErr error, lines []string) string {
	// On Unix, Go reports a fault in C code with a line such as "SIGSEGV: segmentation violation".
	signal := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "SIG") && strings.Contains(line, ": ") })
	how := "ended its process"
	switch {
	case signal >= 0:
		how, lines = fmt.Sprintf("crashed (%.60s)", lines[signal]), lines[:signal]
	case waitErr == nil:
	case strings.HasPrefix(waitErr.Error(), "exit status 0xc"): // a Windows exception
		how = fmt.Sprintf("crashed (%v)", waitErr)
	default:
		how += fmt.Sprintf(" (%v)", waitErr)
	}
	if len(lines) == 0 {
		return how
	}
	return fmt.Sprintf("%s after printing %.200q", how, lines[len(lines)-1])
}

// lastOutput keeps the end of what a child prints. It may be read once the child has been waited for.
type lastOutput struct {
	tail []byte
}

func (o *lastOutput) Write(p []byte) (int, error) {
	const keep = 16 << 10
	o.tail = append(o.tail, p...)
	o.tail = slices.Delete(o.tail, 0, max(0, len(o.tail)-keep))
	return len(p), nil
}

func (o *lastOutput) lines() []string {
	return strings.FieldsFunc(string(o.tail), func(r rune) bool { return r == '\n' || r == '\r' })
}
