package install

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// manifest is what an application's [rocm.Manifest] says.
type manifest struct {
	targets     []target.Processor
	libraryDirs []string
}

// readManifest returns the zero manifest if the application has none, or if it cannot be read.
func (a application) readManifest() manifest {
	var listed manifest
	if a.Manifest == nil {
		return listed
	}
	text := a.root.Content(path.Join(a.home, a.Manifest.Name)).Text
	for _, name := range stringsAt(text, a.Manifest.TargetsKey) {
		if id, err := target.ParseID(name); err == nil {
			listed.targets = append(listed.targets, id.Processor)
		}
	}
	for _, name := range stringsAt(text, a.Manifest.LibrariesKey) {
		if isPlainName := strings.Trim(name, ".") != "" && !strings.ContainsAny(name, `/\`); isPlainName {
			listed.libraryDirs = append(listed.libraryDirs, path.Join(a.home, a.Manifest.LibrariesDir, name))
		}
	}
	return listed
}

// stringsAt returns the list of strings that a path of members leads to in a JSON text, or nil.
func stringsAt(text string, key []string) []string {
	const byteOrderMark = "\uFEFF" // editors on Windows add it
	value := json.RawMessage(strings.TrimPrefix(text, byteOrderMark))
	for _, member := range key {
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			return nil
		}
		value = object[member]
	}
	var list []string
	if json.Unmarshal(value, &list) != nil {
		return nil
	}
	return list
}
