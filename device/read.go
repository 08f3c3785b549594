package device

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/format/textfile"
)

// maxInputSize is far more than any tool prints about the largest machine.
const maxInputSize = 16 << 20

// Read reads a machine file, or text pasted from rocminfo, hipInfo, clinfo, amd-smi,
// rocm-smi, rocm_agent_enumerator, vulkaninfo or lspci.
func Read(r io.Reader) (Machine, error) {
	var buf bytes.Buffer
	if err := readInput(&buf, r); err != nil {
		return Machine{}, err
	}
	return parse(buf.Bytes())
}

// readInput replaces the contents of buf with those of r.
func readInput(buf *bytes.Buffer, r io.Reader) error {
	buf.Reset()
	n, err := buf.ReadFrom(io.LimitReader(r, maxInputSize+1))
	if n > maxInputSize {
		return fmt.Errorf("over %d MiB, which is too large for a machine file or a tool's output", maxInputSize>>20)
	}
	return err
}

// parse reads a machine file or pasted text.
func parse(data []byte) (Machine, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return Machine{}, err
	}
	// An intact machine file must not be cleaned: that would take backquotes and the like out of its strings.
	if bytes.HasPrefix(text, []byte("{")) {
		if m, err := parseMachineFile(text); err == nil {
			return m, nil
		}
	}
	return parsePasted(pasted.Clean(string(text)))
}

// parsePasted reads cleaned text that holds a machine file, or else the output of a tool.
func parsePasted(text string) (Machine, error) {
	if strings.TrimSpace(text) == "" {
		return Machine{}, errors.New("it is empty")
	}
	file, found := findMachineFile(text)
	if !found {
		return machineFromListings(pasted.Parse(text))
	}
	m, err := parseMachineFile([]byte(file))
	if errors.Is(err, errNotMachineFile) {
		// It may be a tool's JSON.
		if m, err := machineFromListings(pasted.Parse(text)); err == nil {
			return m, nil
		}
	}
	return m, err
}

// findMachineFile returns text from the first line that starts with "{", if text has a key of a machine file.
func findMachineFile(text string) (file string, found bool) {
	start := strings.Index("\n"+text, "\n{")
	if start < 0 || !containsAny(text, `"schema"`, `"backends"`, `"processor"`) {
		return "", false
	}
	return strings.TrimSpace(text[start:]), true
}
