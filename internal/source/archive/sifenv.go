package archive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

// Apptainer keeps an image's environment as shell scripts. Nothing is run: plain assignments
// are followed, and a variable that matters and is set in any other way is reported.

const envFolder = "/.singularity.d/env"

func isEnvScript(name string) bool { return path.Dir(name) == envFolder && path.Ext(name) == ".sh" }

// shell holds variables, and the names of those whose value cannot be told.
type shell struct {
	values map[string]string
	unsure map[string]bool
}

func (t *Tree) readEnvScripts() {
	dir := t.find(envFolder)
	if dir == nil || dir.details == nil {
		return
	}
	t.Kind = Image
	sh := shell{map[string]string{}, map[string]bool{}}
	for _, base := range slices.Sorted(maps.Keys(dir.children)) {
		if script := dir.children[base].kept(); script != nil {
			sh.follow(string(script.document))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sh.values)) {
		t.Env = append(t.Env, name+"="+sh.values[name])
	}
	for _, name := range slices.Sorted(maps.Keys(sh.unsure)) {
		if len(device.RuntimeEnv([]string{name + "="})) > 0 {
			t.doubts = append(t.doubts, "its environment sets "+name+" in a way that cannot be followed without running it")
		}
	}
}

func (sh shell) follow(script string) {
	depth := 0
	for script != "" {
		var words []word
		words, script = sh.statement(script)
		for len(words) > 0 && slices.Contains([]string{"if", "for", "while", "until", "case", "{", "then", "do", "else"}, words[0].text) {
			if !slices.Contains([]string{"then", "do", "else"}, words[0].text) {
				depth++
			}
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		if slices.Contains([]string{"fi", "done", "esac", "}"}, words[0].text) {
			depth = max(depth-1, 0)
		} else if words[len(words)-1].text == "{" { // a function
			depth++
		}
		sh.run(words, depth > 0)
	}
}

func (sh shell) run(words []word, conditional bool) {
	command := words[0].text
	_, _, assigns := assignment(command)
	for i, w := range words {
		name, value, ok := assignment(w.text)
		switch {
		case command == "unset" && i > 0 && conditional:
			sh.unsure[w.text] = true
		case command == "unset":
			delete(sh.values, w.text)
			delete(sh.unsure, w.text)
		case !ok:
		case conditional || w.unsure || command != "export" && !assigns:
			sh.unsure[name] = true
		default:
			sh.values[name] = value
			delete(sh.unsure, name)
		}
	}
}

func assignment(text string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(text, "=")
	return name, value, ok && name != "" && nameLength(name) == len(name)
}

func nameLength(text string) int {
	return len(text) - len(strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"))
}

// word is a shell word after expansion.
type word struct {
	text   string
	unsure bool
}

// statement splits off the words up to the next semicolon or line end. Those after && or || are unsure.
func (sh shell) statement(script string) (words []word, rest string) {
	chained := false
	for {
		script = strings.TrimLeft(script, " \t\r")
		switch {
		case script == "":
			return words, ""
		case script[0] == '\n' || script[0] == ';':
			return words, script[1:]
		case script[0] == '#':
			_, rest, _ = strings.Cut(script, "\n")
			return words, rest
		case strings.HasPrefix(script, "\\\n"):
			script = script[2:]
			continue
		}
		var w word
		w, script = sh.word(script, " \t\r\n;", 0)
		chained = chained || w.text == "&&" || w.text == "||"
		w.unsure = w.unsure || chained
		words = append(words, w)
	}
}

// word reads up to one of the characters in ends that is not quoted.
func (sh shell) word(script, ends string, depth int) (w word, rest string) {
	const deepest, longest = 16, 64 << 10
	var text strings.Builder
	for script != "" && !strings.Contains(ends, script[:1]) {
		var part word
		switch c := script[0]; {
		case depth > deepest:
			return word{unsure: true}, ""
		case c == '\\' && len(script) > 1:
			part.text, script = strings.TrimPrefix(script[1:2], "\n"), script[2:]
		case c == '\'' && ends != `"`:
			part.text, script, _ = strings.Cut(script[1:], "'")
		case c == '"':
			part, script = sh.word(script[1:], `"`, depth+1)
			script = strings.TrimPrefix(script, `"`)
		case c == '`':
			_, script, _ = strings.Cut(script[1:], "`")
			part.unsure = true
		case c == '$':
			part, script = sh.expand(script[1:], depth+1)
		default:
			part.text, script = script[:1], script[1:]
		}
		if w.unsure = w.unsure || part.unsure || text.Len() > longest; text.Len() <= longest {
			text.WriteString(part.text)
		}
	}
	w.text = text.String()
	return w, script
}

// expand reads what follows a dollar sign: NAME, {NAME}, {NAME:-default} or {NAME:+instead}.
func (sh shell) expand(script string, depth int) (w word, rest string) {
	if strings.HasPrefix(script, "(") {
		_, rest = sh.word(script[1:], ")", depth)
		return word{unsure: true}, strings.TrimPrefix(rest, ")")
	}
	script, braced := strings.CutPrefix(script, "{")
	name, rest := script[:nameLength(script)], script[nameLength(script):]
	value, isSet := sh.values[name]
	w = word{value, sh.unsure[name] || name == ""}
	if !braced {
		return w, rest
	}
	other, rest := sh.word(rest, "}", depth)
	operation, colon := strings.CutPrefix(other.text, ":")
	isSet = isSet && (!colon || value != "")
	switch {
	case other.text == "", strings.HasPrefix(operation, "-") && isSet, strings.HasPrefix(operation, "+") && !isSet:
	case strings.HasPrefix(operation, "-"), strings.HasPrefix(operation, "+"):
		w = word{operation[1:], w.unsure || other.unsure}
	default:
		w.unsure = true
	}
	return w, strings.TrimPrefix(rest, "}")
}
