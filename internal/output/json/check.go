package json

import (
	"bufio"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
)

const bufferSize = 256 << 10

// WriteCheck prints the same text as [Write]. For a fleet it never holds that text whole,
// and it encodes each group of identical machines only once.
func WriteCheck(w io.Writer, c *report.Check) error {
	if !c.IsFleet() || len(c.GPUs) == 0 {
		return Write(w, c)
	}
	fields, err := fieldsOf(withoutFleet(c), topDepth)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, bufferSize) // it keeps its first error for Flush
	for i, f := range fields {
		_, _ = out.WriteString(fieldStart(i, f.name))
		switch f.name {
		case "machines":
			err = fleetList{elementsOf: machineElements, nameField: "name"}.write(out, c.Machines)
		case "gpus":
			err = fleetList{elementsOf: gpuElements, nameField: "machine"}.write(out, c.Machines)
		default:
			_, err = out.Write(f.value)
		}
		if err != nil {
			return err
		}
	}
	_, _ = out.WriteString(objectEnd + "\n")
	return out.Flush()
}

// withoutFleet returns a copy of c in which the two long lists are empty.
func withoutFleet(c *report.Check) *report.Check {
	short := *c
	short.Report = new(*c.Report)
	short.Machines = []compat.Machine{}
	short.GPUs = []compat.GPU{}
	return &short
}

// template is the text of a list element, on either side of the machine's name.
// That name is all in which the elements for identical machines differ.
type template struct {
	beforeName, afterName []byte
}

// newTemplate decodes the element's fields only as far as the name, which comes early. Decoding the rest would be slow.
func newTemplate(element any, nameField string) (template, error) {
	text, err := encode(element, elementDepth)
	if err != nil {
		return template{}, err
	}
	for f, err := range decodeFields(text) {
		if err != nil {
			return template{}, err
		}
		if f.name == nameField {
			return template{beforeName: text[:f.end-len(f.value)], afterName: text[f.end:]}, nil
		}
	}
	return template{}, fmt.Errorf("%T has no JSON field %q", element, nameField)
}

// fleetList is a list to which each machine gives some elements.
type fleetList struct {
	elementsOf func(*compat.Machine) []any
	// nameField is the field of an element that holds the machine's name.
	nameField string
}

func machineElements(m *compat.Machine) []any { return []any{m} }

func gpuElements(m *compat.Machine) []any {
	elements := make([]any, len(m.GPUs))
	for i := range m.GPUs {
		elements[i] = &m.GPUs[i]
	}
	return elements
}

// write writes the list, which must not be empty.
func (l fleetList) write(out *bufio.Writer, machines []compat.Machine) error {
	groupSizes := map[int]int{}
	for i := range machines {
		groupSizes[machines[i].Group]++
	}
	w := &listWriter{out: out, indent: newline(elementDepth)}
	templatesByGroup := map[int][]template{}
	for i := range machines {
		machine := &machines[i]
		var err error
		if groupSizes[machine.Group] == 1 {
			err = l.writeDirectly(w, machine)
		} else {
			err = l.writeFromTemplates(w, machine, templatesByGroup)
		}
		if err != nil {
			return err
		}
	}
	_, err := out.WriteString(newline(listDepth) + "]")
	return err
}

func (l fleetList) writeDirectly(w *listWriter, machine *compat.Machine) error {
	for _, element := range l.elementsOf(machine) {
		text, err := encode(element, elementDepth)
		if err != nil {
			return err
		}
		w.element(text)
	}
	return nil
}

func (l fleetList) writeFromTemplates(w *listWriter, machine *compat.Machine, byGroup map[int][]template) error {
	if byGroup[machine.Group] == nil {
		for _, element := range l.elementsOf(machine) {
			t, err := newTemplate(element, l.nameField)
			if err != nil {
				return err
			}
			byGroup[machine.Group] = append(byGroup[machine.Group], t)
		}
	}
	name, err := encode(machine.Name, topDepth)
	if err != nil {
		return err
	}
	for _, t := range byGroup[machine.Group] {
		w.element(t.beforeName, name, t.afterName)
	}
	return nil
}

// listWriter writes the elements of a list, with its opening bracket. Errors are left to out's Flush.
type listWriter struct {
	out     *bufio.Writer
	indent  string
	started bool
}

func (w *listWriter) element(pieces ...[]byte) {
	if w.started {
		_ = w.out.WriteByte(',')
	} else {
		_ = w.out.WriteByte('[')
	}
	w.started = true
	_, _ = w.out.WriteString(w.indent)
	for _, piece := range pieces {
		_, _ = w.out.Write(piece)
	}
}
