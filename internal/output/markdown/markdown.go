// Package markdown prints the doctor command's answer as a report for a bug tracker.
//
// Everything that it prints is first made anonymous and then escaped, so text from a file stays text.
package markdown

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/escape"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

// page is a report that is being written.
type page struct {
	bytes.Buffer
	personal *redact.Personal
}

// WriteDoctor prints the report. It ends with the machine file, so that --machine reads it back.
func WriteDoctor(w io.Writer, d *report.Doctor, personal *redact.Personal) error {
	p := &page{personal: personal}
	p.printf("## gfxkit doctor\n\n**%s**\n", d.Headline())
	if system := d.SystemText(); system != "" {
		p.printf("\nSystem: %s\n", system)
	}
	p.gpus(d)
	p.software(d)
	p.variables(d.Machine.Env)
	p.findings(d)
	if err := p.machineFile(d.Machine); err != nil {
		return err
	}
	_, err := p.WriteTo(w)
	return err
}

// printf takes Markdown as its format, and plain text as its operands.
func (p *page) printf(format string, texts ...string) {
	operands := make([]any, len(texts))
	for i, text := range texts {
		operands[i] = literal(p.personal.Text(text))
	}
	fmt.Fprintf(&p.Buffer, format, operands...)
}

// literal returns text that Markdown shows as it is, anywhere but at the start of a line.
func literal(text string) string {
	runes := []rune(escape.Text(text))
	isAlphanumeric := func(i int) bool {
		return 0 <= i && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var escaped strings.Builder
	for i, r := range runes {
		isInsideWord := r == '_' && isAlphanumeric(i-1) && isAlphanumeric(i+1) // there it is no emphasis
		if strings.ContainsRune("\\`*_[]<>|~&#@$", r) && !isInsideWord {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func (p *page) table(titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	format := strings.Repeat("| %s ", len(titles)) + "|\n"
	p.WriteString("\n| " + strings.Join(titles, " | ") + " |\n" + strings.Repeat("|---", len(titles)) + "|\n")
	for _, row := range rows {
		p.printf(format, row...)
	}
}

func (p *page) gpus(d *report.Doctor) {
	var rows [][]string
	views := d.ProgramViews()
	for i, gpu := range d.Machine.GPUs() {
		rows = append(rows, []string{
			strconv.Itoa(i), cmp.Or(gpu.Name, "AMD GPU"), gpu.Target.String(),
			report.MemoryText(gpu), cmp.Or(views[i], "no change"),
		})
	}
	p.table([]string{"GPU", "Name", "Target", "Memory", "A program sees"}, rows)
}

func (p *page) software(d *report.Doctor) {
	var rows [][]string
	for _, s := range d.Software {
		rows = append(rows, []string{s.Name, s.Path, report.VerdictLabel(s.Verdict).Text, d.Remark(s)})
	}
	p.table([]string{"Software", "Path", "Verdict", "Remark"}, rows)
}

func (p *page) variables(env device.Env) {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		rows = append(rows, []string{name + "=" + env[name]})
	}
	p.table([]string{"Environment variable"}, rows)
}

func (p *page) findings(d *report.Doctor) {
	for _, finding := range d.Findings {
		p.printf("\n- **%s** %s (%s)\n",
			report.SeverityLabel(finding.Severity).Text, report.FindingText(finding), string(finding.Kind))
		for _, fix := range d.Fixes(finding, false) {
			p.printf("\n  %s %s\n", fix.Lead, fix.Summary)
			if fix.Risk != "" {
				p.printf("  (%s)\n", fix.Risk)
			}
			if len(fix.Commands) > 0 && !fix.SummaryIsCommand {
				p.WriteString("\n")
				for _, command := range fix.Commands { // nothing can end a block that is indented
					p.WriteString("      " + escape.Text(p.personal.Text(command)) + "\n")
				}
			}
		}
	}
}

// machineFile changes only the free text of the machine, so that a user's name cannot corrupt its other fields.
// No line of indented JSON can end the fence.
func (p *page) machineFile(m device.Machine) error {
	// Save turns the UUIDs in a list of devices into indexes, so it must come first.
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		return err
	}
	m, err := device.Read(&file)
	if err != nil {
		return err
	}
	for name, value := range m.Env {
		m.Env[name] = strings.TrimPrefix(p.personal.Text("="+value), "=")
	}
	for i, d := range m.Devices { // a kernel's release, which is its driver's too, can have the name of who built it
		m.Devices[i].Name, m.Devices[i].DriverVersion = p.personal.Text(d.Name), p.personal.Text(d.DriverVersion)
	}
	for i := range m.Notes {
		m.Notes[i] = p.personal.Text(m.Notes[i])
	}
	for i := range m.Backends {
		m.Backends[i].Detail = p.personal.Text(m.Backends[i].Detail)
	}
	file.Reset()
	if err := m.Save(&file); err != nil {
		return err
	}
	p.WriteString("\n<details><summary>Machine file, for gfxkit --machine</summary>\n\n")
	p.WriteString("```json\n" + string(escape.JSON(file.Bytes())) + "```\n\n</details>\n")
	return nil
}
