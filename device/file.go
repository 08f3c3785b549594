package device

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/target"
)

// fileSchema is the version of the machine file.
const fileSchema = 1

// machineFile is the JSON that "gfxkit detect --json" prints.
type machineFile struct {
	Schema   int             `json:"schema"`
	OS       target.OS       `json:"os,omitempty"`
	Devices  []deviceRecord  `json:"devices"`
	Backends []BackendStatus `json:"backends"`
	Env      Env             `json:"env"`
	Notes    []string        `json:"notes"`
}

// deviceRecord spares scripts from cutting the processor out of the target ID.
type deviceRecord struct {
	Device
	Processor target.Processor `json:"processor,omitempty"`
}

// Save writes m as a machine file, which [Read] and "gfxkit --machine" take.
// The file holds neither m's name nor any UUID.
func (m Machine) Save(w io.Writer) error {
	file := machineFile{
		Schema: fileSchema, OS: m.OS, Env: m.Env.With(nil), Devices: make([]deviceRecord, len(m.Devices)),
		Backends: append([]BackendStatus{}, m.Backends...), Notes: append([]string{}, m.Notes...),
	}
	for i, d := range m.Devices {
		file.Devices[i] = deviceRecord{d, d.Target.Processor}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

func parseMachineFile(data []byte) (Machine, error) {
	var file machineFile
	if err := json.NewDecoder(bytes.NewReader(data)).Decode(&file); err != nil {
		return Machine{}, err
	}
	if file.Schema != fileSchema {
		return Machine{}, fmt.Errorf("schema %d", file.Schema)
	}
	if file.Devices == nil {
		return Machine{}, errors.New("no devices")
	}
	m := Machine{OS: file.OS, Env: file.Env, Backends: file.Backends, Notes: file.Notes}
	for _, record := range file.Devices {
		m.Devices = append(m.Devices, record.Device)
	}
	return m, nil
}

func parse(data []byte) (Machine, error) { return parseMachineFile(data) }
