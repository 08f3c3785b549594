package rocmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

const libraryPath = "LD_LIBRARY_PATH"

// Environ returns the few variables of the host that a program needs to start. The runtimes and their
// libraries read hundreds of others, any of which could change a test's result.
func Environ() []string {
	kept := []string{"PATH", "HOME", "TMPDIR"}
	host := environ.Without(os.Environ(), func(name string) bool { return !slices.Contains(kept, name) })
	// The disk cache of comgr 7.0 can answer with another bundle's code.
	return append(host, "AMD_COMGR_CACHE=0")
}

// Command returns a command that runs a program with the runtime's libraries, for [Run] or [Under].
// On Debian's runtimes, a bare name is that of a program in the runtime's packages.
func (r Runtime) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	if r.Debian {
		if filepath.Base(program) == program {
			program = filepath.Join(r.Root, "usr", "bin", program)
		}
		// The packages need their own C library, which works only with its own dynamic linker.
		program, args = filepath.Join(r.LibDir(), "ld-linux-x86-64.so.2"), append([]string{program}, args...)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(Environ(), libraryPath+"="+r.LibDir())
	return cmd
}

// Launch returns a command that opens a library, and launches its extern "C" kernel on each GPU.
// It prints "PLACE\tRESULT" for each GPU that HIP shows. The place is right if no GPU has a PCI address.
func (r Runtime) Launch(t testing.TB, library, kernel string) *exec.Cmd {
	t.Helper()
	return r.Command(t, Program(t, "launch"), library, kernel)
}

// Load returns a command that hands each offload bundle of a file to HIP's loader.
// It prints "INDEX\tTARGET\tLOADED\tTRIED\tFIRST-ERROR" for each GPU.
func (r Runtime) Load(t testing.TB, file string) *exec.Cmd {
	t.Helper()
	args := []string{r.HIP(), file}
	for _, offset := range BundleOffsets(t, file) {
		args = append(args, strconv.FormatUint(offset, 10))
	}
	return r.Command(t, Program(t, "load"), args...)
}

// Call returns a command that calls a library's function without arguments, and prints "FUNCTION returned".
func (r Runtime) Call(t testing.TB, library, function string) *exec.Cmd {
	t.Helper()
	return r.Command(t, Program(t, "call"), library, function)
}

// Under returns a command that runs cmd through a launcher of the host, such as "gfxkit simulate --".
// Only cmd gets the runtime's libraries, whose C library the launcher may be unable to use.
func Under(t testing.TB, cmd *exec.Cmd, launcher ...string) *exec.Cmd {
	t.Helper()
	libraries, _ := environ.Lookup(cmd.Env, libraryPath)
	args := slices.Concat(launcher[1:], []string{testenv.Tool(t, "env"), libraryPath + "=" + libraries}, cmd.Args)
	outer := exec.CommandContext(t.Context(), launcher[0], args...)
	outer.Dir = cmd.Dir
	outer.Env = environ.Change(cmd.Env, nil, []string{libraryPath})
	return outer
}

// GPUFlags returns a --gpu flag for each name.
func GPUFlags(gpus ...string) []string {
	var flags []string
	for _, gpu := range gpus {
		flags = append(flags, "--gpu", gpu)
	}
	return flags
}
