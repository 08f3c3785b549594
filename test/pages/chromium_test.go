package pages_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// chromium drives one tab of Chromium through the DevTools protocol, over a pair of pipes.
type chromium struct {
	tab
	to      *os.File
	from    *bufio.Reader
	lastID  int
	session string
	loaded  bool
}

func startChromium(t *testing.T) driver {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs to hand pipes to the browser")
	}
	program := testenv.Tool(t, "chromium")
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
	cmd := exec.Command(program, args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = commands.Close()
	_ = replies.Close()
	_ = from.SetReadDeadline(time.Now().Add(20 * time.Minute))
	b := &chromium{tab: tab{t: t}, to: to, from: bufio.NewReader(from)}
	t.Cleanup(func() {
		_ = to.Close() // Chromium quits when its pipe closes
		stuck := time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		stuck.Stop()
		_ = from.Close()
		_ = os.RemoveAll(profile)
	})
	created := b.call("Target.createTarget", object{"url": "about:blank"})
	b.session, _ = b.call("Target.attachToTarget", object{"targetId": created["targetId"], "flatten": true})["sessionId"].(string)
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

func (b *chromium) receive() (m message) {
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

func (b *chromium) call(method string, params object) object {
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

func (b *chromium) open(address string) {
	b.t.Helper()
	b.loaded = false
	b.call("Page.navigate", object{"url": address})
	for !b.loaded {
		b.receive()
	}
}

func (b *chromium) back() {
	b.t.Helper()
	history := b.call("Page.getNavigationHistory", nil)
	entries, _ := history["entries"].([]any)
	current, _ := history["currentIndex"].(float64)
	previous, _ := entries[int(current)-1].(object)
	b.loaded = false
	b.call("Page.navigateToHistoryEntry", object{"entryId": previous["id"]})
	for !b.loaded {
		b.receive()
	}
}

func (b *chromium) evaluate(promise string) object {
	b.t.Helper()
	return b.call("Runtime.evaluate", object{"expression": promise, "awaitPromise": true})
}

func (b *chromium) pressKey(key string) {
	b.t.Helper()
	event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": namedKeys[key].windowsCode}
	switch {
	case len(key) == 1:
		event["text"] = key
	case key == "Enter":
		event["text"] = "\r"
	}
	b.call("Input.dispatchKeyEvent", event)
	b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": namedKeys[key].windowsCode})
}

func (b *chromium) paste() {
	b.t.Helper()
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "commands": []string{"paste"}})
}

func (b *chromium) clickAt(x, y int) {
	b.t.Helper()
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

func (b *chromium) resize(width, height int) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

func (b *chromium) capture() object {
	b.t.Helper()
	size, _ := b.call("Page.getLayoutMetrics", nil)["cssContentSize"].(object)
	size["scale"] = 1
	return b.call("Page.captureScreenshot", object{"clip": size, "captureBeyondViewport": true})
}
