package device

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/format/pdsh"
	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

const (
	// maxWholeSize is far more than any tool prints about the largest machine.
	maxWholeSize = 16 << 20
	// logStartSize is how much of a longer text is read whole, and the other two end an endless one.
	logStartSize = 256 << 10
	maxLogSize   = 256 << 20
	maxLogLines  = 4 << 20
)

// Read reads a machine file, alone or inside a report, or text that describes GPUs: the output of a tool
// such as rocminfo, lspci, inxi or wmic, the log of a program such as llama.cpp, Ollama or ComfyUI, or
// an error message. A GPU that the text names is among the devices, or else in the machine's Notes.
// What is passed over, such as an unknown key of a machine file, is in its Warnings. So is a line that
// was wrapped or reflowed; if a GPU is seen to be lost by that, Read fails.
//
// The output of pdsh or clush gives a machine that is named after its host, or a [*FleetError] if there are several.
func Read(r io.Reader) (Machine, error) {
	var buf bytes.Buffer
	if err := readInput(&buf, r); err != nil {
		return Machine{}, err
	}
	return parse(buf.Bytes())
}

// readInput replaces the contents of buf with those of r. Of a long log it keeps the start, and the
// later lines that may describe a GPU. The output of a fleet is kept whole.
func readInput(buf *bytes.Buffer, r io.Reader) error {
	buf.Reset()
	if n, err := buf.ReadFrom(io.LimitReader(r, maxWholeSize+1)); err != nil || n <= maxWholeSize {
		return err
	}
	end := bytes.LastIndexByte(buf.Bytes()[:logStartSize], '\n') + 1
	rest := &io.LimitedReader{R: r, N: maxLogSize - maxWholeSize}
	if startsWithHosts(buf.Bytes()[:end]) {
		if _, err := buf.ReadFrom(rest); err != nil || rest.N > 0 {
			return err
		}
		return errors.New("too large for the output of a fleet; split it by hosts, or gather it with 'dshbak -c'")
	}
	lines := bufio.NewScanner(io.MultiReader(bytes.NewReader(bytes.Clone(buf.Bytes()[end:])), rest))
	lines.Buffer(nil, maxWholeSize)
	buf.Truncate(end)
	keywords := pasted.Keywords()
	count := 0
	for ; count < maxLogLines && buf.Len() <= maxWholeSize && lines.Scan(); count++ {
		if line := lines.Text(); strutil.ContainsOneOf(line, keywords...) {
			buf.WriteString(line + "\n")
		}
	}
	// In UTF-16, or in a file that is not text, no keyword would be found.
	isBinary := bytes.IndexByte(buf.Bytes()[:end], 0) >= 0
	isEndless := rest.N == 0 || count == maxLogLines
	if buf.Len() > maxWholeSize || isEndless || isBinary || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("too large for a machine file or a tool's output; give the part that lists the GPUs")
	}
	return lines.Err()
}

// parse reads a machine file or pasted text.
func parse(data []byte) (Machine, error) {
	if name := archiveName(data); name != "" {
		return Machine{}, fmt.Errorf("not a description of a machine, but an archive (%s); "+
			"unpack it, and give the file or the directory", name)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return Machine{}, err
	}
	if !bytes.HasPrefix(text, []byte("{")) {
		hosts, err := pdsh.Split(string(text))
		if err != nil {
			return Machine{}, err
		}
		if len(hosts) > 0 {
			return parseHosts(hosts)
		}
	}
	return parseOneMachine(text)
}

// parseOneMachine reads the UTF-8 text of one machine.
func parseOneMachine(text []byte) (Machine, error) {
	// An intact machine file must not be cleaned: that would take backquotes and the like out of its strings.
	if trimmed := bytes.TrimSpace(text); bytes.HasPrefix(trimmed, []byte("{")) {
		if m, rest, err := parseMachineFile(trimmed); err == nil {
			if len(rest) > 0 {
				m.warn(fmt.Sprintf("the text after the machine file is ignored: %.40q", bytes.TrimSpace(rest)))
			}
			return m, nil
		}
	}
	if m, ok := findMachineFile(pasted.Unquote(string(text))); ok {
		return m, nil
	}
	return parsePasted(string(text))
}

// archiveName returns the format of an archive that holds its files uncompressed, so that they
// would be read as the text of one machine. It returns "" for other data.
// The packages of those formats are not used, because they would link decompressors and cgo into this one.
func archiveName(data []byte) string {
	for _, format := range []struct {
		name, magic string
		offset      int
	}{
		{"tar", "ustar", 257}, {"zip", "PK\x03\x04", 0}, {"cpio", "07070", 0}, {"cpio", "\xc7\x71", 0},
	} {
		hasMagic := len(data) > format.offset && bytes.HasPrefix(data[format.offset:], []byte(format.magic))
		if hasMagic && bytes.IndexByte(data, 0) >= 0 {
			return format.name
		}
	}
	if bytes.HasPrefix(data, []byte("!<arch>\n")) {
		return "ar"
	}
	// The oldest tar format has no magic number. After the name, its header has octal numbers that end in NULs.
	const numbersStart, numbersEnd = 100, 156
	if len(data) > numbersEnd {
		numbers := data[numbersStart:numbersEnd]
		if len(bytes.Trim(numbers, "01234567 \x00")) == 0 && bytes.Contains(numbers, []byte("\x0000")) {
			return "tar"
		}
	}
	return ""
}

// parsePasted reads text that holds a machine file once it is cleaned, or else the output of tools.
func parsePasted(raw string) (Machine, error) {
	doc := pasted.Read(raw)
	text := doc.Readings[0].Text
	if strings.TrimSpace(text) == "" {
		return Machine{}, errors.New("it is empty")
	}
	if m, ok := findMachineFile(text); ok {
		return m, nil
	}
	start := strings.Index("\n"+text, "\n{")
	if start < 0 && hasDeviceList([]byte(text)) {
		return Machine{}, errors.New("a machine file must start a line, and cannot be in a JSON list; " +
			"put each in a file of its own")
	}
	if start < 0 || !strutil.ContainsOneOf(text, `"schema"`, `"backends"`, `"processor"`) {
		return machineFromDocument(doc)
	}
	// It is a broken machine file, unless it is a tool's JSON or a log that has some.
	_, _, err := parseMachineFile([]byte(strings.TrimSpace(text[start:])))
	if errors.Is(err, errNotMachineFile) || !strutil.ContainsOneOf(text, `"schema"`, `"devices"`) {
		isMention := func(l *pasted.Listing) bool { return l.Tool.IsMention() }
		for i, r := range doc.Readings {
			doc.Readings[i].Listings = slices.DeleteFunc(r.Listings, isMention)
		}
		if m, err := machineFromDocument(doc); err == nil {
			return m, nil
		}
	}
	return Machine{}, cmp.Or(err, errNotMachineFile)
}

// findMachineFile reads a machine file that starts a line of text. A report may have other JSON before it.
func findMachineFile(text string) (Machine, bool) {
	const maxAttempts = 32
	if !strings.Contains(text, `"devices"`) {
		return Machine{}, false
	}
	whole := []byte("\n" + text)
	data := whole
	for range maxAttempts {
		start := bytes.Index(data, []byte("\n{"))
		if start < 0 {
			break
		}
		data = data[start+1:]
		var object struct{ Schema, Devices json.RawMessage }
		decoder := json.NewDecoder(bytes.NewReader(data))
		if decoder.Decode(&object) != nil {
			continue
		}
		if object.Schema != nil && object.Devices != nil {
			m, after, err := parseMachineFile(data)
			if err == nil {
				m.warnOfTextAround(whole[:len(whole)-len(data)], after)
			}
			return m, err == nil
		}
		data = data[decoder.InputOffset():]
	}
	return Machine{}, false
}

// warnOfTextAround warns if the text before or after a machine file describes another machine.
func (m *Machine) warnOfTextAround(before, after []byte) {
	around := slices.Concat(before, after)
	if schemaKey.Get().Match(around) && (hasDeviceList(before) || bytes.Contains(around, []byte(`"processor"`))) {
		m.warn("another machine file in the text is corrupt or truncated, and is ignored")
		return
	}
	isKnown := func(g pastedGPU) bool {
		return g.lacksProcessor() || g.tool.Hearsay || g.tool.Repeats ||
			slices.ContainsFunc(m.Devices, func(d Device) bool { return d.Target.Processor == g.Target.Processor })
	}
	for _, l := range pasted.Parse(pasted.Clean(string(around))) {
		if others := slices.DeleteFunc(gpusInListing(l, m.OS), isKnown); len(others) > 0 {
			m.warn(fmt.Sprintf("only the machine file is read; the %s beside it also names %s",
				l.Tool.Output(), english.List(labels(others), maxNamed)))
		}
	}
}
