package slim_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/slim"
)

// runSlim runs slim, which must succeed, and returns its report.
func runSlim(t *testing.T, args ...string) slim.Report {
	t.Helper()
	result := clitest.Run(t, append([]string{"slim", "--json"}, args...)...)
	result.Expect(t, 0)
	return clitest.Decode[slim.Report](t, result)
}

// runCheck runs check, and returns its report.
func runCheck(t *testing.T, args ...string) compat.Report {
	t.Helper()
	return clitest.Decode[compat.Report](t, clitest.Run(t, append([]string{"check", "--json"}, args...)...))
}

// snapshot describes everything below a directory: each name's mode, and its contents or its link.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var contents string
		switch {
		case info.Mode().IsRegular():
			contents = fmt.Sprintf("%x", sha256.Sum256(hiptest.ReadFile(t, path)))
		case info.Mode()&fs.ModeSymlink != 0:
			contents, err = os.Readlink(path)
		}
		entries[filepath.ToSlash(path[len(dir):])] = fmt.Sprint(info.Mode(), " ", contents)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return entries
}
