package pages_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// firefoxPreferences keep the browser off the network.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
`

// firefox drives one tab of Firefox through WebDriver BiDi.
type firefox struct {
	tab
	conn    *websocket.Conn
	lastID  int
	context string
}

func startFirefox(t *testing.T) driver {
	t.Helper()
	program := testenv.Tool(t, "firefox-esr")
	profile := testenv.Must(os.MkdirTemp("", "firefox")) // its helpers may write there a moment after it has gone
	hiptest.Write(t, filepath.Join(profile, "user.js"), []byte(firefoxPreferences))
	cmd := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	cmd.Env = []string{"HOME=" + profile, "PATH=" + os.Getenv("PATH"), "MOZ_CRASHREPORTER_DISABLE=1"}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // its helpers end with it
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})

	conn, _, err := websocket.Dial(t.Context(), firefoxAddress(t, profile), nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	b := &firefox{tab: tab{t: t}, conn: conn}
	b.call("session.new", object{"capabilities": object{}})
	b.context, _ = b.call("browsingContext.create", object{"type": "tab"})["context"].(string)
	b.call("session.subscribe", object{
		"events":   []string{"log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"},
		"contexts": []string{b.context},
	})
	return b
}

// firefoxAddress waits for the file in which Firefox names the port that it chose.
func firefoxAddress(t *testing.T, profile string) string {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		var server struct {
			Host string `json:"ws_host"`
			Port int    `json:"ws_port"`
		}
		data, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		if json.Unmarshal(data, &server) == nil {
			return fmt.Sprintf("ws://%s:%d/session", server.Host, server.Port)
		}
	}
	t.Fatal("Firefox did not start")
	return ""
}

func (b *firefox) call(method string, params object) object {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), 5*time.Minute)
	defer cancel()
	b.lastID++
	err := wsjson.Write(ctx, b.conn, object{"id": b.lastID, "method": method, "params": params})
	for err == nil {
		var m struct {
			ID                     int
			Method, Error, Message string
			Result                 object
			Params                 json.RawMessage
		}
		err = wsjson.Read(ctx, b.conn, &m)
		switch {
		case m.Error != "":
			b.t.Fatalf("%s: %s: %s", method, m.Error, m.Message)
		case m.ID == b.lastID:
			return m.Result
		case m.Method != "" && !isOwnRequest(m.Params):
			b.problems = append(b.problems, m.Method+": "+string(m.Params))
		}
	}
	b.t.Fatalf("%s: %v; before that: %q", method, err, b.problems)
	return nil
}

// isOwnRequest reports whether an event is the request for a page itself, or for data within it.
func isOwnRequest(params json.RawMessage) bool {
	var event struct {
		Navigation string
		Request    struct{ URL string }
	}
	_ = json.Unmarshal(params, &event)
	return event.Request.URL != "" && event.Navigation != "" || strings.HasPrefix(event.Request.URL, "data:")
}

func (b *firefox) open(address string) {
	b.t.Helper()
	b.call("browsingContext.navigate", object{"context": b.context, "url": address, "wait": "complete"})
}

func (b *firefox) back() {
	b.t.Helper()
	b.call("browsingContext.traverseHistory", object{"context": b.context, "delta": -1})
}

func (b *firefox) evaluate(promise string) object {
	b.t.Helper()
	return b.call("script.evaluate", object{"expression": promise, "target": object{"context": b.context}, "awaitPromise": true})
}

func (b *firefox) act(device string, actions ...object) {
	b.t.Helper()
	b.call("input.performActions", object{"context": b.context, "actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func (b *firefox) pressKey(key string) {
	b.t.Helper()
	if named, ok := namedKeys[key]; ok {
		key = named.webDriver
	}
	b.act("key", object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
}

func (b *firefox) paste() {
	b.t.Helper()
	const control = "\ue009"
	b.act("key", object{"type": "keyDown", "value": control}, object{"type": "keyDown", "value": "v"},
		object{"type": "keyUp", "value": "v"}, object{"type": "keyUp", "value": control})
}

func (b *firefox) clickAt(x, y int) {
	b.t.Helper()
	b.act("pointer", object{"type": "pointerMove", "x": x, "y": y},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (b *firefox) resize(width, height int) {
	b.t.Helper()
	b.call("browsingContext.setViewport", object{"context": b.context, "viewport": object{"width": width, "height": height}})
}

func (b *firefox) capture() object {
	b.t.Helper()
	return b.call("browsingContext.captureScreenshot", object{"context": b.context, "origin": "document"})
}
