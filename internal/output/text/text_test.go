package text

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/target"
)

// The whole output of each command is in test/golden. These tests cover colour, and the helpers' edge cases.

func printed(t *testing.T, colour bool, write func(*Printer)) string {
	t.Helper()
	var out strings.Builder
	p := NewPrinter(&out, colour)
	write(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableAlignsWhatIsSeen(t *testing.T) {
	tab := &table{indent: " ", rightAligned: []int{1}}
	tab.row(bad("é"), plain("1"), plain("x"))
	tab.row(plain("a\n"), good("100"), plain(""))
	for colour, want := range map[bool]string{
		false: " é      1  x\n a\\n  100\n",
		true:  " \x1b[31mé\x1b[0m      1  x\n a\\n  \x1b[32m100\x1b[0m\n",
	} {
		if got := printed(t, colour, func(p *Printer) { p.table(tab) }); got != want {
			t.Errorf("with colour %t:\ngot  %q\nwant %q", colour, got, want)
		}
	}
}

func TestCheckUsesTheInstallsShell(t *testing.T) {
	gpu := compat.GPU{
		Name: "gfx1031", Target: target.ID{Processor: "gfx1031"}, Verdict: compat.Fails, Cause: "no code",
		Fixes: []compat.Fix{
			{Summary: "Override", Env: map[string]string{"B": "2", "A": "1"}, Risk: "Risky.", RiskLevel: compat.LowRisk},
			{Summary: "unset C", Unset: []string{"C"}, Risk: "Safe.", RiskLevel: compat.NoRisk},
		},
	}
	c := &report.Check{Report: &compat.Report{
		Verdict:  compat.Fails,
		Installs: []compat.Install{{OS: target.Windows}},
		Machines: []compat.Machine{{GPUs: []compat.GPU{gpu}}},
		GPUs:     []compat.GPU{gpu},
	}}
	want := `FAILS  gfx1031: no code

Best fix:  Override
           set A=1
           set B=2
           Risky.
Or:        unset C
           set C=
`
	if diff := cmp.Diff(want, printed(t, false, func(p *Printer) { p.Check(c, false) })); diff != "" {
		t.Error(diff)
	}
}

func TestExcerptPointsAtTheColumn(t *testing.T) {
	long := strings.Repeat("x", 100)
	for _, c := range []struct {
		line   string
		column int
		want   string
	}{
		{"é\x1b\tz", 4, "  é\\x1b z\n        ^"},
		{"ab", 9, "  ab\n    ^"},
		{long + "!" + long, 101, "  " + long[:60] + "!" + long[:59] + "\n" + strings.Repeat(" ", 62) + "^"},
	} {
		if got := strings.Join(Excerpt(&report.SourceError{Err: errors.New("bad"), Line: c.line, Column: c.column}), "\n"); got != c.want {
			t.Errorf("column %d of %q:\n%s\nwant:\n%s", c.column, c.line, got, c.want)
		}
	}
}

func TestDirToAbbreviate(t *testing.T) {
	const dir = "venv/lib/python3.12/site-packages/torch"
	name := strings.Repeat("n", 40)
	for want, paths := range map[string][]string{
		dir: {dir + "/lib/" + name, "short.so", dir + "/" + name},
		"":  {dir + "/" + name, "venv/other/" + name + name},
	} {
		if got := dirToAbbreviate(paths); got != want {
			t.Errorf("%q: got %q, want %q", paths, got, want)
		}
	}
	if got := dirToAbbreviate([]string{dir + "/ggml/backends0/libggml-hip.so", dir + "/lib/librocsparse.so.1.0"}); got != "" {
		t.Errorf("%q is left out, although another path is nearly as long", got)
	}
}
