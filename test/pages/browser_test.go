// Package pages_test opens the pages of --html in Chromium and in Firefox, and uses them as a reader would.
// If GFXKIT_SCREENSHOTS names a directory, it saves a picture of each there.
//
// The browsers run headless, with keyboard, mouse and clipboard, at widths of 1,360 and 390 pixels. Each line of
// check's text must be on its page. Safari, real phones and screen readers are not tested.
package pages_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// object is a message of a browser's protocol.
type object = map[string]any

// driver is what differs between the browsers' protocols.
type driver interface {
	state() *tab
	open(address string)
	back()
	// evaluate waits for a promise. Its value is in the reply's "result".
	evaluate(promise string) object
	pressKey(key string)
	paste()
	clickAt(x, y int)
	resize(width, height int)
	// capture has a PNG of the whole page in the reply's "data".
	capture() object
}

// tab is what both drivers keep.
type tab struct {
	t *testing.T
	// problems holds script errors, refusals by the page's policy, dialogs and requests for other files.
	problems []string
}

func (t *tab) state() *tab { return t }

var namedKeys = map[string]struct {
	windowsCode int
	webDriver   string
}{
	"Tab": {9, "\ue004"}, "Enter": {13, "\ue006"}, " ": {32, " "}, "End": {35, "\ue010"}, "Home": {36, "\ue011"},
	"ArrowRight": {39, "\ue014"}, "ArrowDown": {40, "\ue015"},
}

// browser is a tab, during one test.
type browser struct {
	driver
	t *testing.T
}

const (
	desktopWidth, desktopHeight = 1360, 768
	phoneWidth, phoneHeight     = 390, 664
)

// TestPages runs every test in each browser. They share one, as it takes seconds to start.
func TestPages(t *testing.T) {
	testenv.Slow(t)
	tests := slices.Concat(checkTests, kernelsTests, sizesTests, layoutTests)
	for name, start := range map[string]func(*testing.T) driver{"chromium": startChromium, "firefox": startFirefox} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			for _, test := range tests {
				t.Run(test.name, func(t *testing.T) {
					*d.state() = tab{t: t}
					b := &browser{driver: d, t: t}
					b.resize(desktopWidth, desktopHeight)
					test.run(t, b)
					b.screenshot("")
					for _, problem := range d.state().problems {
						t.Errorf("in the browser: %s", problem)
					}
				})
			}
		})
	}
}

type pageTest struct {
	name string
	run  func(*testing.T, *browser)
}

// shown is a command's text, and the file of its page.
type shown struct {
	text, path string
}

// show runs a command with --html and opens its page. The flag must change nothing else.
func (b *browser) show(status int, args ...string) shown {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "page.html")
	result := clitest.Run(b.t, append(args, "--html", path)...)
	result.Expect(b.t, status)
	textOnly := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--html-kernels" })
	if without := clitest.Run(b.t, textOnly...); result != without {
		b.t.Errorf("with --html:\n%+v\nwithout:\n%+v", result, without)
	}
	b.openFile(path)
	return shown{text: result.Stdout, path: path}
}

func (b *browser) openFile(path string) {
	b.t.Helper()
	b.open((&url.URL{Scheme: "file", Path: path}).String())
}

func (b *browser) screenshot(suffix string) {
	if dir := os.Getenv("GFXKIT_SCREENSHOTS"); dir != "" {
		name := strings.ReplaceAll(strings.TrimPrefix(b.t.Name(), "TestPages/"), "/", "-") + suffix + ".png"
		data, _ := b.capture()["data"].(string)
		hiptest.Write(b.t, filepath.Join(dir, name), testenv.Must(base64.StdEncoding.DecodeString(data)))
	}
}

// eval returns the value of an expression as text, once the page has drawn a frame.
// In it, one(selector) is the first element that matches, and all(selector) an array of all.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	reply := b.evaluate(`new Promise(requestAnimationFrame).then(() => {
		const one = (selector) => document.querySelector(selector);
		const all = (selector) => [...document.querySelectorAll(selector)];
		return String(` + expression + `);
	})`)
	result, _ := reply["result"].(object)
	text, ok := result["value"].(string)
	if !ok {
		b.t.Fatalf("%s: %v", expression, reply)
	}
	return text
}

func (b *browser) equal(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s\n got %s\nwant %s", expression, got, want)
	}
}

// await waits until an expression is true.
func (b *browser) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval(expression) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", expression)
		}
	}
}

func quote(text string) string { return string(testenv.Must(json.Marshal(text))) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// text returns the visible text of the first element that matches, on one line.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return oneLine(b.eval("one(" + quote(selector) + ").innerText"))
}

func (b *browser) expect(selector string, texts ...string) {
	b.t.Helper()
	got := b.text(selector)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Errorf("%s lacks %q: %q", selector, text, got)
		}
	}
}

// press presses keys: named ones, or single characters.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.pressKey(key)
	}
}

// tabTo presses Tab until the focus is on the element whose ID, label or text is given.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	for range 60 {
		if b.eval("((e) => e.id || e.ariaLabel || e.textContent.slice(0, 40))(document.activeElement)") == name {
			return
		}
		b.press("Tab")
	}
	b.t.Fatalf("Tab never reaches %s", name)
}

// click scrolls no further than it must to see an element, and clicks near its left edge.
func (b *browser) click(selector string) {
	b.t.Helper()
	var x, y int
	b.eval("((r) => scrollBy(0, Math.min(r.top, Math.max(0, r.bottom - innerHeight))))(one(" + quote(selector) + ").getBoundingClientRect())")
	box := b.eval("((r) => [r.left + 6, r.top + r.height / 2].map(Math.round))(one(" + quote(selector) + ").getBoundingClientRect())")
	testenv.Must(fmt.Sscanf(box, "%d,%d", &x, &y))
	b.clickAt(x, y)
}

// clipboard returns what a paste gives.
func (b *browser) clipboard() string {
	b.t.Helper()
	b.eval(`(window.before = document.activeElement, document.body.appendChild(document.createElement("textarea")).focus())`)
	b.paste()
	text := b.eval(`one("textarea").value`)
	b.eval(`(one("textarea").remove(), window.before.focus())`)
	return text
}
