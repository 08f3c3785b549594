package slim_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const (
	pythonWheelName = "torch-2.5.1+rocm6.2-py3-none-any.whl"
	pythonMetadata  = "torch-2.5.1+rocm6.2.dist-info/"
	pythonData      = "torch-2.5.1+rocm6.2.data/"
)

// pythonPack zips a directory to a wheel, and gives it a RECORD.
const pythonPack = `
import base64, csv, hashlib, io, pathlib, sys, zipfile
root, record, text = pathlib.Path(sys.argv[1]), sys.argv[3], io.StringIO()
rows = csv.writer(text)
with zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as wheel:
    for file in sorted(filter(pathlib.Path.is_file, root.rglob("*")), key=lambda f: (".dist-info" in str(f), f)):
        name, data = file.relative_to(root).as_posix(), file.read_bytes()
        wheel.write(file, name)
        if not name.startswith(record):
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            rows.writerow([name, "sha256=" + digest, len(data)])
    rows.writerow([record, "", ""])
    wheel.writestr(record, text.getvalue())
`

// pythonVerify prints each fault of a wheel's or a site directory's RECORD, and each of torch's files that it lacks.
const pythonVerify = `
import base64, csv, hashlib, os, pathlib, sys, zipfile
if os.path.isdir(sys.argv[1]):
    root = pathlib.Path(sys.argv[1])
    read = lambda name: (root / name).read_bytes()
    names = {f.relative_to(root).as_posix() for f in root.glob("torch*/**/*") if f.is_file()}
else:
    wheel = zipfile.ZipFile(sys.argv[1])
    read, names = wheel.read, set(wheel.namelist())
for name, digest, size in csv.reader(read(sys.argv[2]).decode().splitlines()):
    data = read(name)
    names.discard(name)
    if digest:
        algorithm, _, want = digest.partition("=")
        got = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).decode().rstrip("=")
        if (got, str(len(data))) != (want, size):
            print("stale:", name)
for name in sorted(names):
    print("not listed:", name)
`

// pythonFiles returns the files of a wheel of torch, with a library and a program in its .data directory.
func pythonFiles() it.Files {
	targets := []string{"gfx90a", "gfx1030", "gfx1100"}
	program := it.Library("", nil, targets...)
	program.Program = true
	return it.Merge(it.Torch(targets, targets), it.Files{
		"torch/__init__.py":                        []byte("name = 'torch'\n"),
		"torch/test/a,b_test":                      program.Bytes(),
		"torch/share/kernel.hsaco":                 hiptest.BundleFor(targets...),
		pythonData + "platlib/torch/lib/libops.so": it.Beside("libops.so", []string{"libamdhip64.so"}, targets...),
		pythonData + "scripts/torch-tool":          program.Bytes(),

		pythonMetadata + "METADATA": []byte("Metadata-Version: 2.1\nName: torch\nVersion: 2.5.1+rocm6.2\n"),
		pythonMetadata + "WHEEL":    []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"),
	})
}

// pythonWheel returns the path of a wheel that Python made, alone in its directory.
func pythonWheel(t *testing.T, files it.Files) string {
	t.Helper()
	wheel := filepath.Join(t.TempDir(), pythonWheelName)
	testenv.Run(t, "", "python3", "-c", pythonPack, files.Write(t), wheel, pythonMetadata+"RECORD")
	return wheel
}

func pythonRecordFaults(t *testing.T, wheelOrSite string) string {
	t.Helper()
	return testenv.Run(t, "", "python3", "-c", pythonVerify, wheelOrSite, pythonMetadata+"RECORD")
}

func pythonExpectValid(t *testing.T, wheelOrSite string) {
	t.Helper()
	if faults := pythonRecordFaults(t, wheelOrSite); faults != "" {
		t.Errorf("%s:\n%s", wheelOrSite, faults)
	}
}

func pythonExpectSame(t *testing.T, what string, want, got map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: -want +got:\n%s", what, diff)
	}
}

// pythonExpectSlimmed checks that the software runs on gfx1100, and no longer on gfx1030.
func pythonExpectSlimmed(t *testing.T, path string) {
	t.Helper()
	clitest.Run(t, "check", path, "--gpu", "gfx1100").Expect(t, 0, "OK")
	clitest.Run(t, "check", path, "--gpu", "gfx1030").Expect(t, 1)
}

// pythonInstaller has the shell commands of an installer, for the environment at $ENV.
type pythonInstaller struct{ tool, create, install, uninstall string }

var pythonInstallers = []pythonInstaller{
	{
		tool:      "python3",
		create:    `python3 -m venv --without-pip --system-site-packages "$ENV"`,
		install:   `"$ENV/bin/python" -m pip install --ignore-installed torch`,
		uninstall: `"$ENV/bin/python" -m pip uninstall --yes torch`,
	},
	{
		tool:      "uv",
		create:    `uv venv "$ENV"`,
		install:   `uv pip install --python "$ENV" torch`,
		uninstall: `uv pip uninstall --python "$ENV" torch`,
	},
}

// pythonEnv is a virtual environment whose installer is offline, and finds one wheel.
type pythonEnv struct {
	pythonInstaller
	dir, site, wheel, cache string
}

func (i pythonInstaller) newEnv(t *testing.T, wheel, cache string) *pythonEnv {
	t.Helper()
	testenv.Slow(t)
	testenv.Tool(t, i.tool)
	env := &pythonEnv{pythonInstaller: i, dir: filepath.Join(t.TempDir(), "it's$mine"), wheel: wheel, cache: cache}
	env.run(t, i.create)
	env.site = testenv.Must(filepath.Glob(filepath.Join(env.dir, "lib/python*/site-packages")))[0]
	return env
}

func (e *pythonEnv) run(t *testing.T, script string) {
	t.Helper()
	index := filepath.Dir(e.wheel)
	cmd := exec.Command(testenv.Tool(t, "sh"), "-ec", script)
	cmd.Dir = index
	cmd.Env = append(os.Environ(), "ENV="+e.dir,
		"PIP_NO_INDEX=1", "PIP_FIND_LINKS="+index, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_CACHE_DIR=1",
		"UV_OFFLINE=1", "UV_FIND_LINKS="+index, "UV_CACHE_DIR="+e.cache, "UV_LINK_MODE=hardlink")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// torch describes the files of the package, less the bytecode, which holds a time.
func (e *pythonEnv) torch(t *testing.T) map[string]string {
	t.Helper()
	files := snapshot(t, filepath.Join(e.site, "torch"))
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, "__pycache__") })
	return files
}

func TestInstallersTakeASlimmedWheel(t *testing.T) {
	small := filepath.Join(t.TempDir(), pythonWheelName)
	runSlim(t, pythonWheel(t, pythonFiles()), "--gpu", "gfx1100", "--output", filepath.Dir(small))
	for _, installer := range pythonInstallers {
		t.Run(installer.tool, func(t *testing.T) {
			t.Parallel()
			env := installer.newEnv(t, small, t.TempDir())
			env.run(t, env.install+` && "$ENV/bin/python" -Bc "import torch; torch.name"`)
			pythonExpectValid(t, env.site)
			pythonExpectSlimmed(t, env.dir)
			if report := runSlim(t, env.dir, "--gpu", "gfx1100"); len(report.Files) > 0 {
				t.Errorf("the wheel kept what an environment loses: %v", report.Files)
			}
		})
	}
}

func TestAnEnvironmentIsSlimmedReinstalledAndUninstalled(t *testing.T) {
	wheel := pythonWheel(t, pythonFiles())
	for _, installer := range pythonInstallers {
		t.Run(installer.tool, func(t *testing.T) {
			t.Parallel()
			env := installer.newEnv(t, wheel, t.TempDir())
			empty := snapshot(t, env.site)
			env.run(t, env.install)
			whole := env.torch(t)

			report := runSlim(t, env.dir, "--gpu", "gfx1100", "--in-place")
			pythonExpectValid(t, env.site)
			pythonExpectSlimmed(t, env.dir)
			slimmed := snapshot(t, env.dir)
			runSlim(t, env.dir, "--gpu", "gfx1100", "--in-place")
			pythonExpectSame(t, "after a second run", slimmed, snapshot(t, env.dir))

			env.run(t, strings.Join(report.Reinstall, "\n"))
			pythonExpectSame(t, "after reinstalling", whole, env.torch(t))

			runSlim(t, env.dir, "--gpu", "gfx1100", "--in-place")
			env.run(t, env.uninstall)
			pythonExpectSame(t, "after uninstalling", empty, snapshot(t, env.site))
		})
	}
}

func TestUVsCacheAndOtherEnvironmentsStayWhole(t *testing.T) {
	uv, wheel, cache := pythonInstallers[1], pythonWheel(t, pythonFiles()), t.TempDir()
	first, second := uv.newEnv(t, wheel, cache), uv.newEnv(t, wheel, cache)
	first.run(t, uv.install)
	second.run(t, uv.install)
	stat := func(env *pythonEnv) os.FileInfo {
		return testenv.Must(os.Stat(filepath.Join(env.site, "torch/lib/libtorch_hip.so")))
	}
	if !os.SameFile(stat(first), stat(second)) {
		t.Fatal("uv made no hard links")
	}
	cached, other := snapshot(t, cache), snapshot(t, second.dir)

	clitest.Run(t, "slim", first.dir, "--gpu", "gfx1100", "--in-place").Expect(t, 0, "hard links")
	pythonExpectSlimmed(t, first.dir)
	pythonExpectSame(t, "the cache", cached, snapshot(t, cache))
	pythonExpectSame(t, "the other environment", other, snapshot(t, second.dir))
}

func TestACopyOfAnEnvironmentImportsItsOwnPackages(t *testing.T) {
	env := pythonInstallers[1].newEnv(t, pythonWheel(t, pythonFiles()), t.TempDir())
	env.run(t, env.install)
	before := snapshot(t, env.dir)
	small := filepath.Join(t.TempDir(), "small")
	clitest.Run(t, "slim", env.dir, "--gpu", "gfx1100", "--output", small).Expect(t, 0, "activate")
	pythonExpectSame(t, "the input", before, snapshot(t, env.dir))

	site := strings.Replace(env.site, env.dir, small, 1)
	pythonExpectValid(t, site)
	pythonExpectSlimmed(t, small)
	imported := testenv.Run(t, "", filepath.Join(small, "bin/python"), "-Bc", "import torch; print(torch.__file__)")
	if !strings.HasPrefix(imported, site) {
		t.Errorf("it imports %s", imported)
	}
}

// This is also the state after a run that was killed just before it wrote RECORD.
func TestARecordOutsideIsLeftAloneUntilItsDirectoryIsSlimmed(t *testing.T) {
	uv, wheel := pythonInstallers[1], pythonWheel(t, pythonFiles())
	direct, stepwise := uv.newEnv(t, wheel, t.TempDir()), uv.newEnv(t, wheel, t.TempDir())
	direct.run(t, uv.install)
	record := filepath.Join(stepwise.site, pythonMetadata, "RECORD")
	testenv.Run(t, "", "cp", "-a", direct.dir+"/.", stepwise.dir)
	old := hiptest.ReadFile(t, record)

	report := runSlim(t, filepath.Join(stepwise.site, "torch"), "--gpu", "gfx1100", "--in-place")
	if !slices.ContainsFunc(report.Warnings, func(text string) bool { return strings.HasPrefix(text, record) }) {
		t.Errorf("the warnings do not name RECORD: %q", report.Warnings)
	}
	if !slices.Equal(old, hiptest.ReadFile(t, record)) {
		t.Error("RECORD was changed")
	}

	runSlim(t, stepwise.dir, "--gpu", "gfx1100", "--in-place")
	runSlim(t, direct.dir, "--gpu", "gfx1100", "--in-place")
	pythonExpectSame(t, "in two steps", snapshot(t, direct.dir), snapshot(t, stepwise.dir))
}
