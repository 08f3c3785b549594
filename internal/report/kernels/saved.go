package kernels

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unique"

	"github.com/gfxkit/gfxkit/internal/sourcecode"
)

// savedSchema is the newest version of the JSON that can be read.
const savedSchema = 1

var errNotSaved = errors.New("it is not the output of 'gfxkit kernels --json'")

// ReadSaved reads the JSON of a table, one kernel at a time.
func ReadSaved(r io.Reader) (*Table, error) {
	buffered := bufio.NewReaderSize(r, sourcecode.HeadSize)
	if first, _ := buffered.Peek(1); string(first) != "{" {
		head, _ := buffered.Peek(sourcecode.HeadSize) // the decoder meets any error again
		if file, ok := sourcecode.Detect("", head); ok {
			return nil, errors.New(file.Advice("", ""))
		}
	}
	decoder := json.NewDecoder(buffered)
	t, err := readSaved(decoder)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the JSON is truncated")
	}
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(typeErr.Field, "a field")
		return nil, fmt.Errorf("%w: %s cannot be a JSON %s", errNotSaved, field, typeErr.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not valid JSON after byte %d: %w", decoder.InputOffset(), err)
	}
	return t, err
}

func readSaved(decoder *json.Decoder) (*Table, error) {
	var header Header
	var rows []Row
	if err := expectDelim(decoder, '{'); err != nil {
		return nil, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		switch key {
		case "kernels":
			rows, err = readRows(decoder)
		case "schema":
			err = decoder.Decode(&header.Schema)
		case "files":
			err = decoder.Decode(&header.Files)
		case "filter":
			err = decoder.Decode(&header.Filter)
		case "left_out":
			err = decoder.Decode(&header.LeftOut)
		case "problems":
			err = decoder.Decode(&header.Problems)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return nil, err
		}
	}
	if err := expectDelim(decoder, '}'); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is extra data after the JSON object; was the file appended to?")
	}
	return header.toTable(rows)
}

func expectDelim(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return errNotSaved
	}
	return err
}

func readRows(decoder *json.Decoder) ([]Row, error) {
	if err := expectDelim(decoder, '['); err != nil {
		return nil, err
	}
	rows := []Row{}
	interner := rowInterner{}
	placeholders := map[string]*File{} // stand in for the header's files, which may come later
	for decoder.More() {
		var rec Record
		if err := decoder.Decode(&rec); err != nil {
			return nil, err
		}
		if !rec.isComplete() {
			return nil, fmt.Errorf("%w: kernel %d lacks its name, target or resource counts", errNotSaved, len(rows)+1)
		}
		if placeholders[rec.Path] == nil {
			placeholders[rec.Path] = &File{Path: rec.Path}
		}
		rec.Name = unique.Make(rec.Name).Value() // each name comes once for every target
		rows = append(rows, rec.toRow(placeholders[rec.Path], interner))
	}
	return rows, expectDelim(decoder, ']')
}

// toTable checks the header, and points the rows at its files.
func (h *Header) toTable(rows []Row) (*Table, error) {
	switch {
	case h.Schema > savedSchema:
		return nil, fmt.Errorf("it has schema %d, from a newer gfxkit; upgrade to read it", h.Schema)
	case h.Schema != savedSchema || rows == nil || h.Files == nil || slices.Contains(h.Files, nil):
		return nil, errNotSaved
	case h.LeftOut > 0:
		return nil, errors.New("it was saved with --top and lacks kernels; save it again without --top")
	}
	files := make(map[string]*File, len(h.Files))
	for _, file := range h.Files {
		files[file.Path] = file
	}
	for i := range rows {
		path := rows[i].File.Path
		file, ok := files[path]
		if !ok {
			return nil, fmt.Errorf("it has a kernel from %q, which is not among its files", path)
		}
		rows[i].File = file
	}
	return &Table{Files: h.Files, Rows: rows, Total: len(rows), Filter: h.Filter, Problems: h.Problems}, nil
}
