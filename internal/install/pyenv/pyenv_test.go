package pyenv_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

func packagesOf(t *testing.T, files installtest.Files) *pyenv.Packages {
	system := scantest.New(t, files)
	packages := pyenv.New(system.Root)
	packages.AddSite(system.Root.Dir)
	return packages
}

func TestFramework(t *testing.T) {
	versionFile := func(text string) installtest.Files { return installtest.Files{"torch/version.py": []byte(text)} }
	for _, c := range []struct {
		name    string
		files   installtest.Files
		backend pyenv.Backend
		// versions is ROCm/HIP.
		versions string
	}{
		{"ROCm", versionFile("__version__ = '2.5.1+rocm6.2'\nhip: Optional[str] = '6.2.41133'\n"), pyenv.ROCm, "6.2/6.2"},
		{"ROCm 10", versionFile("hip = '7.16.1'\nrocm = '10.1.0'\n"), pyenv.ROCm, "10.1/7.16"},
		{"CUDA from PyPI", versionFile("__version__ = '2.5.1'\ncuda = '12.4'\nhip = None\n"), pyenv.CUDA, "/"},
		{"CPU", versionFile("cuda = None\nhip = None\n"), pyenv.CPU, "/"},
		{"only metadata", installtest.Files{"torch-2.9.0+rocm7.10.0a1.dist-info/RECORD": nil}, pyenv.ROCm, "7.10/"},
		{"only libraries", installtest.Files{"torch/lib/libtorch_cpu.so": nil, "torch/lib/libtorch_cuda.so": nil}, pyenv.CUDA, "/"},
		{"not installed", installtest.Files{"numpy/version.py": []byte("cuda = '12'\n")}, 0, "/"},
	} {
		build := packagesOf(t, c.files).Framework()
		if versions := build.ROCm.String() + "/" + build.HIP.String(); build.Backend != c.backend || versions != c.versions {
			t.Errorf("%s: got back end %d with %s, want %d with %s", c.name, build.Backend, versions, c.backend, c.versions)
		}
	}
}

func TestDeviceWheels(t *testing.T) {
	packages := packagesOf(t, installtest.Files{"rocm_sdk_libraries-7.13.0.dist-info/RECORD": nil})
	const sdk = "rocm-sdk-device-@GFXARCH@==7.13.0"
	for _, c := range []struct{ dir, forBinary, forKernelDir string }{
		{"/s/_rocm_sdk_libraries/lib", sdk, sdk},
		{"/s/_rocm_sdk_libraries_gfx110X/lib", sdk, ""},
		{"/s/torch/lib", "amd-torch-device-@GFXARCH@", ""},
		{"/s/numpy", "", ""},
	} {
		if got := packages.DeviceWheelForBinary(c.dir + "/libk.so"); got != c.forBinary {
			t.Errorf("a binary in %s: got %q, want %q", c.dir, got, c.forBinary)
		}
		if got := packages.DeviceWheelForKernelDir(c.dir + "/rocblas/library"); got != c.forKernelDir {
			t.Errorf("a kernel directory in %s: got %q, want %q", c.dir, got, c.forKernelDir)
		}
	}
}
