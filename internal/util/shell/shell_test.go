package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

func TestARealShellGetsTheWordsBack(t *testing.T) {
	words := []string{"", "torch==2.5.1+rocm6.2", "a b", "it's", "$HOME", "`echo`", "a;b", "*", "~", `\`, "x()(64bit)", "#"}
	out := testenv.Run(t, t.TempDir(), testenv.Tool(t, "sh"), "-c", `printf '%s\n' `+shell.Join(target.Linux, words...))
	if got := strings.Split(strings.TrimSuffix(out, "\n"), "\n"); !slices.Equal(got, words) {
		t.Errorf("got %q, want %q", got, words)
	}
}

func TestWindows(t *testing.T) {
	got := shell.Join(target.Windows, `C:\venv\python.exe`, `C:\My Models`, `a"&b`, "%PATH%")
	if want := `C:\venv\python.exe "C:\My Models" "a?&b" "?PATH?"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
