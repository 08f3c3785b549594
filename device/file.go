package device

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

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
	// BadVariable follows from the rest, and is not read back.
	BadVariable string   `json:"bad_variable,omitempty"`
	Notes       []string `json:"notes"`
}

type deviceRecord struct {
	Device
	// Processor spares scripts from cutting it out of the target ID.
	Processor target.Processor `json:"processor,omitempty"`
	// Seen follows from the rest, and is not read back.
	Seen *seenRecord `json:"seen,omitempty"`
}

type seenRecord struct {
	State        Visibility `json:"state"`
	Target       string     `json:"target,omitempty"`
	HIPDevice    *int       `json:"hip_device,omitempty"`
	OverriddenBy string     `json:"overridden_by,omitempty"`
	HiddenBy     string     `json:"hidden_by,omitempty"`
}

// Save writes m as a machine file, which [Read] and "gfxkit --machine" take. The file holds
// neither m's name nor any UUID: where a variable names a GPU by UUID, it holds the GPU's index.
func (m Machine) Save(w io.Writer) error {
	view := m.View()
	file := machineFile{
		Schema: fileSchema, OS: m.OS, Env: m.envWithoutUUIDs(), BadVariable: view.BadVariable,
		Devices:  make([]deviceRecord, len(m.Devices)),
		Backends: append([]BackendStatus{}, m.Backends...), Notes: append([]string{}, m.Notes...),
	}
	gpu := 0
	for i, d := range m.Devices {
		file.Devices[i] = deviceRecord{Device: d, Processor: d.Target.Processor}
		if !d.isGPU() {
			continue
		}
		seen := view.GPUs[gpu]
		record := &seenRecord{State: seen.State, Target: seen.Target.String(), OverriddenBy: seen.OverriddenBy, HiddenBy: seen.HiddenBy}
		if number := slices.Index(view.Order, gpu); number >= 0 {
			record.HIPDevice = &number
		}
		file.Devices[i].Seen = record
		gpu++
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

// envWithoutUUIDs returns variables that have the same effect as m's on GPUs that have lost their UUIDs.
func (m Machine) envWithoutUUIDs() Env {
	env := m.Env.With(nil)
	// Whoever gains the permission sees the GPUs under the same numbers.
	open := Machine{OS: m.OS, Devices: m.GPUs()}
	for i := range open.Devices {
		if open.Devices[i].Access == Denied {
			open.Devices[i].Access = Usable
		}
	}
	for _, name := range []string{EnvROCrVisible, EnvHIPVisible, EnvCUDAVisible} {
		items := strings.Split(env[name], ",")
		open.Env = Env{}
		if list, set := m.Env[EnvROCrVisible]; set && name != EnvROCrVisible {
			open.Env[EnvROCrVisible] = list
		}
		offered := open.View().Order
		for i, item := range items {
			if !strings.Contains(strings.ToUpper(item), "GPU-") {
				continue
			}
			// An item that names no GPU ends the list, and so does -1.
			items[i], open.Env[name] = "-1", item
			if chosen := open.View().Order; len(chosen) == 1 && (m.OS != target.Windows || name != EnvROCrVisible) {
				items[i] = strconv.Itoa(slices.Index(offered, chosen[0]))
			}
		}
		if _, set := env[name]; set {
			env[name] = strings.Join(items, ",")
		}
	}
	return env
}

// errOtherJSON is the error for an object that is not a machine file.
var errOtherJSON = errors.New(`this JSON has no "devices" list, so it is not a machine file; make one with 'gfxkit detect --json'`)

// parseMachineFile reads the object that data starts with.
func parseMachineFile(data []byte) (Machine, error) {
	var file machineFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&file)
	if err != nil {
		// A later schema may give a field another type, and that must not hide the real cause.
		var head struct{ Schema int }
		if json.NewDecoder(bytes.NewReader(data)).Decode(&head) == nil {
			file.Schema = head.Schema
		}
	}
	switch {
	case file.Schema > fileSchema:
		return Machine{}, fmt.Errorf("this file has schema %d, and this gfxkit reads only schema %d; use a newer gfxkit", file.Schema, fileSchema)
	case err != nil:
		return Machine{}, damaged(data, err)
	case file.Devices == nil:
		return Machine{}, errOtherJSON
	case file.Schema != fileSchema:
		return Machine{}, fmt.Errorf(`a machine file must have "schema": %d`, fileSchema)
	case bytes.Contains(data[decoder.InputOffset():], []byte(`"devices"`)):
		return Machine{}, errors.New("this holds several machine files; put each in a file of its own, and give their folder")
	}
	return file.machine()
}

func damaged(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("damaged machine file: line %d of the JSON: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("damaged machine file: %q cannot be a %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the machine file is cut short")
	}
	return fmt.Errorf("damaged machine file: %w", err)
}

func (f machineFile) machine() (Machine, error) {
	m := Machine{OS: f.OS, Env: f.Env, Backends: f.Backends, Notes: f.Notes, Devices: make([]Device, len(f.Devices))}
	for i, record := range f.Devices {
		var err error
		if m.Devices[i], err = record.device(); err != nil {
			return Machine{}, fmt.Errorf("device %d: %w", i, err)
		}
	}
	if !slices.Contains([]target.OS{"", target.Linux, target.Windows, target.MacOS}, m.OS) {
		return Machine{}, fmt.Errorf(`"os" is %q; it must be linux, windows or macos`, m.OS)
	}
	return m, nil
}

// device checks a record, which a person may have written or edited.
func (r deviceRecord) device() (Device, error) {
	d := r.Device
	if r.Processor != "" {
		id, err := target.ParseID(strings.ToLower(string(r.Processor)))
		if err != nil {
			return Device{}, err
		}
		if d.Target = cmp.Or(d.Target, id); d.Target.Processor != id.Processor {
			return Device{}, fmt.Errorf(`"processor" is %s but "target" is %s; make them agree, or leave one out`, r.Processor, d.Target)
		}
	}
	p := d.Target.Processor
	d.AMD = d.AMD || p != ""
	switch {
	case p != "" && !isHardware(p):
		return Device{}, fmt.Errorf("%s is not a GPU's processor", p)
	case p.Known() && d.Target.Validate() != nil:
		return Device{}, d.Target.Validate()
	case d.Access != Usable && d.Access != NotPassed && d.Access != Denied && d.Access != OutsideROCm:
		return Device{}, fmt.Errorf(`"access" is %q; it must be %s, %s, %s or left out`, d.Access, NotPassed, Denied, OutsideROCm)
	case d.ComputeUnits < 0 || d.Multiprocessors < 0 || d.MemoryBytes < 0 || d.Node != nil && *d.Node < 0:
		return Device{}, errors.New("a count is negative")
	case !d.AMD && d.Backend == "" && (d.Name == "" || len(processorsNamed(d.Name)) > 0):
		return Device{}, errors.New(`it has no "processor", such as gfx1100; 'gfxkit targets NAME' gives a product's`)
	}
	return d, nil
}
