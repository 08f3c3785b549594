package pages_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const selectedRow = `#table tr[aria-selected="true"]`

func sample(t *testing.T, release string) string {
	return testenv.Repo(t, "testdata", "kernels", "libfilter.so."+release)
}

var kernelsTests = []pageTest{
	{"keyboard", func(t *testing.T, b *browser) {
		b.show(0, "kernels", sample(t, "2"))
		b.expect(selectedRow, "blur<double>", "gfx90a")
		b.expect("#chosen-facts", "It spills 5 VGPRs.", "__launch_bounds__(", "lifts the cap")
		b.tabTo("LDS")
		b.press("Enter")
		b.expect(selectedRow, "transpose", "16,640")
		b.press(strings.Split("/trans float", "")...)
		b.expect("#count", "3 of 9")
		b.tabTo("target")
		b.press("ArrowDown")
		b.expect("#count", "1 of 9")
		b.expect("#chosen", "transpose(float*)", "3 of 8 waves per SIMD, limited by LDS", "256 fewer bytes of LDS")
		// On gfx90a 64 KiB of LDS hold n blocks of 256, each one wave on every SIMD, up to 65536/n bytes.
		const want = "up to 16,384 bytes: 4 waves; up to 21,845 bytes: 3 waves"
		if got := b.eval(`all("#curves svg")[1].ariaLabel`); !strings.Contains(got, want) {
			t.Errorf("the curve of LDS is %s", got)
		}
		b.tabTo("kind")
		b.press("ArrowDown")
		b.expect("#count", "0 of 9")
	}},
	{"back", func(t *testing.T, b *browser) {
		b.show(0, "kernels", sample(t, "2"))
		b.tabTo("VGPRs")
		b.press("Enter", "Enter")
		b.press(strings.Split("/blur", "")...)
		b.tabTo("target")
		b.press("ArrowDown", "ArrowDown")
		b.expect("#count", "1 of 9")
		b.await(`history.state.values[1] === "gfx1100"`)
		const state = `[all("#search, #target, #kind").map((c) => c.value), one("#count").innerText, one("[aria-sort]").ariaSort, one("#table").innerText]`
		before := b.eval(state)
		b.openFile(hiptest.Write(t, filepath.Join(t.TempDir(), "other.html"), []byte("<!DOCTYPE html><meta charset=utf-8><p>Elsewhere")))
		b.back()
		b.await(`document.readyState === "complete" && one("#table") !== null`)
		b.equal(state, before)
	}},
	{"refused", func(t *testing.T, b *browser) {
		// The source bounds transpose to 256 work-items, and there are three targets.
		page := b.show(0, "kernels", sample(t, "2"), "--block", "512")
		if !strings.Contains(page.text, "3 kernels cannot be launched") {
			t.Errorf("the text says:\n%s", page.text)
		}
		b.tabTo("List the 3 cannot launch with a block of 512")
		b.press("Enter")
		b.expect("#count", "3 of 9")
		b.equal(`one("#kind").value`, "refused")
		b.expect(selectedRow, "transpose", "cannot launch")
		b.expect("#chosen-facts", "Cannot launch: a block of 512 is larger than the 256")
	}},
	{"nothing", func(t *testing.T, b *browser) {
		b.show(2, "kernels", filepath.Join(t.TempDir(), "missing.so"))
		b.expect("#problems", "missing.so")
	}},
	{"markup", func(t *testing.T, b *browser) {
		data := hiptest.ReadFile(t, sample(t, "2"))
		blur := []byte("_Z4blurIdEvPVKT_PS0_")
		data = bytes.ReplaceAll(data, blur, []byte("</script><i id=x>\u202e"))
		path := hiptest.Write(t, filepath.Join(t.TempDir(), "<", "title><!--<script>{{data}}{{script}}<i id=x>.so"), data)
		b.show(1, "check", path, "--gpu", "gfx900", "--rocm", "6.3")
		b.expect("#details", "<i id=x>.so")
		b.equal(`all("#x, script").length`, "2")
		b.show(0, "kernels", path)
		b.expect(selectedRow, `</script><i id=x>\u{202e}`)
		b.expect("h1", "</title><!--<script>{{data}}{{script}}<i id=x>.so")
		b.equal(`all("#x, script").length`, "2")
	}},
	{"rocsparse", func(t *testing.T, b *browser) {
		library := testenv.DebianLibrary(t, "librocsparse0", "librocsparse.so.0")
		t.Chdir(filepath.Dir(library))
		b.show(0, "kernels", filepath.Base(library))
		b.expect("#count", "88,137")
		b.screenshot("-report")

		b.click("#table tbody tr:nth-child(2) td")
		b.equal(`one(`+quote(selectedRow)+`).ariaRowIndex`, "3")
		expectInView(b, selectedRow, "#chosen-name", "#chosen-facts")

		b.press("End")
		b.equal(`[all("#table tr").length < 14, one(`+quote(selectedRow)+`).ariaRowIndex]`, "true,88138")
		b.eval(`one("#viewport").scrollTop = 1000 * one("#table tbody tr").offsetHeight`)
		b.await(`one("#table tbody tr").ariaRowIndex === "1002"`)
		b.equal(`all("#table .name div").filter((name) => name.scrollHeight > name.clientHeight).length`, "0")

		b.click("[data-shows=vgpr]")
		b.expect("#count", "6 of 88,137")
		b.equal(`all("#table td.bad").length`, "6")
		b.screenshot("-spills")
		sgprs := b.text("[data-shows=sgpr]")
		b.click("[data-shows=sgpr]")
		b.expect("#count", sgprs+" of 88,137")
	}},
}

func expectInView(b *browser, selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.equal(`((r) => r.top >= 0 && r.bottom <= innerHeight)(one(`+quote(selector)+`).getBoundingClientRect())`, "true")
	}
}
