package pages_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var sizesTests = []pageTest{
	{"inspect", func(t *testing.T, b *browser) {
		page := b.show(0, "inspect", hiptest.Sample(t), sample(t, "1"), sample(t, "2"))
		// The text's tables give each target's size and share, and each part's total, the largest part first.
		targets := regexp.MustCompile(`(?m)^  (gfx\S+) +\d+ +(\S+ kB) +(\S+%)$`).FindAllStringSubmatch(page.text, -1)
		parts := regexp.MustCompile(`(?m)^ +(\S+ kB)  (\S+) +gfx`).FindAllStringSubmatch(page.text, -1)
		if len(targets) != 5 || len(parts) != 3 {
			t.Fatalf("the text is:\n%s", page.text)
		}
		for _, target := range targets {
			b.expect("#bars", target[1]+" "+target[2]+" "+target[3])
		}
		var totals string
		for _, part := range parts {
			totals += part[2] + " " + part[1] + ";"
		}
		b.equal(`all("#grid tbody tr").map((row) => row.cells[0].textContent + " " + row.cells[1].textContent + ";").join("")`, totals)
		b.equal(`all(".bar").map((bar) => bar.offsetWidth).every((width, i, widths) => i === 0 || width <= widths[i - 1])`, "true")
	}},
	{"diff-rocrand", func(t *testing.T, b *browser) {
		older, newer := testenv.Debian(t, "bookworm", "librocrand1"), testenv.Debian(t, "trixie", "librocrand1")
		page := b.show(1, "diff", older, newer)
		headline, _, _ := strings.Cut(page.text, "\n")
		b.expect("#summary", oneLine(headline))
		b.expect("#details", "gfx900:xnack- -> gfx900")
		b.press(strings.Split("/sobol_log_normal_distribution<double>", "")...)
		b.expect("#table", "37 → 46")
		b.equal(`all("#table td div").filter((cell) => cell.scrollWidth > cell.clientWidth).length`, "0")
	}},
	{"diff", func(t *testing.T, b *browser) {
		b.show(1, "diff", sample(t, "1"), sample(t, "2"))
		b.expect("#summary", "REGRESSION", "1 target lost")
		b.expect("#grid tbody", "lost kept kept gained")
		b.expect(selectedRow, "worse", "blur<double>", "0 → ")
		b.equal(`all("#table td.number div").filter((cell) => cell.scrollWidth > cell.clientWidth).length`, "0")
	}},
}
