package device_test

import (
	"bytes"
	"compress/gzip"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gfxkit/gfxkit/device"
)

const (
	smallMachineFile = "{\n" + `"schema": 1, "devices": [{"processor": "gfx1100", "name": "My GPU"}]` + "\n}\n"
	smallRocminfo    = "Agent 2\nName: gfx1100\nMarketing Name: My GPU\n"
)

func expectGPU(t *testing.T, text, name string) {
	t.Helper()
	m, err := device.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if d := m.Device(0); len(m.Devices) != 1 || d.Target.Processor != "gfx1100" || d.Name != name {
		t.Errorf("got %q, want one gfx1100 named %q", m.Devices, name)
	}
}

func TestReadAcceptsTextHoweverItWasSaved(t *testing.T) {
	utf16LE := inUTF16(unicode.LittleEndian, unicode.UseBOM)
	for how, save := range map[string]func(string) string{
		"UTF-8":                   func(text string) string { return text },
		"UTF-8 with a mark":       func(text string) string { return "\ufeff" + text },
		"UTF-8 with two marks":    func(text string) string { return "\ufeff\ufeff" + text },
		"UTF-16LE":                utf16LE,
		"UTF-16BE":                inUTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE without a mark": inUTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE without a mark": inUTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-16 after UTF-8": func(text string) string {
			return "My machine:\r\n" + inUTF16(unicode.LittleEndian, unicode.IgnoreBOM)(text)
		},
		"UTF-16 with an odd byte":  func(text string) string { return utf16LE(text) + "\n" },
		"a terminating NUL":        func(text string) string { return text + "\x00" },
		"after Windows-1252 prose": func(text string) string { return "Voil\xe0:\n" + text },
		"CR line ends":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"after blank lines":        func(text string) string { return "\n\n  " + text },
		"in a code fence":          func(text string) string { return "```\n" + text + "```\n" },
	} {
		t.Run(how, func(t *testing.T) {
			expectGPU(t, save(smallMachineFile), "My GPU")
			expectGPU(t, save(smallRocminfo), "My GPU")
		})
	}
}

func TestReadKeepsTheStringsOfAMachineFile(t *testing.T) {
	const name = "`a` **b** “c” &quot; <br> \u00a0\u200b [1m"
	expectGPU(t, strings.Replace(smallMachineFile, "My GPU", name, 1), name)
}

func TestReadAcceptsUnusualMachineFiles(t *testing.T) {
	for how, text := range map[string]string{
		"padded with NULs":   smallMachineFile + strings.Repeat("\x00", 512),
		"followed by prose":  smallMachineFile + "Any ideas?",
		"capitalized keys":   `{"Schema": 1, "Devices": [{"Processor": "gfx1100", "Name": "My GPU"}]}`,
		"typographic quotes": `{“schema”: 1, “devices”: [{“processor”: “gfx1100”, “name”: “My GPU”}]}`,
	} {
		t.Run(how, func(t *testing.T) { expectGPU(t, text, "My GPU") })
	}
}

func TestReadReplacesInvalidUTF8(t *testing.T) {
	for _, text := range []string{smallMachineFile, smallRocminfo} {
		expectGPU(t, strings.Replace(text, "My GPU", "My\x99 GPU", 1), "My\ufffd GPU")
	}
	expectGPU(t, strings.Replace(smallMachineFile, "My GPU", "\xe9\x99", 1), "\ufffd\ufffd")
}

func TestLoadRejectsABinaryFileByName(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write([]byte(strings.Repeat(smallRocminfo, 10))); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"kernel.co":      "\x7fELF\x02\x01\x01\x40\x00\x00\x00amdgcn-amd-amdhsa--gfx1100\x00gfx1100\x00",
		"screenshot.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
		"rocminfo.gz":    compressed.String(),
	}
	dir := writeTree(t, files)
	for name := range files {
		path := filepath.Join(dir, name)
		_, err := device.Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path+": not a description of a machine; give a machine file") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
