//go:build linux && amd64

package release

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// dist is what scripts/release made.
type dist struct {
	dir, version string
	platforms    []string // nil for all
	unpacked     string   // where the archives are unpacked
}

func TestReleaseWithNoTagAndNoRemote(t *testing.T) {
	testenv.Tool(t, "goreleaser")
	r := wholeProject(t)
	run(t, r.dir, "scripts/release", "linux").Expect(t, 2, "unknown platform 'linux'")
	// Each platform compiles the standard library anew. In CI this is the proof that all of them build.
	platforms, files := []string{"linux_amd64", "windows_amd64"}, 8
	if os.Getenv("CI") != "" {
		platforms, files = nil, 18
	}
	run(t, r.dir, "scripts/release", platforms...).Expect(t, 0)
	if left := r.git("status", "--porcelain"); left != "" {
		t.Errorf("the build left files that git does not ignore:\n%s", left)
	}

	d := dist{filepath.Join(r.dir, "dist"), "0.0.0+1.g" + r.git("rev-parse", "--short", "HEAD"), platforms, t.TempDir()}
	if sums := testenv.Run(t, d.dir, "sha256sum", "--check", "SHA256SUMS"); strings.Count(sums, ": OK\n") != files {
		t.Errorf("want %d archives, packages and wheels:\n%s", files, sums)
	}
	d.test(t)
}

func (d dist) test(t *testing.T) {
	t.Run("linux", d.testLinux)
	t.Run("arm64", d.testARM64)
	t.Run("windows", d.testWindows)
	t.Run("deb", d.testDeb)
	t.Run("rpm", d.testRPM)
	t.Run("pip", d.testPip)
	t.Run("pipx", d.testPipx)
	t.Run("uv", d.testUV)
	t.Run("a wheel for each platform", d.testWheelForEachPlatform)
	t.Run("the wheels' records", d.testWheelRecords)
	t.Run("the oldest glibc", d.testOldestGlibc)
	t.Run("the oldest macOS", d.testOldestMacOS)
	t.Run("installed beside software", d.testInstalledBesideSoftware)
	t.Run("reproducible", d.testReproducible)
}

func (d dist) has(platform string) bool {
	return d.platforms == nil || slices.Contains(d.platforms, strings.TrimSuffix(platform, "_static"))
}

// program returns the program of a platform's archive, or skips the test if that was not built.
func (d dist) program(t *testing.T, platform string) string {
	t.Helper()
	if !d.has(platform) {
		t.Skipf("%s is built only when CI is set", platform)
	}
	name := "gfxkit_" + d.version + "_" + platform
	program, unpack := "gfxkit", []string{"tar", "-xf", filepath.Join(d.dir, name+".tar.gz")}
	if platform == "windows_amd64" {
		program, unpack = "gfxkit.exe", []string{"unzip", filepath.Join(d.dir, name+".zip")}
	}
	dir := filepath.Join(d.unpacked, name)
	if _, err := os.Stat(dir); err != nil {
		testenv.Run(t, d.unpacked, unpack[0], unpack[1:]...)
		testenv.Run(t, dir, "ls", "LICENSE", "gfxkit.1", "docs/check.md",
			"completions/gfxkit.bash", "completions/_gfxkit", "completions/gfxkit.fish", "completions/gfxkit.ps1")
	}
	return filepath.Join(dir, program)
}

// testReproducible builds one platform again, from a later clone in another place, with other file modes.
func (d dist) testReproducible(t *testing.T) {
	clone := filepath.Join(t.TempDir(), "another clone")
	const script = `umask 077 && git clone "$1" "$2" && TZ=Asia/Tokyo "$2/scripts/release" linux_amd64`
	testenv.Run(t, "", "sh", "-c", script, "sh", filepath.Dir(d.dir), clone)
	sums := filepath.Join(clone, "dist", "SHA256SUMS")
	run(t, d.dir, "sha256sum", "--check", sums).Expect(t, 0, ".whl: OK", ".tar.gz: OK", ".deb: OK", ".rpm: OK")
}

func (d dist) testLinux(t *testing.T) {
	for platform, wantLoader := range map[string]bool{"linux_amd64": true, "linux_amd64_static": false} {
		program := d.program(t, platform)
		expectCheckWorks(t, "v"+d.version, program)
		expectNotices(t, program, filepath.Dir(program))
		file, err := elf.Open(program)
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) != wantLoader {
			t.Errorf("%s: want a PT_INTERP to be %v", platform, wantLoader)
		}
		_ = file.Close()
	}
}

func (d dist) testARM64(t *testing.T) {
	const glibc = "/usr/aarch64-linux-gnu"
	program, qemu := d.program(t, "linux_arm64"), testenv.Tool(t, "qemu-aarch64")
	if _, err := os.Stat(filepath.Join(glibc, "lib", "libc.so.6")); err != nil {
		testenv.Missing(t, "libc6-arm64-cross")
	}
	expectCheckWorks(t, "v"+d.version, qemu, "-L", glibc, program)
	expectCheckWorks(t, "v"+d.version, qemu, d.program(t, "linux_arm64_static"))
	for _, name := range []string{"gfxkit_" + d.version + "_arm64.deb", "gfxkit-" + d.version + "-1.aarch64.rpm"} {
		expectSameFile(t, d.programOfPackage(t, name), program)
	}
}

// programOfPackage unpacks a .deb or an .rpm.
func (d dist) programOfPackage(t *testing.T, name string) string {
	t.Helper()
	root, path := t.TempDir(), filepath.Join(d.dir, name)
	if filepath.Ext(name) == ".deb" {
		testenv.Run(t, root, "dpkg-deb", "--extract", path, ".")
	} else {
		testenv.Run(t, root, "bsdtar", "-xf", path)
	}
	return filepath.Join(root, "usr", "bin", "gfxkit")
}

func (d dist) testWindows(t *testing.T) {
	program := d.program(t, "windows_amd64")
	expectNotices(t, program, filepath.Dir(program))
	wine := clitest.Wine(t, program)
	wine(nil, "--version").Expect(t, 0, "v"+d.version)

	dir := t.TempDir()
	sample := hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.dll"))
	dll := hiptest.Write(t, filepath.Join(dir, "My App", "bin", "sample.dll"), sample)
	for _, path := range []string{dll, dir} {
		path = "Z:" + strings.ReplaceAll(path, "/", `\`)
		wine(nil, "check", path, "--gpu", "gfx1100", "--no-deps").Expect(t, 0, "gfx1100")
		wine(nil, "check", path, "--gpu", "gfx1100").Expect(t, 2, "rocblas.dll")
		uncovered := wine(nil, "check", path, "--gpu", "gfx1101", "--no-deps")
		uncovered.Expect(t, 1, "sample.dll")
		if strings.Contains(uncovered.Stdout, "HSA_OVERRIDE_GFX_VERSION=") {
			t.Errorf("Windows has no override:\n%s", uncovered.Stdout)
		}
	}
}

var packaged = []string{
	"/usr/bin/gfxkit", "/usr/share/man/man1/gfxkit.1.gz", "/usr/share/doc/gfxkit/check.md",
	"/usr/share/bash-completion/completions/gfxkit", "/usr/share/fish/vendor_completions.d/gfxkit.fish",
}

func (d dist) testDeb(t *testing.T) {
	deb, root := "gfxkit_"+d.version+"_amd64.deb", t.TempDir()
	testenv.Tool(t, "dpkg-deb")
	run(t, d.dir, "dpkg-deb", "--field", deb).Expect(t, 0,
		"Package: gfxkit\n", "Version: "+d.version+"\n", "Depends: libc6\n")
	run(t, d.dir, "dpkg-deb", "--vextract", deb, root).Expect(t, 0, append(packaged,
		"/usr/share/zsh/vendor-completions/_gfxkit", "/usr/share/doc/gfxkit/copyright",
		"/usr/share/doc/gfxkit/THIRD-PARTY-NOTICES.txt")...)
	expectCheckWorks(t, "v"+d.version, filepath.Join(root, "usr/bin/gfxkit"))
	const complete = ". usr/share/bash-completion/completions/gfxkit && complete -p gfxkit"
	run(t, root, "bash", "-c", complete).Expect(t, 0, "__start_gfxkit")
	expectManual(t, filepath.Join(root, "usr/share/man/man1/gfxkit.1.gz"))
}

func (d dist) testRPM(t *testing.T) {
	rpm := "gfxkit-" + d.version + "-1.x86_64.rpm"
	testenv.Tool(t, "rpm")
	listing := run(t, d.dir, "rpm", "--dbpath", t.TempDir(), "-qp", "--info", "--requires", "--list", rpm)
	listing.Expect(t, 0, append(packaged,
		"Version     : "+d.version+"\n", "License     : MIT\n", "\nglibc\n",
		"/usr/share/zsh/site-functions/_gfxkit", "/usr/share/licenses/gfxkit/LICENSE",
		"/usr/share/licenses/gfxkit/THIRD-PARTY-NOTICES.txt")...)
	expectCheckWorks(t, "v"+d.version, d.programOfPackage(t, rpm))
}

// expectNotices compares the notices in a directory with the linker's record of a program's modules.
func expectNotices(t *testing.T, program, dir string) {
	t.Helper()
	info, err := buildinfo.ReadFile(program)
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("no modules in %s: %v", program, err)
	}
	notices := string(hiptest.ReadFile(t, filepath.Join(dir, "THIRD-PARTY-NOTICES.txt")))
	titles := []string{"standard library of " + info.GoVersion + ": LICENSE"}
	for _, module := range info.Deps {
		titles = append(titles, module.Path+" "+module.Version+": ")
	}
	for _, title := range titles {
		if !strings.Contains(notices, title) {
			t.Errorf("the notices lack %q", title)
		}
	}
}

// expectManual wants every command's help, with its examples and flags, in what man shows.
func expectManual(t *testing.T, path string) {
	t.Helper()
	testenv.Tool(t, "man")
	page := run(t, "", "env", "MANWIDTH=400", "LC_ALL=C.UTF-8", "man", "--warnings", "--local-file", path)
	if page.Status != 0 || page.Stderr != "" {
		t.Fatalf("man: status %d\n%s", page.Status, page.Stderr)
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	shown := squeeze(page.Stdout)
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(clitest.Run(t, "--help").Stdout, -1)
	if len(commands) < 8 {
		t.Fatalf("the help lists only %q", commands)
	}
	optionalValue := regexp.MustCompile(` ([A-Z]+)\[="\w+"\]`)
	for _, command := range commands {
		if name := command[1]; name != "help" && name != "completion" {
			for line := range strings.Lines(clitest.Run(t, name, "--help").Stdout) {
				line = strings.TrimSuffix(squeeze(line), " [flags]")
				line, _, _ = strings.Cut(line, ` (default "`) // the page does not quote it
				line = optionalValue.ReplaceAllString(line, "[=$1]")
				isLeftOut := strings.HasSuffix(line, ":") || strings.HasPrefix(line, "-h, --help")
				if !isLeftOut && !strings.Contains(shown, line) {
					t.Errorf("%s: the manual page lacks %q", name, line)
				}
			}
		}
	}
}
