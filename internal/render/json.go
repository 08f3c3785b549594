package render

import (
	"encoding/json"
	"io"
)

// Schema is the version of every JSON object that the command prints.
const Schema = 1

// JSON prints one indented object. Its type must have a "schema" field, and no nil list.
func JSON[T any](w io.Writer, object T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}
