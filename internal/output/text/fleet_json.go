package text

import (
	"bufio"
	"bytes"
	"io"

	"github.com/gfxkit/gfxkit/compat"
)

// ReportJSON prints what [JSON] prints of object(report), an object that embeds the report.
// A fleet's text can be far larger than the report, so it is never held whole, and
// that of identical machines is made once.
func ReportJSON[T any](w io.Writer, report *compat.Report, object func(*compat.Report) T) error {
	if !isFleet(report) || len(report.GPUs) == 0 {
		return JSON(w, object(report))
	}
	frame := *report
	frame.Machines, frame.GPUs = []compat.Machine{}, []compat.GPU{}
	var text bytes.Buffer
	if err := JSON(&text, object(&frame)); err != nil {
		return err
	}
	head, rest, _ := bytes.Cut(text.Bytes(), []byte(topLevel+`"machines": []`))
	middle, tail, _ := bytes.Cut(rest, []byte(topLevel+`"gpus": []`))

	out := bufio.NewWriterSize(w, 256<<10)
	_, _ = out.Write(head) // the writer keeps its first error for Flush
	err := writeByGroup(out, report, "machines", "name", func(m compat.Machine) []compat.Machine {
		m.Name = ""
		return []compat.Machine{m}
	})
	if err != nil {
		return err
	}
	_, _ = out.Write(middle)
	err = writeByGroup(out, report, "gpus", "machine", func(m compat.Machine) []compat.GPU {
		gpus := append([]compat.GPU{}, m.GPUs...)
		for i := range gpus {
			gpus[i].Machine = ""
		}
		return gpus
	})
	if err != nil {
		return err
	}
	_, _ = out.Write(tail)
	return out.Flush()
}

const topLevel = "\n  "

// writeByGroup writes a list to which each machine gives some elements. They come with
// an empty nameField, which is then filled in with each machine's name.
func writeByGroup[E any](out *bufio.Writer, report *compat.Report, list, nameField string, elements func(compat.Machine) []E) error {
	field := topLevel + `    "` + nameField + `": `
	pieces := map[int][][]byte{}
	_, _ = out.WriteString(topLevel + `"` + list + `": [`)
	separator := ""
	for _, machine := range report.Machines {
		if _, made := pieces[machine.Group]; !made {
			text, err := encode(elements(machine))
			if err != nil {
				return err
			}
			inside := bytes.TrimSuffix(text[1:len(text)-1], []byte(topLevel))
			pieces[machine.Group] = bytes.Split(inside, []byte(field+`""`))
		}
		name, err := encode(machine.Name)
		if err != nil {
			return err
		}
		own := pieces[machine.Group]
		for i, piece := range own[1:] {
			if i == 0 {
				_, _ = out.WriteString(separator)
				_, _ = out.Write(own[0])
				separator = ","
			}
			_, _ = out.WriteString(field)
			_, _ = out.Write(name)
			_, _ = out.Write(piece)
		}
	}
	_, err := out.WriteString(topLevel + "]")
	return err
}

// encode returns the text of a value that is a field of the top-level object.
func encode[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	encoder.SetIndent("  ", "  ")
	err := encoder.Encode(value)
	return safeJSON(bytes.TrimSpace(text.Bytes())), err
}
