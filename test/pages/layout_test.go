package pages_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var layoutTests = []pageTest{
	{"themes", func(t *testing.T, b *browser) {
		const background = "getComputedStyle(document.body).backgroundColor"
		b.show(0, "inspect", sample(t, "1"), sample(t, "2"))
		light := b.eval(background)
		if c, ok := b.driver.(*chromium); ok { // only its protocol can change the system's theme
			c.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
			if b.eval(background) == light {
				t.Error("the page does not follow the system's dark theme")
			}
			c.call("Emulation.setEmulatedMedia", nil)
		}
		b.tabTo("theme")
		b.press("Enter")
		if b.eval(background) == light {
			t.Error("the button does not change the theme")
		}
	}},
	{"phone-check", func(t *testing.T, b *browser) {
		b.resize(phoneWidth, phoneHeight)
		t.Chdir(testenv.Repo(t, "testdata"))
		b.show(1, "check", "libsample.so", "kernels/libfilter.so.1", "--machine", "fleet", "--rocm", "6.3")
		expectNarrowLayout(b)
	}},
	{"phone-commands", func(t *testing.T, b *browser) {
		b.resize(phoneWidth, phoneHeight)
		t.Chdir(it.Venv(it.Torch(rdna, rdna)).Write(t))
		b.show(1, "check", ".", "--gpu", "gfx1031")
		expectNarrowLayout(b)
		b.expect("#details", "pip install", "export HSA_OVERRIDE_GFX_VERSION=10.3.0")
		// A word of a command that is split has a box on each line.
		b.equal(`all("code").flatMap((code) => [...code.children]).filter((word) => word.getClientRects().length !== 1).length`, "0")
	}},
	{"phone-inspect", func(t *testing.T, b *browser) {
		b.resize(phoneWidth, phoneHeight)
		b.show(0, "inspect", hiptest.Sample(t), sample(t, "1"), sample(t, "2"))
		expectNarrowLayout(b)
		b.click("#table tbody tr:nth-child(1) td")
		expectInView(b, "#chosen-name", "#chosen-facts")
	}},
	{"phone-diff", func(t *testing.T, b *browser) {
		b.resize(phoneWidth, phoneHeight)
		b.show(1, "diff", sample(t, "1"), sample(t, "2"))
		expectNarrowLayout(b)
	}},
}

// expectNarrowLayout checks that the page does not scroll sideways. Wherever the grid is scrolled,
// what is seen of a column's title must stand over what is seen of its cells.
func expectNarrowLayout(b *browser) {
	b.t.Helper()
	b.equal(`document.documentElement.scrollWidth <= innerWidth`, "true")
	b.eval(`one("#grid").scrollIntoView()`)
	for _, left := range []string{"0", "1000", "60"} {
		b.eval(`one("#grid .scroll").scrollLeft = ` + left)
		b.equal(`(() => {
			const box = one("#grid .scroll").getBoundingClientRect();
			const columnAt = (x, row) => document.elementFromPoint(x, one(row).getBoundingClientRect().top + 8).closest("td, th").cellIndex;
			const apart = [];
			for (let x = Math.ceil(box.left) + 2; x < box.right - 2; x += 7) {
				if (columnAt(x, "#grid thead tr") !== columnAt(x, "#grid tbody tr")) apart.push(x);
			}
			return apart;
		})()`, "")
	}
}
