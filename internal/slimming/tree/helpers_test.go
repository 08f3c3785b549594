//go:build linux

package tree_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// setUp runs a script in a new current directory, and lists the directory "in" that it makes.
func setUp(t *testing.T, script string) *tree.Tree {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Cleanup(func() { testenv.Run(t, ".", "chmod", "-R", "u+rwX", ".") })
	sh(t, "mkdir in; "+script)
	return read(t, "in")
}

func read(t *testing.T, path string) *tree.Tree {
	t.Helper()
	listed, err := tree.Read(t.Context(), path)
	must(t, err)
	return listed
}

func sh(t *testing.T, script string) string {
	t.Helper()
	return strings.TrimSpace(testenv.Run(t, ".", testenv.Tool(t, "sh"), "-ec", "export LC_ALL=C; umask 22; "+script))
}

// expect compares what a script prints, with any white space between its words.
func expect(t *testing.T, script, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Fields(want), strings.Fields(sh(t, script))); diff != "" {
		t.Errorf("%s (-want +got):\n%s", script, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can set this up")
	}
}

// shorten keeps the first three bytes of a file.
func shorten(name string) tree.Change {
	var list splice.List
	list.Copy(0, 3)
	return tree.Change{Name: name, Contents: &list}
}

func create(name, text string) tree.Change {
	var list splice.List
	list.Append([]byte(text))
	return tree.Change{Name: name, Contents: &list}
}

// meanwhile calls a function when the change has been written, and has no name yet.
func meanwhile(change tree.Change, do func() error) tree.Change {
	change.Verify = func(context.Context, io.ReaderAt, io.ReaderAt) error { return do() }
	return change
}

func apply(t *testing.T, in *tree.Tree, changes ...tree.Change) error {
	_, err := in.Apply(t.Context(), changes, nil)
	return err
}
