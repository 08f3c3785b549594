package json

import (
	"bufio"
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
		_, _ = out.WriteString(fieldStart(i, f.name, topDepth))
		switch f.name {
		case "machines":
			err = writeFleetList(out, c.Machines, machineTemplates)
		case "gpus":
			err = writeFleetList(out, c.Machines, gpuTemplates)
		default:
			_, err = out.Write(f.value)
		}
		if err != nil {
			return err
		}
	}
	_, _ = out.WriteString(objectEnd(topDepth) + "\n")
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

func newTemplate(element any, nameField string) (template, error) {
	fields, err := fieldsOf(element, elementDepth)
	if err != nil {
		return template{}, err
	}
	var t template
	var text []byte
	for i, f := range fields {
		text = append(text, fieldStart(i, f.name, elementDepth)...)
		if f.name == nameField {
			t.beforeName = text
			text = nil
		} else {
			text = append(text, f.value...)
		}
	}
	text = append(text, objectEnd(elementDepth)...)
	t.afterName = text
	return t, nil
}

func machineTemplates(m *compat.Machine) ([]template, error) {
	t, err := newTemplate(m, "name")
	return []template{t}, err
}

func gpuTemplates(m *compat.Machine) ([]template, error) {
	templates := make([]template, len(m.GPUs))
	for i := range m.GPUs {
		t, err := newTemplate(&m.GPUs[i], "machine")
		if err != nil {
			return nil, err
		}
		templates[i] = t
	}
	return templates, nil
}

// writeFleetList writes a list to which each machine gives some elements. The list must not be empty.
func writeFleetList(
	out *bufio.Writer, machines []compat.Machine, templatesOf func(*compat.Machine) ([]template, error),
) error {
	byGroup := map[int][]template{}
	indent := newline(elementDepth)
	separator := "["
	for i := range machines {
		machine := &machines[i]
		name, err := encode(machine.Name, topDepth)
		if err != nil {
			return err
		}
		templates, cached := byGroup[machine.Group]
		if !cached {
			if templates, err = templatesOf(machine); err != nil {
				return err
			}
			byGroup[machine.Group] = templates
		}
		for _, t := range templates {
			_, _ = out.WriteString(separator)
			_, _ = out.WriteString(indent)
			_, _ = out.Write(t.beforeName)
			_, _ = out.Write(name)
			_, _ = out.Write(t.afterName)
			separator = ","
		}
	}
	_, err := out.WriteString(newline(listDepth) + "]")
	return err
}
