package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/doctor"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// DoctorRequest asks what is wrong with one machine and the software here.
type DoctorRequest struct {
	Machine MachineSelection
	// Root, if set, is the directory to look for software in, in place of "/".
	Root string
}

// Doctor is the answer of the doctor command.
type Doctor struct {
	*doctor.Report
}

var errOneMachineOnly = errors.New("doctor examines one machine: give one --gpu or one --machine; " +
	"'gfxkit check' takes several")

// Doctor examines a machine, which need not have a GPU.
func (r *Runner) Doctor(ctx context.Context, req DoctorRequest) (*Doctor, error) {
	var machine device.Machine
	var err error
	switch selected := req.Machine; {
	case len(selected.Named)+len(selected.Paths) > 1:
		err = errOneMachineOnly
	case len(selected.Named) > 0:
		machine = selected.Named[0]
	case len(selected.Paths) > 0:
		machine, err = r.loadMachine(ctx, selected.Paths[0])
	default:
		machine, err = r.detectLocal(ctx, []device.Backend{probe.ROCmBackend()}, probe.DefaultTimeout)
	}
	if err != nil {
		return nil, err
	}
	done := r.monitor().StartTask("checking the installed software")
	defer done()
	examined, err := doctor.Examine(ctx, doctor.Options{
		Machine:  &machine,
		SameHost: req.Machine.isLocal() && req.Root == "",
		Environ:  sliceutil.NonNil(r.Scan.Environ), // nil would mean the process's own
		Env:      req.Machine.Env.Set,
		Unset:    req.Machine.Env.Unset,
		Root:     req.Root,
	})
	return &Doctor{examined}, err
}

// JSONObjects returns the machine file and the report. The answer has the fields of both.
func (d *Doctor) JSONObjects() ([]any, error) {
	var machineFile bytes.Buffer
	err := d.Machine.Save(&machineFile)
	return []any{json.RawMessage(machineFile.Bytes()), d.Report}, err
}

// Outcome is No if there is a fault, and otherwise NoAnswer if something could not be told.
func (d *Doctor) Outcome() Outcome {
	switch d.Verdict {
	case compat.OK:
		return Yes
	case compat.Fails:
		return No
	}
	return NoAnswer
}

// Headline sums the report up: "2 faults and 1 warning."
func (d *Doctor) Headline() string {
	var counts []string
	for _, severity := range []doctor.Severity{doctor.Fault, doctor.Warning, doctor.Note} {
		n := len(sliceutil.Filter(d.Findings, func(f doctor.Finding) bool { return f.Severity == severity }))
		if n > 0 {
			counts = append(counts, english.Count(n, string(severity)))
		}
	}
	lead := "No fault was found"
	switch d.Verdict {
	case compat.Fails:
		return english.List(counts, 0) + "."
	case compat.Unknown:
		lead += ", but not everything could be judged"
	}
	if len(counts) == 0 {
		return lead + "."
	}
	return lead + "; " + english.List(counts, 0) + "."
}

// SeverityLabel spells a severity as it leads a finding: "Fault:".
func SeverityLabel(severity doctor.Severity) Label {
	label := Label{Text: english.Capitalize(string(severity)) + ":", Tone: Caution}
	switch severity {
	case doctor.Fault:
		label.Tone = Bad
	case doctor.Note:
		label.Tone = Neutral
	}
	return label
}

// FindingText returns a finding's message, with the other software that it applies to.
func FindingText(f doctor.Finding) string {
	if len(f.Software) < 2 {
		return f.Message
	}
	return f.Message + " (likewise " + english.List(sliceutil.AppendUnique(nil, f.Software[1:]...), 0) + ")"
}

// Fixes words a finding's best fix and, where that is more work, the first that is only settings.
// With all set, it words every one.
func (d *Doctor) Fixes(f doctor.Finding, all bool) []Advice {
	fixes := f.Fixes
	if !all && len(fixes) > 1 {
		fixes = []compat.Fix{f.Fixes[0]}
		onlySettings := func(fix compat.Fix) bool { return len(fix.Env)+len(fix.Unset) > 0 }
		if i := slices.IndexFunc(f.Fixes, onlySettings); i > 0 {
			fixes = append(fixes, f.Fixes[i])
		}
	}
	list := advise(fixes, "Fix:", d.Machine.OS)
	for i, fix := range fixes {
		if exports := len(fix.Env) + len(fix.Unset); f.Service != "" && exports > 0 {
			list[i].Commands = slices.Concat(list[i].Commands[exports:], serviceCommands(f.Service, fix))
			list[i].SummaryIsCommand = false
		}
	}
	return list
}

// serviceCommands give a fix's variables to a systemd service. The drop-in is named to come after the user's own.
func serviceCommands(service string, fix compat.Fix) []string {
	dir := "/etc/systemd/system/" + service + rocm.ServiceExt + ".d"
	lines := strings.Split(strings.TrimSpace(SystemdDropIn.write(fix.Env, fix.Unset, target.Linux)), "\n")
	return []string{
		advice.Sudo("mkdir", "-p", dir),
		`printf '%s\n' ` + shell.Join(target.Linux, lines...) + " | " + advice.Sudo("tee", "-a", dir+"/zz-gfxkit.conf"),
		advice.Sudo("systemctl", "daemon-reload") + " && " + advice.Sudo("systemctl", "restart", service),
	}
}

// Remark returns what there is to say of a piece of software besides its verdict and its findings.
func (d *Doctor) Remark(s doctor.Software) string {
	isAboutIt := func(f doctor.Finding) bool { return slices.Contains(f.Software, s.Name) }
	switch {
	case s.Unused:
		return "not in use"
	case !s.Verdict.Runs() && len(s.GPUs) > 0:
		return "runs on " + english.Plural(len(s.GPUs), "GPU ", "GPUs ") + english.List(s.GPUs, 0)
	case slices.ContainsFunc(d.Findings, isAboutIt):
		return ""
	}
	return s.Cause
}

// SystemText describes the system and the driver in one line, which is "" if nothing is known.
func (d *Doctor) SystemText() string {
	system := d.System
	var parts []string
	add := func(isKnown bool, text string) {
		if isKnown {
			parts = sliceutil.AppendUnique(parts, text)
		}
	}
	add(system.Distribution != "", system.Distribution)
	add(system.Kernel != "", "Linux "+system.Kernel)
	add(system.WSL, "under WSL")
	add(system.Container, "in a container")
	if slices.Contains(d.Machine.Notes, simdir.Note) {
		return english.Join(append(parts, "with simulated GPUs"), ", ")
	}
	for _, gpu := range d.Machine.GPUs() {
		add(gpu.DriverInKernel, "the kernel's own amdgpu")
		add(gpu.DriverVersion != "" && !gpu.DriverInKernel, "driver "+gpu.DriverVersion)
	}
	return english.Join(parts, ", ")
}

// ProgramViews is [Detect.ProgramViews] for the examined machine.
func (d *Doctor) ProgramViews() []string { return (&Detect{Machine: d.Machine}).ProgramViews() }

// MemoryText gives a GPU's own memory and what it may borrow of the system's: "16.0 GiB + 31.2 GiB GTT".
func MemoryText(gpu device.Device) string {
	const gib = 1 << 30
	size := func(bytes int64) string { return fmt.Sprintf("%.1f GiB", float64(bytes)/gib) }
	switch own := cmp.Or(gpu.VRAMBytes, gpu.MemoryBytes); {
	case own == 0:
		return "-"
	case gpu.GTTBytes == 0:
		return size(own)
	default:
		return size(own) + " + " + size(gpu.GTTBytes) + " GTT"
	}
}
