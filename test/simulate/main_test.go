//go:build linux && amd64

package simulate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
)

// built is the command, which is built once for all tests.
var built struct {
	sync.Mutex
	dir, path string
}

func TestMain(m *testing.M) {
	var err error
	if built.dir, err = os.MkdirTemp("", "gfxkit-test-"); err == nil {
		err = os.Chmod(built.dir, 0o755) // some tests run it as another user
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(built.dir) }()
	m.Run()
}

// gfxkit returns the path of the built command.
func gfxkit(t testing.TB) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.path == "" {
		path := filepath.Join(built.dir, "gfxkit")
		if err := os.Rename(clitest.Binary(t), path); err != nil {
			t.Fatal(err)
		}
		built.path = path
	}
	return built.path
}
