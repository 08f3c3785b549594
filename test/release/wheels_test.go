//go:build linux && amd64

package release

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// debianPython returns the interpreter that has a module of Debian's, whichever Python is first on PATH.
func debianPython(t *testing.T, module string) string {
	t.Helper()
	if _, err := os.Stat("/usr/lib/python3/dist-packages/" + module); err != nil {
		testenv.Missing(t, "python3-"+module)
	}
	return "/usr/bin/python3"
}

// isolateInstallers keeps pip, pipx and uv from the network and from the user's files. It returns their home.
func isolateInstallers(t *testing.T) string {
	home := t.TempDir()
	for name, value := range map[string]string{
		"PIP_CONFIG_FILE": os.DevNull, "PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1",
		"PIP_DISABLE_PIP_VERSION_CHECK": "1",
		"PIPX_HOME":                     home + "/pipx", "PIPX_BIN_DIR": home + "/bin",
		"UV_OFFLINE": "1", "UV_NO_CONFIG": "1", "UV_PYTHON": debianPython(t, "pip"), "UV_CACHE_DIR": home + "/cache",
		"UV_TOOL_DIR": home + "/uv", "UV_TOOL_BIN_DIR": home + "/bin",
	} {
		t.Setenv(name, value)
	}
	return home
}

// pip returns the arguments with which Python runs a command of pip on an environment.
func pip(venv string, args ...string) []string {
	return append([]string{"-m", "pip", "--python", filepath.Join(venv, "bin", "python")}, args...)
}

func newVenv(t *testing.T) string {
	t.Helper()
	venv := filepath.Join(t.TempDir(), "venv")
	testenv.Run(t, "", debianPython(t, "pip"), "-m", "venv", "--without-pip", venv)
	return venv
}

func (d dist) glibcWheel() string {
	return filepath.Join(d.dir, "gfxkit-"+d.version+"-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl")
}

func expectSameFile(t *testing.T, installed, want string) {
	t.Helper()
	if !bytes.Equal(hiptest.ReadFile(t, installed), hiptest.ReadFile(t, want)) {
		t.Errorf("%s is not %s", installed, want)
	}
}

func listFiles(dir string) (names []string) {
	testenv.Check(fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}

func (d dist) testPip(t *testing.T) {
	isolateInstallers(t)
	python, venv := debianPython(t, "pip"), newVenv(t)
	before := listFiles(venv)
	testenv.Run(t, "", python, pip(venv, "install", "--no-index", "--find-links", d.dir, "gfxkit")...)
	program := filepath.Join(venv, "bin", "gfxkit")
	expectSameFile(t, program, d.program(t, "linux_amd64"))
	expectCheckWorks(t, "v"+d.version, program)

	info := filepath.Join(venv, "lib", "python3*", "site-packages", "gfxkit-"+d.version+".dist-info")
	info = testenv.Must(filepath.Glob(info))[0]
	expectSameFile(t, filepath.Join(info, "licenses", "LICENSE"), testenv.Repo(t, "LICENSE"))
	expectNotices(t, program, filepath.Join(info, "licenses"))
	const script = `import importlib.metadata as m; d = m.metadata("gfxkit")
print(d["Version"], d["License-Expression"], *d.get_all("License-File"))`
	want := d.version + " MIT LICENSE THIRD-PARTY-NOTICES.txt\n"
	run(t, "", filepath.Join(venv, "bin", "python"), "-c", script).Expect(t, 0, want)

	testenv.Run(t, "", python, pip(venv, "uninstall", "--yes", "gfxkit")...)
	if after := listFiles(venv); !slices.Equal(after, before) {
		t.Errorf("the environment had %q, and is left with %q", before, after)
	}
}

func (d dist) testPipx(t *testing.T) {
	// pipx first installs pip, setuptools and wheel for itself.
	const debianWheels = "/usr/share/python-wheels"
	if found, _ := filepath.Glob(debianWheels + "/wheel-*.whl"); found == nil {
		testenv.Missing(t, "python3-wheel-whl")
	}
	t.Setenv("PIP_FIND_LINKS", debianWheels)
	d.expectToolInstalls(t, []string{"pipx"}, []string{"pipx", "run", "--spec"})
}

func (d dist) testUV(t *testing.T) {
	d.expectToolInstalls(t, []string{"uv", "tool"}, []string{"uvx", "--from"})
}

// expectToolInstalls installs and uninstalls the wheel with one command, and runs it from the file with another.
func (d dist) expectToolInstalls(t *testing.T, manager, runner []string) {
	home := isolateInstallers(t)
	program := filepath.Join(home, "bin", "gfxkit")
	testenv.Run(t, home, manager[0], slices.Concat(manager[1:], []string{"install", d.glibcWheel()})...)
	expectSameFile(t, program, d.program(t, "linux_amd64"))
	expectCheckWorks(t, "v"+d.version, program)
	environment := filepath.Dir(filepath.Dir(testenv.Must(filepath.EvalSymlinks(program))))

	testenv.Run(t, home, manager[0], slices.Concat(manager[1:], []string{"uninstall", "gfxkit"})...)
	for _, path := range []string{program, environment} {
		if _, err := os.Lstat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
	testenv.Tool(t, runner[0])
	expectCheckWorks(t, "v"+d.version, append(runner, d.glibcWheel(), "gfxkit")...)
}

// testWheelForEachPlatform wants pip to install the very program that the tests of the archives run.
func (d dist) testWheelForEachPlatform(t *testing.T) {
	isolateInstallers(t)
	python := debianPython(t, "pip")
	install := func(tag, dir string) []string {
		return []string{"-m", "pip", "install", "--no-deps", "-f", d.dir, "--platform", tag, "--target", dir, "gfxkit"}
	}
	for tag, platform := range map[string]string{
		"manylinux_2_17_x86_64": "linux_amd64", "musllinux_1_1_x86_64": "linux_amd64_static",
		"manylinux2014_aarch64": "linux_arm64", "musllinux_1_1_aarch64": "linux_arm64_static",
		"macosx_15_0_x86_64": "darwin_amd64", "macosx_15_0_arm64": "darwin_arm64",
		"win_amd64": "windows_amd64",
	} {
		if d.has(platform) {
			dir, want := t.TempDir(), d.program(t, platform)
			testenv.Run(t, "", python, install(tag, dir)...)
			expectSameFile(t, filepath.Join(dir, "bin", filepath.Base(want)), want)
		}
	}
	for _, tag := range []string{"manylinux2010_x86_64", "macosx_11_0_arm64"} {
		run(t, "", python, install(tag, t.TempDir())...).Expect(t, 1, "No matching distribution")
	}
}

// testWheelRecords uses Python's own wheel tool, which checks the hashes. pip does not.
func (d dist) testWheelRecords(t *testing.T) {
	wheels := testenv.Must(filepath.Glob(filepath.Join(d.dir, "*.whl")))
	if len(wheels) == 0 {
		t.Fatal("there are no wheels")
	}
	for _, wheel := range wheels {
		dir := t.TempDir()
		testenv.Run(t, dir, debianPython(t, "wheel"), "-m", "wheel", "unpack", wheel)
		name := "gfxkit-" + d.version
		metadata := string(hiptest.ReadFile(t, filepath.Join(dir, name, name+".dist-info", "WHEEL")))
		_, tags, _ := strings.Cut(strings.TrimSuffix(wheel, ".whl"), "-py3-none-")
		for tag := range strings.SplitSeq(tags, ".") {
			if !strings.Contains(metadata, "\nTag: py3-none-"+tag+"\n") {
				t.Errorf("%s: WHEEL lacks a tag:\n%s", filepath.Base(wheel), metadata)
			}
		}
	}
}

func (d dist) testOldestGlibc(t *testing.T) {
	libraries := filepath.Join(testenv.Sysroot(t, "2.17"), "lib64")
	expectCheckWorks(t, "v"+d.version, "env", "LD_BIND_NOW=1", filepath.Join(libraries, "ld-2.17.so"),
		"--inhibit-cache", "--library-path", libraries, d.program(t, "linux_amd64"))
}

func (d dist) testOldestMacOS(t *testing.T) {
	for platform, arch := range map[string]string{"darwin_amd64": "x86_64", "darwin_arm64": "arm64"} {
		headers := testenv.Run(t, "", "llvm-objdump-22", "--macho", "--private-headers", d.program(t, platform))
		major := regexp.MustCompile(`minos (\d+)\.0\n`).FindStringSubmatch(headers)[1]
		testenv.Run(t, d.dir, "ls", "gfxkit-"+d.version+"-py3-none-macosx_"+major+"_0_"+arch+".whl")
		page := hiptest.ReadFile(t, testenv.Repo(t, "docs", "install.md"))
		if !bytes.Contains(page, []byte("macOS "+major)) {
			t.Errorf("install.md does not say that it needs macOS %s", major)
		}
	}
}

// testInstalledBesideSoftware matters because the program holds a simulated driver, and the strings that it looks for.
func (d dist) testInstalledBesideSoftware(t *testing.T) {
	isolateInstallers(t)
	for name, files := range map[string][]string{"GPU code": {hiptest.Sample(t)}, "no GPU code": nil} {
		t.Run(name, func(t *testing.T) {
			venv := newVenv(t)
			site := testenv.Must(filepath.Glob(filepath.Join(venv, "lib", "python3*", "site-packages")))[0]
			for _, file := range files {
				hiptest.Write(t, filepath.Join(site, "sample", filepath.Base(file)), hiptest.ReadFile(t, file))
			}
			before := answersAbout(t, d.program(t, "linux_amd64"), venv)
			testenv.Run(t, "", debianPython(t, "pip"), pip(venv, "install", d.glibcWheel())...)
			program := filepath.Join(venv, "bin", "gfxkit")
			for command, after := range answersAbout(t, program, venv) {
				if after != before[command] {
					t.Errorf("%s printed:\n%s\nand prints:\n%s", command, before[command], after)
				}
			}
			if files != nil {
				run(t, "", program, "slim", venv, "--gpu", "gfx1030", "--in-place").Expect(t, 0, "libsample.so")
				expectSameFile(t, program, d.program(t, "linux_amd64"))
			}
		})
	}
}

// answersAbout returns the JSON of some commands in an active environment, without slim's size of the whole.
func answersAbout(t *testing.T, program, venv string) map[string]string {
	t.Helper()
	totals := regexp.MustCompile(`(?m)^  "bytes_(before|after)".*\n`)
	answers := map[string]string{}
	for _, command := range []string{"check .", "check python", "doctor", "slim ."} {
		for _, gpu := range []string{"gfx1030", "gfx1031"} {
			args := []string{"-i", "VIRTUAL_ENV=" + venv, "PATH=" + filepath.Join(venv, "bin"), program}
			args = slices.Concat(args, strings.Fields(command), []string{"--json", "--gpu", gpu})
			result := run(t, venv, "env", args...)
			if !strings.Contains(result.Stdout, `"schema": 1`) {
				t.Fatalf("%s: %s", command, result.Stderr)
			}
			answers[command+" on "+gpu] = totals.ReplaceAllString(result.Stdout, "")
		}
	}
	return answers
}
