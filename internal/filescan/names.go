package filescan

import (
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

const decimalDigits = "0123456789"

// isBinaryName reports whether a base name, less any version at its end, is that of a library or of GPU code.
func isBinaryName(base string) bool {
	switch path.Ext(strings.TrimRight(base, "."+decimalDigits)) {
	case ".so", ".dll", ".hsaco", ".hipfb", ".co":
		return true
	}
	return false
}

// TargetInName finds the last processor in a file's name, with the features that follow
// it, as in "Kernels.so-000-gfx90a-xnack+.hsaco". It returns the text on either side too.
// Some names append a count to the processor ("gfx90878"), so after may start with a digit.
func TargetInName(name string) (id target.ID, before, after string, ok bool) {
	start := strings.LastIndex(name, "gfx")
	if start < 0 {
		return target.ID{}, "", "", false
	}
	id.Processor = leadingProcessor(name[start:])
	if id.Processor == "" {
		return target.ID{}, "", "", false
	}
	after = name[start+len(id.Processor):]
	id.SRAMECC, after = cutFeature(after, "sramecc")
	id.XNACK, after = cutFeature(after, "xnack")
	return id, name[:start], after, true
}

// leadingProcessor returns the processor at the start of text, which starts with "gfx", or "" if there is none.
// A generic or strict processor must be a known one. Any other needs only the right form.
func leadingProcessor(text string) target.Processor {
	for _, suffix := range [...]string{"-generic", "-strict"} {
		if i := strings.Index(text, suffix); i > 0 {
			if p := target.Processor(text[:i+len(suffix)]); p.Known() {
				return p
			}
		}
	}
	length := len("gfx900")
	if strings.HasPrefix(text, "gfx1") {
		length = len("gfx1030")
	}
	if len(text) < length {
		return ""
	}
	version, stepping := text[len("gfx"):length-1], text[length-1:length]
	if strings.Trim(version, decimalDigits) != "" || !strings.ContainsAny(stepping, decimalDigits+"abcdef") {
		return ""
	}
	return target.Processor(text[:length])
}

// cutFeature removes a separator, the feature and its sign from the start of text, if they are there.
func cutFeature(text, feature string) (target.Setting, string) {
	if text == "" || !strings.ContainsAny(text[:1], "-:_") {
		return target.Any, text
	}
	rest, ok := strings.CutPrefix(text[1:], feature)
	switch {
	case ok && strings.HasPrefix(rest, "+"):
		return target.On, rest[1:]
	case ok && strings.HasPrefix(rest, "-"):
		return target.Off, rest[1:]
	}
	return target.Any, text
}
