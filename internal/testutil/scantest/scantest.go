// Package scantest sets up a file system for the tests of the packages below internal/install.
package scantest

import (
	"path"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/target"
)

// System is a temporary directory that is its own root, so that nothing of the host can be found from it.
type System struct {
	Root   *sysroot.Root
	FS     *scanfs.FS
	Scopes *scope.Table
}

// New writes the files to a new System.
func New(t testing.TB, files installtest.Files) *System {
	t.Helper()
	dir, err := vfs.DiskName(files.Write(t))
	if err != nil {
		t.Fatal(err)
	}
	disk := vfs.NewDisk(filescan.Options{Wants: Every})
	return &System{
		Root:   &sysroot.Root{FS: disk, Dir: dir},
		FS:     scanfs.New(t.Context(), disk, nil),
		Scopes: &scope.Table{},
	}
}

// Every accepts every processor.
func Every(target.Processor) bool { return true }

// Name returns the full name for a path inside the system.
func (s *System) Name(inside string) string { return path.Join(s.Root.Dir, inside) }

// Rel is the reverse of [System.Name]. It also takes a displayed path.
func (s *System) Rel(name string) string {
	name = strings.TrimPrefix(name, s.FS.Display(s.Root.Dir))
	name = strings.TrimPrefix(name, s.Root.Dir)
	return strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/")
}

// Env returns an environment with these NAME=VALUE entries. Their paths are inside the system.
func (s *System) Env(variables ...string) scanfs.Env {
	return scanfs.Env{Root: s.Root, Variables: variables}
}

// Walk walks paths inside the system.
func (s *System) Walk(inside ...string) *walk.Result {
	var args []string
	for _, arg := range inside {
		args = append(args, s.Name(arg))
	}
	return walk.Walk(s.FS, s.Root, s.Scopes, args)
}

// File returns a binary or a file of GPU code, as if the user had named it.
func (s *System) File(t testing.TB, inside string) *scope.File {
	t.Helper()
	files := s.Walk(inside).Files
	if len(files) != 1 {
		t.Fatalf("%s gives %d files, want 1", inside, len(files))
	}
	return files[0]
}
