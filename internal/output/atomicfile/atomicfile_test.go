package atomicfile_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
)

func expect(t *testing.T, path, content string, filesInDir int) {
	t.Helper()
	data, _ := os.ReadFile(path)
	files, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != content || len(files) != filesInDir {
		t.Fatalf("got %q among %v, want %q among %d files", data, files, content, filesInDir)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := writeBytes(t.Context(), path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	err := atomicfile.Write(t.Context(), path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return broken
	})
	if !errors.Is(err, broken) {
		t.Fatal(err)
	}
	expect(t, path, "old", 1)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := writeBytes(ctx, path, []byte("new")); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	expect(t, path, "old", 1)
}

func TestAnInterruptionDoesNotWaitForTheWriter(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	err := atomicfile.Write(ctx, filepath.Join(dir, "page.html"), func(io.Writer) error {
		cancel()
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if left, _ := os.ReadDir(dir); len(left) == 0 {
				return nil
			}
		}
		t.Error("the temporary file stays")
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestErrorNamesThePath(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{filepath.Join(dir, "missing", "page.html"), dir} {
		err := writeBytes(t.Context(), path, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".gfxkit-") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestLinkAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	path := filepath.Join(t.TempDir(), "private")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink("private", path+".link")); err != nil {
		t.Fatal(err)
	}
	if err := writeBytes(t.Context(), path+".link", []byte("new")); err != nil {
		t.Fatal(err)
	}
	expect(t, path, "new", 2)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatal(info, err)
	}
}

func writeBytes(ctx context.Context, path string, data []byte) error {
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
