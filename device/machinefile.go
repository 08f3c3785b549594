package device

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/target"
)

// fileSchema is the version of the machine file format.
const fileSchema = 1

// machineFile is the JSON that "gfxkit detect --json" prints.
type machineFile struct {
	Schema   int             `json:"schema"`
	OS       target.OS       `json:"os,omitempty"`
	Devices  []deviceRecord  `json:"devices"`
	Backends []BackendStatus `json:"backends"`
	Env      Env             `json:"env"`
	// BadVariable is derived from the other fields, and is not read back.
	BadVariable string   `json:"bad_variable,omitempty"`
	Notes       []string `json:"notes"`
}

// deviceRecord is a device in a machine file.
type deviceRecord struct {
	Device
	// Processor saves scripts from parsing the target ID.
	Processor target.Processor `json:"processor,omitempty"`
	// Refused stands beside an Access of [OutsideROCm] for [Refused], which older releases would reject.
	Refused bool `json:"refused,omitempty"`
	// Seen is derived from the other fields, and is not read back.
	Seen *seenRecord `json:"seen,omitempty"`
}

// seenRecord is a [SeenGPU] in a machine file.
type seenRecord struct {
	State        Visibility `json:"state"`
	Target       string     `json:"target,omitempty"`
	HIPDevice    *int       `json:"hip_device,omitempty"`
	OverriddenBy string     `json:"overridden_by,omitempty"`
	HiddenBy     string     `json:"hidden_by,omitempty"`
}

// errNotMachineFile is the error for valid JSON of some other kind.
var errNotMachineFile = errors.New(`this JSON has no "devices" list, so it is not a machine file; ` +
	`make one with 'gfxkit detect --json'`)

var errSeveralMachineFiles = errors.New(
	"this holds several machine files; put each in a file of its own, and give their directory")

// parseMachineFile reads the JSON object that text starts with, and returns the text that follows it.
func parseMachineFile(text []byte) (m Machine, rest []byte, err error) {
	var file machineFile
	decoder := json.NewDecoder(bytes.NewReader(text))
	err = decoder.Decode(&file)
	if err != nil {
		// A later schema may give a field another type, and that error must not hide the real cause.
		var header struct{ Schema int }
		if json.NewDecoder(bytes.NewReader(text)).Decode(&header) == nil {
			file.Schema = header.Schema
		}
	}
	switch {
	case file.Schema > fileSchema:
		return Machine{}, nil, fmt.Errorf(
			"this file has schema %d, and this gfxkit reads only schema %d; use a newer gfxkit",
			file.Schema, fileSchema)
	case err != nil:
		return Machine{}, nil, explainJSONError(text, err)
	case file.Devices == nil:
		return Machine{}, nil, errNotMachineFile
	case file.Schema != fileSchema:
		return Machine{}, nil, fmt.Errorf(`a machine file must have "schema": %d`, fileSchema)
	case hasDeviceList(text[decoder.InputOffset():]):
		return Machine{}, nil, errSeveralMachineFiles
	}
	warnings, err := checkKeys(text)
	if err != nil {
		return Machine{}, nil, err
	}
	m, err = file.machine()
	if err != nil && len(warnings) > 0 {
		return Machine{}, nil, fmt.Errorf("%w (%s)", err, warnings[0])
	}
	m.warn(warnings...)
	m.warn(m.Env.misspellings()...)
	return m, text[decoder.InputOffset():], err
}

var (
	schemaKey  = lazy.Regexp{Pattern: `"schema"\s*:\s*\d`}
	devicesKey = lazy.Regexp{Pattern: `"devices"\s*:`}
)

// hasDeviceList reports whether text has the keys of a machine file, and not only the word "devices".
func hasDeviceList(text []byte) bool {
	return bytes.Contains(text, []byte(`"schema"`)) && schemaKey.Get().Match(text) && devicesKey.Get().Match(text)
}

// explainJSONError rewords an error from decoding text, to name the line or the key.
func explainJSONError(text []byte, err error) error {
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:min(int(syntaxErr.Offset), len(text))]
		line := 1 + bytes.Count(before, []byte("\n"))
		return fmt.Errorf("corrupt machine file: line %d of the JSON: %w", line, err)
	}
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := typeErr.Field[strings.LastIndex(typeErr.Field, ".")+1:]
		return fmt.Errorf("corrupt machine file: %q cannot be a %s", key, typeErr.Value)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the machine file is truncated")
	}
	return fmt.Errorf("corrupt machine file: %w", err)
}

// machine validates and converts the file, which a person may have written or edited.
func (f machineFile) machine() (Machine, error) {
	devices := make([]Device, len(f.Devices))
	for i, record := range f.Devices {
		d, err := record.device()
		if err != nil {
			return Machine{}, fmt.Errorf("device %d: %w", i, err)
		}
		devices[i] = d
	}
	switch f.OS {
	case "", target.Linux, target.Windows, target.MacOS:
	default:
		return Machine{}, fmt.Errorf(`"os" is %q; it must be linux, windows or macos`, f.OS)
	}
	return Machine{OS: f.OS, Devices: devices, Env: f.Env, Backends: f.Backends, Notes: f.Notes}, nil
}

// device validates and converts the record. Either of "processor" and "target" is enough.
func (r deviceRecord) device() (Device, error) {
	d := r.Device
	if r.Processor != "" {
		id, err := target.ParseID(strings.ToLower(string(r.Processor)))
		if err != nil {
			return Device{}, err
		}
		d.Target = cmp.Or(d.Target, id)
		if d.Target.Processor != id.Processor {
			return Device{}, fmt.Errorf(`"processor" is %s but "target" is %s; make them agree, or leave one out`,
				r.Processor, d.Target)
		}
	}
	if r.Refused {
		d.Access = Refused
	}
	d.AMD = d.AMD || d.Target.Processor != ""
	if err := validateDevice(&d); err != nil {
		return Device{}, err
	}
	return d, nil
}

func validateDevice(d *Device) error {
	p := d.Target.Processor
	if p != "" && !isHardware(p) {
		return fmt.Errorf("%s is not a GPU's processor", p)
	}
	if p.Known() {
		if err := d.Target.Validate(); err != nil {
			return err
		}
	}
	switch d.Access {
	case Usable, NotPassed, Denied, Refused, OutsideROCm:
	default:
		return fmt.Errorf(`"access" is %q; it must be %s, %s, %s or left out`, d.Access, NotPassed, Denied, OutsideROCm)
	}
	negativeNode := d.Node != nil && *d.Node < 0
	if d.ComputeUnits < 0 || d.Multiprocessors < 0 || min(d.MemoryBytes, d.VRAMBytes, d.GTTBytes) < 0 || negativeNode {
		return errors.New("a count is negative")
	}
	if d.AMD || d.Backend != "" {
		return nil
	}
	// The record was written by hand. Unless it names another vendor's device, it lacks its processor.
	if d.Name == "" || d.PCIID.Vendor == target.VendorAMD || len(processorsForName(d.Name)) > 0 {
		return errors.New(`it has no "processor", such as gfx1100; 'gfxkit targets NAME' looks it up`)
	}
	return nil
}
