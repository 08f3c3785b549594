package kernels_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const selectedRow = `#table tr[aria-selected="true"]`

func sample(t *testing.T, release string) string {
	return testenv.Repo(t, "testdata", "kernels", "libfilter.so."+release)
}

// show runs a command with --html and opens its page. The flag must change nothing else.
func (b *browser) show(status int, args ...string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "page.html")
	result := clitest.Run(b.t, append(args, "--html", path)...)
	result.Expect(b.t, status)
	if without := clitest.Run(b.t, args...); result != without {
		b.t.Errorf("with --html:\n%+v\nwithout:\n%+v", result, without)
	}
	b.open(path)
}

// screenshot saves a screenshot, if GFXKIT_SCREENSHOTS names a directory for them.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("GFXKIT_SCREENSHOTS"); dir != "" {
		size, _ := b.call("Page.getLayoutMetrics", nil)["cssContentSize"].(object)
		size["scale"] = 1
		data, _ := b.call("Page.captureScreenshot", object{"clip": size, "captureBeyondViewport": true})["data"].(string)
		hiptest.Write(b.t, filepath.Join(dir, name+".png"), testenv.Must(base64.StdEncoding.DecodeString(data)))
	}
}

func TestPages(t *testing.T) {
	b := startBrowser(t)
	run := func(name string, test func(t *testing.T)) {
		b.t = t
		t.Run(name, func(sub *testing.T) {
			b.t = sub
			test(sub)
			b.screenshot(name)
		})
	}
	run("keyboard", func(t *testing.T) {
		b.show(0, "kernels", sample(t, "2"))
		b.expect(selectedRow, "blur<double>", "gfx90a")
		b.tabTo("LDS")
		b.press("Enter")
		b.expect(selectedRow, "transpose", "16,640")
		b.press("/", "t", "r", "a", "n", "s", " ", "f", "l", "o", "a", "t")
		b.expect("#count", "3 of 9")
		b.tabTo("target")
		b.press("ArrowDown")
		b.expect("#count", "1 of 9")
		b.expect("#chosen", "transpose(float*)", "3 of 8 waves per SIMD, limited by LDS", "256 fewer bytes of LDS")
		// On gfx90a 64 KiB of LDS hold n blocks of 256, each one wave on every SIMD, up to 65536/n bytes.
		if got := b.eval(`document.querySelectorAll("#curves svg")[1].ariaLabel`); !strings.Contains(got, "up to 16,384 bytes: 4 waves; up to 21,845 bytes: 3 waves") {
			t.Errorf("the curve of LDS is %s", got)
		}
		b.tabTo("spills")
		b.press(" ")
		b.expect("#count", "0 of 9")
		b.press(" ")
	})
	run("themes", func(t *testing.T) {
		const background = "getComputedStyle(document.body).backgroundColor"
		b.show(0, "inspect", sample(t, "1"), sample(t, "2"))
		b.expect("#grid", "libfilter.so.1", "libfilter.so.2", "gfx906", "gfx1201")
		light := b.eval(background)
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
		dark := b.eval(background)
		b.screenshot("dark")
		b.tabTo("theme")
		b.press("Enter")
		if again := b.eval(background); dark == light || again != light {
			t.Errorf("light is %s, dark %s, and light by the button %s", light, dark, again)
		}
		b.call("Emulation.setEmulatedMedia", nil)
	})
	run("check", func(t *testing.T) {
		b.show(1, "check", sample(t, "1"), hiptest.Sample(t), "--gpu", "RX 7900 XTX,RX 7600,gfx906", "--rocm", "6.3")
		b.expect("#findings", "OK", "FAILS", "HSA_OVERRIDE_GFX_VERSION=11.0.0")
		b.expect("#grid tbody", "libfilter.so.1 required OK FAILS OK", "libsample.so required OK FAILS FAILS")
		b.expect("#bars", "gfx906", "gfx1030")
		b.eval(`document.querySelector("#grid .scroll").focus()`)
		b.press("ArrowRight")
		b.expect("#grid-detail", " on ")
	})
	run("diff", func(t *testing.T) {
		b.show(1, "diff", sample(t, "1"), sample(t, "2"))
		b.expect("#summary", "REGRESSION", "1 target lost")
		b.expect("#grid tbody", "lost kept kept gained")
		b.expect(selectedRow, "worse", "blur<double>", "0 → ")
		if got := b.eval(`[...document.querySelectorAll("#table td.number")].filter((cell) => cell.scrollWidth > cell.clientWidth).length`); got != "0" {
			t.Errorf("%s figures are truncated", got)
		}
	})
	run("nothing", func(t *testing.T) {
		b.show(2, "kernels", filepath.Join(t.TempDir(), "missing.so"))
		b.expect("#problems", "missing.so")
	})
	run("markup", func(t *testing.T) {
		data := hiptest.ReadFile(t, sample(t, "2"))
		blur := []byte("_Z4blurIdEvPVKT_PS0_")
		data = bytes.ReplaceAll(data, blur, []byte("</script><i id=x>\u202e"))
		b.show(0, "kernels", hiptest.Write(t, filepath.Join(t.TempDir(), "<", "title><!--<script>{{data}}{{script}}<i id=x>.so"), data))
		b.expect(selectedRow, `</script><i id=x>\u{202e}`)
		b.expect("h1", "</title><!--<script>{{data}}{{script}}<i id=x>.so")
		if got := b.eval(`document.querySelectorAll("#x, script").length`); got != "2" {
			t.Errorf("the page has %s scripts and injected elements, not its own 2", got)
		}
	})
	run("rocsparse", func(t *testing.T) {
		library := testenv.DebianLibrary(t, "librocsparse0", "librocsparse.so.0")
		t.Chdir(filepath.Dir(library))
		b.show(0, "kernels", filepath.Base(library))
		b.expect("#count", "88,137")
		b.screenshot("report")
		b.tabTo("table")
		b.press("End")
		if got := b.eval(`[document.querySelectorAll("#table tr").length, document.querySelector('` + selectedRow + `').ariaRowIndex]`); got != "13,88138" {
			t.Errorf("the rows in the page, and the chosen one's number: %s", got)
		}
		b.eval(`document.getElementById("viewport").scrollTop = 28000`)
		if got := b.eval(`document.querySelector("#table tbody tr").ariaRowIndex`); got != "1002" {
			t.Errorf("scrolling by 1000 rows shows row %s", got)
		}
		b.tabTo("V spills")
		b.press("Enter")
		if got := b.eval(`document.querySelectorAll("#table td.bad").length`); got != "6" {
			t.Errorf("%s kernels on top spill VGPRs", got)
		}
	})
	b.t = t
}
