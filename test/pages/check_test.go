package pages_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const attachableBytes = 200_000

var rdna = []string{"gfx1030", "gfx1100"}

// showCheck opens the page of a check, which must have every line of the text, and be small.
func (b *browser) showCheck(status int, args ...string) {
	b.t.Helper()
	page := b.show(status, append([]string{"check"}, args...)...)
	b.eval(`all(".copy").forEach((button) => { button.hidden = true; })`)
	details := strings.ReplaceAll(b.text("#details"), " ", "")
	b.eval(`all(".copy").forEach((button) => { button.hidden = false; })`)
	for line := range strings.Lines(page.text) {
		line = strings.ReplaceAll(oneLine(strings.TrimPrefix(line, "== ")), " ", "")
		if !strings.Contains(details, line) && !strings.HasPrefix(line, "-v") { // the page has room for more
			b.t.Errorf("the page lacks %q", line)
		}
	}
	b.expectAttachable(page)
}

func (b *browser) expectAttachable(page shown) {
	b.t.Helper()
	if size := len(hiptest.ReadFile(b.t, page.path)); size >= attachableBytes {
		b.t.Errorf("the page has %d bytes", size)
	}
	b.equal(`one("#kernels").hidden`, "true")
}

// expectCopies checks that the keyboard can copy each command. They must be given in the page's order.
func (b *browser) expectCopies(commands ...string) {
	b.t.Helper()
	for _, command := range commands {
		b.tabTo("Copy " + command)
		b.press("Enter")
		b.await(`document.activeElement.textContent === "Copied"`)
		if got := b.clipboard(); got != command {
			b.t.Errorf("the clipboard has %q, want %q", got, command)
		}
	}
}

var checkTests = []pageTest{
	{"check", func(t *testing.T, b *browser) {
		t.Chdir(testenv.Repo(t, "testdata"))
		b.showCheck(1, "kernels/libfilter.so.1", "libsample.so", "--gpu", "RX 7900 XTX,RX 7600,gfx906", "--rocm", "6.3")
		b.expect("#summary", "FAILS on 2 of 3 GPUs; OK on 1.")
		b.expect("#grid tbody", "libfilter.so.1 required OK FAILS OK", "libsample.so required OK FAILS FAILS")
		b.expectCopies("export HSA_OVERRIDE_GFX_VERSION=11.0.0")
		b.eval(`one("#grid .scroll").focus()`)
		b.press("ArrowRight")
		b.expect("#grid-detail", " on ", "built for")
	}},
	{"check-kernels", func(t *testing.T, b *browser) {
		b.show(0, "check", sample(t, "2"), "--gpu", "gfx90a", "--rocm", "6.3", "--html-kernels")
		b.expect(selectedRow, "blur<double>", "gfx90a")
		b.equal(`[one("#count").innerText, one("#bars").hidden]`, "3, worst first,true")
	}},
	{"check-unknown", func(t *testing.T, b *browser) {
		whole := hiptest.ReadFile(t, hiptest.Sample(t))
		b.showCheck(2, hiptest.Write(t, filepath.Join(t.TempDir(), "cut.so"), whole[:len(whole)/2]), "--gpu", "gfx1030")
		b.expect("#summary", "UNKNOWN on 1 of 1 GPU.")
		b.expect("#details", "truncated")
	}},
	{"check-missing", func(t *testing.T, b *browser) {
		dir := it.Files{"libapp.so": it.Beside("libapp.so", []string{"librocblas.so.4"}, rdna...)}.Write(t)
		b.showCheck(2, dir, "--gpu", "gfx1030", "--rocm", "6.3")
		b.expect("#details", "Missing: librocblas.so.4, which libapp.so needs")
	}},
	{"check-hidden", func(t *testing.T, b *browser) {
		desk := testenv.Repo(t, "testdata", "fleet", "desk1.json")
		b.showCheck(0, hiptest.Sample(t), "--machine", desk, "--rocm", "6.3", "--env", "HIP_VISIBLE_DEVICES=1")
		b.expect("#summary", "OK on 1 of 1 GPU, with GPU 0 (Radeon 780M, gfx1103) hidden by HIP_VISIBLE_DEVICES.")
	}},
	{"check-fleet", func(t *testing.T, b *browser) {
		b.showCheck(1, hiptest.Sample(t), "--machine", testenv.Repo(t, "testdata", "fleet"), "--rocm", "6.3")
		b.expect("#summary", "FAILS on 1 of 5 machines; OK on 4.")
	}},
	{"check-torch", func(t *testing.T, b *browser) {
		t.Chdir(it.Venv(it.Torch(rdna, rdna)).Write(t))
		b.showCheck(1, ".", "--gpu", "gfx1031,gfx1100")
		b.expectCopies(b.eval(`all("code").find((code) => code.textContent.includes("pip install")).textContent`))
	}},
	{"check-commands-in-sentences", func(t *testing.T, b *browser) {
		const denied = `{"schema": 1, "os": "linux", "devices": [{"backend": "kfd", "target": "gfx1030", "amd": true, "access": "denied"}]}`
		machine := hiptest.Write(t, filepath.Join(t.TempDir(), "denied.json"), []byte(denied))
		b.showCheck(1, hiptest.Sample(t), "--machine", machine, "--rocm", "6.3")
		b.expectCopies("sudo usermod -aG render,video $USER")

		b.showCheck(1, it.Files{
			"torch/version.py":          []byte("__version__ = '2.5.1+cu124'\ncuda = '12.4'\nhip = None\n"),
			"torch/lib/libtorch_cpu.so": it.Beside("libtorch_cpu.so", nil),
		}.Write(t), "--gpu", "gfx1030")
		b.expectCopies("pip uninstall torch torchvision torchaudio")
	}},
	{"check-no-gpu", func(t *testing.T, b *browser) {
		machine := hiptest.Write(t, filepath.Join(t.TempDir(), "desk.json"), hiptest.ReadFile(t, testenv.Repo(t, "testdata", "fleet", "desk1.json")))
		b.showCheck(1, hiptest.Sample(t), "--machine", machine, "--rocm", "6.3", "--env", "HIP_VISIBLE_DEVICES=7")
		b.expect("#summary", "FAILS A program would see no GPU, with GPU 0")
		b.expectCopies("unset HIP_VISIBLE_DEVICES")
	}},
	{"check-large", func(t *testing.T, b *browser) {
		// Each environment is an install. Only the last fails on gfx1100, and the page must keep it.
		files := it.Files{}
		for i := range 150 {
			targets := rdna
			if i == 149 {
				targets = rdna[:1]
			}
			venv := it.Venv(it.Torch(targets, targets))
			files = it.Merge(files, venv.In(fmt.Sprintf("environment-%03d", i)))
		}
		t.Chdir(files.Write(t))
		page := b.show(1, "check", ".", "--gpu", "gfx1100")
		b.expectAttachable(page)
		b.expect("#details", "environment-149", "not built for gfx1100", "more installs, with no worse verdict")
		b.expect("#grid tbody tr", "environment-149", "FAILS")
		b.expectAttachable(b.show(1, "check", "environment-000", "environment-001", "environment-149", "--gpu", "RDNA1,RDNA2,RDNA3,RDNA4,CDNA2,CDNA3"))
	}},
	{"check-rocblas", func(t *testing.T, b *browser) {
		t.Chdir(testenv.Debian(t, "trixie", "librocblas0"))
		b.showCheck(1, ".", "--gpu", "gfx90a,gfx1201", "--no-deps")
		b.equal(`one("#bars").hidden`, "true") // only part of its kernel directory is read
	}},
}
