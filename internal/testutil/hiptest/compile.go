// Package hiptest makes binaries with GPU code for tests: real ones with clang, and
// minimal ones in pure Go, so that most tests need nothing but Go.
package hiptest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// Prelude declares what HIP source needs in place of ROCm's headers.
const Prelude = `#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);
`

// Build describes one run of clang. Its methods skip the test if clang is missing.
type Build struct {
	// Clang is the major version; 0 means 22.
	Clang int
	// Targets are the values of --offload-arch.
	Targets []string
	// Source follows [Prelude]. The default is one extern "C" kernel, "add".
	Source string
	// Flags go to the compiler, and Environ into its environment.
	Flags, Environ []string
}

// Tool returns the versioned name of one of LLVM's programs, such as "ld.lld-22".
func (b Build) Tool(name string) string {
	if b.Clang == 0 {
		b.Clang = 22
	}
	return name + "-" + strconv.Itoa(b.Clang)
}

// Object compiles the source to a host object in a new directory, and returns its path.
func (b Build) Object(t testing.TB) string { return b.compile(t, "kernel.o") }

// CodeObject compiles the source, for one target, to a bare code object.
func (b Build) CodeObject(t testing.TB) string {
	return b.compile(t, "kernel.hsaco", "--cuda-device-only", "--no-gpu-bundle-output")
}

// Bundle compiles the source to a bare bundle, as "hipcc --genco" does.
func (b Build) Bundle(t testing.TB) string { return b.compile(t, "kernel.co", "--cuda-device-only") }

// Library compiles the source to a shared library, "libkernel.so" in a new directory.
func (b Build) Library(t testing.TB) string {
	t.Helper()
	return Link(t, filepath.Join(t.TempDir(), "libkernel.so"), b.Object(t))
}

// Link makes a shared library at path, and returns path. Each object among the
// arguments gives one bundle; the others are flags for the C compiler's driver.
func Link(t testing.TB, path string, args ...string) string {
	t.Helper()
	testenv.Run(t, "", "gcc", append([]string{"-shared", "-o", path}, args...)...)
	return path
}

func (b Build) compile(t testing.TB, output string, mode ...string) string {
	t.Helper()
	if b.Source == "" {
		b.Source = `extern "C" __global__ void add(float *p) { p[0] += 1; }`
	}
	dir := t.TempDir()
	// clang derives symbols from the source's path, so it must differ between objects.
	source := Write(t, filepath.Join(dir, "kernel.hip"), []byte(Prelude+b.Source+"\n"))
	args := append([]string{}, b.Environ...)
	args = append(args, testenv.Tool(t, b.Tool("clang++")), "-x", "hip", "-nogpulib", "-nogpuinc", "-O1", "-c")
	if !slices.Contains(b.Flags, Windows) {
		args = append(args, "-fPIC")
	}
	for _, id := range b.Targets {
		args = append(args, "--offload-arch="+id)
		if id == "amdgcnspirv" {
			args = append(args, "-use-spirv-backend")
		}
	}
	args = append(append(args, mode...), b.Flags...)
	testenv.Run(t, dir, "env", append(args, source, "-o", output)...)
	return filepath.Join(dir, output)
}

// Windows is the compiler flag for a COFF object.
const Windows = "--target=x86_64-pc-windows-msvc"

// Write writes a file, creating its parent directories, and returns its path.
func Write(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// ReadFile returns the contents of a file that must be readable.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Sample returns the path of the committed library, which holds code object v5 for
// gfx90a, gfx1030 and gfx1100 in one plain bundle, and links no library.
func Sample(t testing.TB) string { return testenv.Repo(t, "testdata", "libsample.so") }
