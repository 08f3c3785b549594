package listing

import (
	"strings"
	"testing"
)

func TestCommonDir(t *testing.T) {
	for paths, want := range map[string]string{
		"lib/a.so":               "lib/",
		"lib/ab.so lib/ac.so":    "lib/",
		"a.whl!x.so a.whl!y/z":   "a.whl!",
		"lib/ lib/a.so":          "",
		"lib/a.so lib64/a.so":    "",
		`C:\a\b.dll C:\a\c\d.co`: `C:\a\`,
	} {
		var files []File
		for path := range strings.FieldsSeq(paths) {
			files = append(files, File{Path: path})
		}
		if got := CommonDir(files); got != want {
			t.Errorf("%s: got %q, want %q", paths, got, want)
		}
	}
}
