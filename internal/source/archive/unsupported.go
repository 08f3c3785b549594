package archive

import (
	"bytes"
	"fmt"
)

// unsupportedFormats are named to the user, so that they do not pass for files without GPU code.
var unsupportedFormats = [...]struct{ magic, name string }{
	{"7z\xbc\xaf\x27\x1c", "7z"}, {"Rar!\x1a\x07", "rar"}, {"\x04\x22\x4d\x18", "lz4"}, {"LZIP\x01", "lzip"}, {"MSCF\x00\x00\x00\x00", "cab"},
}

func unsupportedName(head []byte) string {
	for _, f := range unsupportedFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return f.name
		}
	}
	if bytes.HasPrefix(head, []byte("\x7fELF")) && len(head) > 11 && string(head[8:11]) == "AI\x02" {
		return "AppImage" // it would pass for the small program that mounts it
	}
	return ""
}

func isUnsupported(head []byte) bool { return unsupportedName(head) != "" }

func (reader) unsupported(in input) (*Tree, error) {
	return nil, fmt.Errorf("the %s format is not supported; unpack it and give the folder", unsupportedName(in.head))
}
