// Package json prints a command's answer as one indented JSON object.
//
// [Write] serves most commands. [WriteCheck] and [WriteKernels] stream the two answers that can be far
// larger as text than in memory. All three get their fields from encoding/json, so a field that
// is added to a model appears without a change here.
package json

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

const indentUnit = "  "

// The nesting depths of an answer: the object itself, a list that is one of its fields, and an element of that.
const (
	topDepth = iota
	listDepth
	elementDepth
)

// union is a model whose answer has the fields of several objects.
type union interface {
	JSONObjects() ([]any, error)
}

var _ union = (*report.Doctor)(nil)

// Write prints one object. Its type must have a "schema" field, and no nil list.
func Write(w io.Writer, object any) error {
	if model, ok := object.(union); ok {
		return writeUnion(w, model)
	}
	text, err := encode(object, topDepth)
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

func writeUnion(w io.Writer, model union) error {
	objects, err := model.JSONObjects()
	if err != nil {
		return err
	}
	var fields []field
	for _, object := range objects {
		own, err := fieldsOf(object, topDepth)
		if err != nil {
			return err
		}
		fields = append(fields, own...)
	}
	var text bytes.Buffer
	for i, f := range fields {
		text.WriteString(fieldStart(i, f.name))
		text.Write(f.value)
	}
	text.WriteString(objectEnd + "\n")
	_, err = text.WriteTo(w)
	return err
}

// newEncoder leaves the angle brackets of C++ names as they are.
func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// encode returns the text of a value that is nested at depth, with no final newline.
func encode(value any, depth int) ([]byte, error) {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	encoder.SetIndent(strings.Repeat(indentUnit, depth), indentUnit)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return escape.JSON(bytes.TrimSpace(text.Bytes())), nil
}

// newline ends a line, and indents the next to depth.
func newline(depth int) string { return "\n" + strings.Repeat(indentUnit, depth) }

// field is one member of an encoded object.
type field struct {
	name  string
	value json.RawMessage
	// end is the offset just after the value, in the object's text.
	end int
}

// fieldsOf encodes a struct that is nested at depth, and returns its fields in order.
func fieldsOf(object any, depth int) ([]field, error) {
	text, err := encode(object, depth)
	if err != nil {
		return nil, err
	}
	var fields []field
	for f, err := range decodeFields(text) {
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// decodeFields yields the fields of an encoded object, and stops after an error.
func decodeFields(text []byte) iter.Seq2[field, error] {
	return func(yield func(field, error) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		if _, err := decoder.Token(); err != nil { // the opening brace
			yield(field{}, err)
			return
		}
		for decoder.More() {
			f, err := decodeField(decoder)
			if !yield(f, err) || err != nil {
				return
			}
		}
	}
}

func decodeField(decoder *json.Decoder) (field, error) {
	name, err := decoder.Token()
	if err != nil {
		return field{}, err
	}
	f := field{name: name.(string)}
	err = decoder.Decode(&f.value)
	f.end = int(decoder.InputOffset())
	return f, err
}

// fieldStart returns all that comes before the value of the field at index, in the answer's own object.
func fieldStart(index int, name string) string {
	separator := ","
	if index == 0 {
		separator = "{"
	}
	return separator + newline(listDepth) + strconv.Quote(name) + ": "
}

// objectEnd follows the last value of the answer's own object.
const objectEnd = "\n}"
