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
type dist struct{ dir, version string }

func TestReleaseWithNoTagAndNoRemote(t *testing.T) {
	testenv.Tool(t, "goreleaser")
	r := wholeProject(t)
	run(t, r.dir, "scripts/release", "linux").Expect(t, 2, "unknown platform 'linux'")
	// Each platform compiles the standard library anew. In CI this is the proof that all of them build.
	platforms, files := []string{"linux_amd64", "windows_amd64"}, 5
	if os.Getenv("CI") != "" {
		platforms, files = nil, 11
	}
	run(t, r.dir, "scripts/release", platforms...).Expect(t, 0)
	if left := r.git("status", "--porcelain"); left != "" {
		t.Errorf("the build left files that git does not ignore:\n%s", left)
	}

	d := dist{filepath.Join(r.dir, "dist"), "0.0.0+1.g" + r.git("rev-parse", "--short", "HEAD")}
	if sums := testenv.Run(t, d.dir, "sha256sum", "--check", "SHA256SUMS"); strings.Count(sums, ": OK\n") != files {
		t.Errorf("want %d archives and packages:\n%s", files, sums)
	}
	t.Run("linux", d.testLinux)
	t.Run("windows", d.testWindows)
	t.Run("deb", d.testDeb)
	t.Run("rpm", d.testRPM)
}

// unpack returns the one directory of an archive.
func (d dist) unpack(t *testing.T, platform, extension string) string {
	t.Helper()
	dir, name := t.TempDir(), "gfxkit_"+d.version+"_"+platform
	if path := filepath.Join(d.dir, name+extension); extension == ".zip" {
		testenv.Run(t, dir, "unzip", path)
	} else {
		testenv.Run(t, dir, "tar", "-xf", path)
	}
	dir = filepath.Join(dir, name)
	testenv.Run(t, dir, "ls", "LICENSE", "gfxkit.1", "docs/check.md",
		"completions/gfxkit.bash", "completions/_gfxkit", "completions/gfxkit.fish", "completions/gfxkit.ps1")
	return dir
}

func (d dist) testLinux(t *testing.T) {
	for platform, wantLoader := range map[string]bool{"linux_amd64": true, "linux_amd64_static": false} {
		program := filepath.Join(d.unpack(t, platform, ".tar.gz"), "gfxkit")
		expectCheckWorks(t, program, "v"+d.version)
		expectNotices(t, program)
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

func (d dist) testWindows(t *testing.T) {
	program := filepath.Join(d.unpack(t, "windows_amd64", ".zip"), "gfxkit.exe")
	expectNotices(t, program)
	wine := clitest.Wine(t, program)
	wine(nil, "--version").Expect(t, 0, "v"+d.version)

	dir := t.TempDir()
	dll := hiptest.Write(t, filepath.Join(dir, "My App", "bin", "sample.dll"), hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.dll")))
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
	run(t, d.dir, "dpkg-deb", "--field", deb).Expect(t, 0, "Package: gfxkit\n", "Version: "+d.version+"\n", "Depends: libc6\n")
	run(t, d.dir, "dpkg-deb", "--vextract", deb, root).Expect(t, 0, append(packaged,
		"/usr/share/zsh/vendor-completions/_gfxkit", "/usr/share/doc/gfxkit/copyright", "/usr/share/doc/gfxkit/THIRD-PARTY-NOTICES.txt")...)
	expectCheckWorks(t, filepath.Join(root, "usr/bin/gfxkit"), "v"+d.version)
	run(t, root, "bash", "-c", ". usr/share/bash-completion/completions/gfxkit && complete -p gfxkit").Expect(t, 0, "__start_gfxkit")
	expectManual(t, filepath.Join(root, "usr/share/man/man1/gfxkit.1.gz"))
}

func (d dist) testRPM(t *testing.T) {
	rpm := "gfxkit-" + d.version + "-1.x86_64.rpm"
	testenv.Tool(t, "rpm")
	run(t, d.dir, "rpm", "--dbpath", t.TempDir(), "-qp", "--info", "--requires", "--list", rpm).Expect(t, 0, append(packaged,
		"Version     : "+d.version+"\n", "License     : MIT\n", "\nglibc\n",
		"/usr/share/zsh/site-functions/_gfxkit", "/usr/share/licenses/gfxkit/LICENSE", "/usr/share/licenses/gfxkit/THIRD-PARTY-NOTICES.txt")...)
}

// expectNotices compares the notices beside a program with the linker's record of its modules.
func expectNotices(t *testing.T, program string) {
	t.Helper()
	info, err := buildinfo.ReadFile(program)
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("no modules in %s: %v", program, err)
	}
	notices := string(hiptest.ReadFile(t, filepath.Join(filepath.Dir(program), "THIRD-PARTY-NOTICES.txt")))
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
				if !strings.HasSuffix(line, ":") && !strings.HasPrefix(line, "-h, --help") && !strings.Contains(shown, line) {
					t.Errorf("%s: the manual page lacks %q", name, line)
				}
			}
		}
	}
}
