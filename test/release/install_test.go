//go:build linux && amd64

package release

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The go command also refuses here what would break the published module: a replace
// directive, or a file whose name some system cannot hold.
func TestGoInstallFromAGitURL(t *testing.T) {
	r := wholeProject(t)
	r.git("tag", "v1.2.3")

	// Dependencies come from this machine's module cache, and git may read nothing but files.
	testenv.Run(t, r.dir, "go", "mod", "download")
	downloads := filepath.Join(strings.TrimSpace(testenv.Run(t, r.dir, "go", "env", "GOMODCACHE")), "cache", "download")
	bin := t.TempDir()
	for name, value := range map[string]string{
		"GOBIN": bin, "GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw -trimpath", "CGO_ENABLED": "0",
		"GOPROXY": "file://" + downloads, "GOSUMDB": "off", "GOPRIVATE": "github.com/gfxkit/gfxkit", "GONOPROXY": "",
		"GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0":   "url.file://" + r.dir + ".insteadOf",
		"GIT_CONFIG_VALUE_0": "https://github.com/gfxkit/gfxkit",
	} {
		t.Setenv(name, value)
	}
	testenv.Run(t, bin, "go", "install", "github.com/gfxkit/gfxkit/cmd/gfxkit@main")
	expectCheckWorks(t, "v1.2.3", filepath.Join(bin, "gfxkit"))
}
