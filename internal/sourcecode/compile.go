package sourcecode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// exampleTarget stands in a command when neither the file nor the user names one.
const exampleTarget = "gfx90a"

// Advice returns a message that follows the file's name: that it has to be compiled, and how.
// osPath is "" for a pipe, and gpu is "" if the user named none.
func (f File) Advice(osPath, gpu string) string {
	message := fmt.Sprintf("is %s, which has no registers to count; compile it first", f.Language)
	switch f.Language {
	case Assembly:
		message = fmt.Sprintf("is %s, not a built file; compile it first", f.Language)
	case OpenCL:
		message += ", with ROCm's device library"
	case CUDA:
		message += ", once any calls of CUDA's API are ported to HIP"
	case HostAssembly, HostIR, Bundled:
		return fmt.Sprintf("is %s, not a built file; compile its source to an object first, with -c in place of -S",
			f.Language)
	}
	command := f.command(cmp.Or(f.Target, gpu, exampleTarget))
	if command == nil {
		return message
	}
	input, output := "FILE", "kernel.o"
	if isNamed := osPath != "" && !strings.HasPrefix(osPath, "/dev/"); isNamed {
		input = osPath
		output = strings.TrimSuffix(filepath.Base(osPath), filepath.Ext(osPath)) + ".o"
	}
	command = append(command, "-c", asOperand(input), "-o", asOperand(output))
	return message + ", as in: " + shell.Join(target.OS(runtime.GOOS), command...)
}

// command returns the compiler and its options, or nil. They optimize, as an unoptimized kernel spills everything.
func (f File) command(gpu string) []string {
	clang := []string{"clang", "--target=amdgcn-amd-amdhsa", "-mcpu=" + gpu}
	switch f.Language {
	case HIP, CPlusPlus:
		return []string{"hipcc", "--offload-arch=" + gpu, "-O3", "-x", "hip"}
	case CUDA: // nvcc includes its runtime's header unasked
		return []string{"hipcc", "--offload-arch=" + gpu, "-O3", "-include", "hip/hip_runtime.h", "-x", "hip"}
	case OpenCL:
		return append(clang, "-O3", "-x", "cl")
	case Assembly:
		return append(clang, "-x", "assembler")
	case IR:
		return append(clang, "-O3", "-nogpulib", "-x", "ir")
	}
	return nil
}

// asOperand keeps a compiler from taking a path for an option.
func asOperand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
