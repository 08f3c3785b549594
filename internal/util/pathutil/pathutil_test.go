package pathutil_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

func TestBaseName(t *testing.T) {
	for path, want := range map[string]string{
		"a.so": "a.so", "/lib/a.so": "a.so", `C:\bin\a.dll`: "a.dll", "dist/x.whl!a.so": "a.so", "lib/": "", "": "",
	} {
		if got := pathutil.BaseName(path); got != want {
			t.Errorf("BaseName(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestUnwrapPathError(t *testing.T) {
	pathErr := &fs.PathError{Op: "open", Path: "a.so", Err: fs.ErrPermission}
	for _, err := range []error{pathErr, fmt.Errorf("reading: %w", pathErr), fs.ErrPermission} {
		got := pathutil.UnwrapPathError(err)
		if !errors.Is(got, fs.ErrPermission) || got.Error() != "permission denied" {
			t.Errorf("UnwrapPathError(%v) = %v", err, got)
		}
	}
}
