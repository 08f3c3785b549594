package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// anyPython is the Python tag and the ABI tag of a wheel that holds no Python code.
const anyPython = "py3-none"

const summary = "Tell whether software will run on an AMD GPU, why not, and what to do"

const description = `gfxkit reads libraries, programs, packages and images, and says whether they will run
on a given AMD GPU. It needs no ROCm install.

This package holds the gfxkit command, and no Python module. Start with: gfxkit --help
`

// wheel is what goes into a wheel.
type wheel struct {
	version   string   // in Python's normal form
	platforms []string // sorted platform tags
	program   file
	licenses  []file
}

// file is a member of an archive.
type file struct {
	name       string
	data       []byte
	executable bool
}

func (w wheel) fileName() string {
	return fmt.Sprintf("gfxkit-%s-%s-%s.whl", w.version, anyPython, strings.Join(w.platforms, "."))
}

// files returns the members, with the metadata last as the format recommends.
func (w wheel) files() []file {
	scripts, info := "gfxkit-"+w.version+".data/scripts/", "gfxkit-"+w.version+".dist-info/"
	files := []file{{name: scripts + w.program.name, data: w.program.data, executable: true}}
	for _, license := range w.licenses {
		files = append(files, file{name: info + "licenses/" + license.name, data: license.data})
	}
	files = append(files, file{name: info + "METADATA", data: w.coreMetadata()})
	files = append(files, file{name: info + "WHEEL", data: w.wheelMetadata()})
	return append(files, record(info+"RECORD", files))
}

func (w wheel) coreMetadata() []byte {
	text := fmt.Appendf(nil, "Metadata-Version: 2.4\nName: gfxkit\nVersion: %s\nSummary: %s\n", w.version, summary)
	text = append(text, "License-Expression: MIT\n"...)
	for _, license := range w.licenses {
		text = fmt.Appendf(text, "License-File: %s\n", license.name)
	}
	return fmt.Appendf(text, "Description-Content-Type: text/plain\n\n%s", description)
}

func (w wheel) wheelMetadata() []byte {
	text := []byte("Wheel-Version: 1.0\nGenerator: gfxkit\nRoot-Is-Purelib: false\n")
	for _, platform := range w.platforms {
		text = fmt.Appendf(text, "Tag: %s-%s\n", anyPython, platform)
	}
	return text
}

// record returns the file that lists the others with their hashes and sizes, and itself without.
func record(name string, files []file) file {
	var text []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		text = fmt.Appendf(text, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	return file{name: name, data: fmt.Appendf(text, "%s,,\n", name)}
}
