//go:build linux && amd64 && !static

package drivers

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func isDynamic(t *testing.T, path string) bool {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

func TestTheStaticBuildNeedsNoLoader(t *testing.T) {
	testenv.Slow(t)
	static := clitest.Binary(t, "-tags", "static")
	if isDynamic(t, static) {
		t.Error("the static build has a PT_INTERP")
	}
	m := parse(t, testenv.Run(t, "", static, "detect", "--json"))
	expectStatus(t, m, device.Vulkan, device.StatusAbsent, "this build cannot load drivers")
	if m.Backends[0].Name != device.KFD || strings.Contains(m.Backends[0].Detail, "this build") {
		t.Errorf("KFD was not asked: %q", m.Backends)
	}
}

func TestOnlyProbeMakesAProgramDynamic(t *testing.T) {
	testenv.Slow(t)
	t.Setenv("CGO_ENABLED", "0")
	const probe = "github.com/gfxkit/gfxkit/device/probe"
	link := func(packages ...string) string {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "main.go"), "package main\nimport (_ \""+strings.Join(packages, "\"; _ \"")+"\")\nfunc main() {}\n")
		testenv.Run(t, testenv.Repo(t), "go", "build", "-o", filepath.Join(dir, "program"), filepath.Join(dir, "main.go"))
		return filepath.Join(dir, "program")
	}
	libraries := strings.Fields(testenv.Run(t, testenv.Repo(t), "go", "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."))
	public := slices.DeleteFunc(libraries, func(path string) bool { return strings.Contains(path, "/internal") || path == probe })
	if len(public) < 5 || isDynamic(t, link(public...)) {
		t.Errorf("want a static program from %q", public)
	}
	if !isDynamic(t, link(probe)) {
		t.Error("a program with the probes has no PT_INTERP either, so this test sees nothing")
	}
}
