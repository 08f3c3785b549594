package sif

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/environ"
)

const (
	// MetadataDir is Apptainer's own directory, at the top of an image.
	MetadataDir = ".singularity.d"
	// EnvDir is the directory of the scripts that set an image's environment. They run in the order of their names.
	EnvDir = "/" + MetadataDir + "/env"
)

// IsEnvScript reports whether a slash-separated path is that of one of those scripts, wherever the image lies.
func IsEnvScript(name string) bool {
	return path.Ext(name) == ".sh" && strings.HasSuffix(path.Dir(name), EnvDir)
}

// Environment is the variables that a series of shell scripts sets. Nothing is run: plain assignments
// are followed, and a variable that is set under a condition or by a command counts as unknown.
type Environment struct {
	values  map[string]string
	unknown map[string]bool
}

// NewEnvironment returns an environment with no variables.
func NewEnvironment() *Environment {
	return &Environment{values: map[string]string{}, unknown: map[string]bool{}}
}

// List returns the variables in the form of os.Environ, sorted by name.
func (e *Environment) List() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		list = append(list, name+"="+e.values[name])
	}
	return list
}

// Unknown returns the sorted names of the variables whose values cannot be told without running the scripts.
func (e *Environment) Unknown() []string { return slices.Sorted(maps.Keys(e.unknown)) }

// Apply follows one script.
func (e *Environment) Apply(script string) {
	nesting := 0
	for script != "" {
		var words []word
		words, script = e.readStatement(script)
		words, opened := trimKeywords(words)
		nesting += opened
		if len(words) == 0 {
			continue
		}
		switch words[0].text {
		case "fi", "done", "esac", "}":
			nesting = max(nesting-1, 0)
		default:
			if words[len(words)-1].text == "{" { // a function
				nesting++
			}
		}
		e.applyCommand(words, nesting > 0)
	}
}

// trimKeywords removes the reserved words that a statement starts with, and counts the blocks that they open.
func trimKeywords(words []word) (command []word, opened int) {
	for i, w := range words {
		switch w.text {
		case "if", "for", "while", "until", "case", "{":
			opened++
		case "then", "do", "else":
		default:
			return words[i:], opened
		}
	}
	return nil, opened
}

func (e *Environment) applyCommand(words []word, conditional bool) {
	command := words[0].text
	if command == "unset" {
		e.unset(words[1:], conditional)
		return
	}
	_, _, startsWithAssignment := splitAssignment(command)
	isPlain := command == "export" || startsWithAssignment
	for _, w := range words {
		name, value, ok := splitAssignment(w.text)
		switch {
		case !ok:
		case conditional || w.unknown || !isPlain:
			e.unknown[name] = true
		default:
			e.values[name] = value
			delete(e.unknown, name)
		}
	}
}

func (e *Environment) unset(names []word, conditional bool) {
	for _, name := range names {
		if conditional {
			e.unknown[name.text] = true
		} else {
			delete(e.values, name.text)
			delete(e.unknown, name.text)
		}
	}
}

func splitAssignment(text string) (name, value string, ok bool) {
	name, value, ok = environ.Split(text)
	return name, value, ok && name != "" && nameLength(name) == len(name)
}
