package kernels_test

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// browser drives one tab of Chromium through the DevTools protocol, over a pair of pipes.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	lastID  int
	session string
	loaded  bool
	// problems holds script errors, refusals by the page's policy, dialogs and requests for other files.
	problems []string
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	testenv.Slow(t)
	if runtime.GOOS == "windows" {
		t.Skip("needs to hand pipes to the browser")
	}
	chromium := testenv.Tool(t, "chromium")
	profile := testenv.Must(os.MkdirTemp("", "chromium")) // its helpers may write there a moment after it has gone
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--hide-scrollbars",
		"--window-size=1360,1200", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	commands, to, commandsErr := os.Pipe()
	from, replies, repliesErr := os.Pipe()
	if commandsErr != nil || repliesErr != nil {
		t.Fatal(commandsErr, repliesErr)
	}
	cmd := exec.Command(chromium, args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = commands.Close()
	_ = replies.Close()
	_ = from.SetReadDeadline(time.Now().Add(5 * time.Minute))
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	t.Cleanup(func() {
		_ = to.Close() // Chromium quits when its pipe closes
		stuck := time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		stuck.Stop()
		_ = from.Close()
		_ = os.RemoveAll(profile)
		for _, problem := range b.problems {
			t.Errorf("in the browser: %s", problem)
		}
	})
	tab := b.call("Target.createTarget", object{"url": "about:blank"})
	b.session, _ = b.call("Target.attachToTarget", object{"targetId": tab["targetId"], "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return b
}

type message struct {
	ID            int
	Method        string
	Result, Error object
	Params        json.RawMessage
}

func (b *browser) receive() (m message) {
	b.t.Helper()
	text, err := b.from.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil {
		b.t.Fatalf("reading from Chromium: %v; before that: %q", err, b.problems)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Page.javascriptDialogOpening":
		b.t.Fatalf("the page opened a dialog: %s", m.Params)
	case "Runtime.exceptionThrown", "Log.entryAdded":
		b.problems = append(b.problems, string(m.Params))
	case "Network.requestWillBeSent":
		if params := string(m.Params); !strings.Contains(params, `"type":"Document"`) && !strings.Contains(params, `"url":"data:`) {
			b.problems = append(b.problems, params)
		}
	}
	return m
}

func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.lastID++
	request := object{"id": b.lastID, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	testenv.Must(b.to.Write(append(testenv.Must(json.Marshal(request)), 0)))
	for {
		m := b.receive()
		if m.ID != b.lastID {
			continue
		}
		if m.Error != nil {
			b.t.Fatalf("%s: %v", method, m.Error)
		}
		return m.Result
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.loaded = false
	b.call("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: path}).String()})
	for !b.loaded {
		b.receive()
	}
}

// eval returns the value of an expression as text, once the page has drawn a frame.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	reply := b.call("Runtime.evaluate", object{
		"expression": "new Promise(requestAnimationFrame).then(() => String(" + expression + "))", "awaitPromise": true,
	})
	result, _ := reply["result"].(object)
	text, ok := result["value"].(string)
	if !ok {
		b.t.Fatalf("%s: %v", expression, reply)
	}
	return text
}

// expect checks that the visible text of the first element that matches has each of the texts.
func (b *browser) expect(selector string, texts ...string) {
	b.t.Helper()
	got := b.eval("document.querySelector(" + string(testenv.Must(json.Marshal(selector))) + ").innerText")
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), text) {
			b.t.Errorf("%s lacks %q: %q", selector, text, got)
		}
	}
}

// press presses keys: named ones, or single characters.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	codes := map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, " ": 32, "PageDown": 34, "End": 35, "Home": 36, "ArrowRight": 39, "ArrowDown": 40}
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]})
	}
}

// tabTo presses Tab until the focus is on the element whose ID or text is given.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	for range 60 {
		if b.eval("document.activeElement.id || document.activeElement.textContent.slice(0, 40)") == name {
			return
		}
		b.press("Tab")
	}
	b.t.Fatalf("Tab never reaches %s", name)
}
