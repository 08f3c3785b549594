package device

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// objectSchema holds the keys of one kind of object in a machine file. It is nil where any key may appear.
type objectSchema struct {
	keys []string
	// inner has the schema of the objects in each key's value.
	inner []*objectSchema
}

// doctorKeys are those that "gfxkit doctor --json" adds to a machine file. Their values are not read.
var doctorKeys = [...]string{"verdict", "findings", "software", "system"}

var machineFileSchema = sync.OnceValue(func() *objectSchema {
	s := schemaOf(reflect.TypeFor[machineFile]())
	for _, key := range doctorKeys {
		s.keys, s.inner = append(s.keys, key), append(s.inner, nil)
	}
	return s
})

// schemaOf returns the keys that encoding/json reads into t, or into its elements.
func schemaOf(t reflect.Type) *objectSchema {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	s := &objectSchema{}
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			s.keys, s.inner = append(s.keys, key), append(s.inner, schemaOf(field.Type))
		}
	}
	return s
}

// index returns the index of key, or -1. As in encoding/json, case does not count.
func (s *objectSchema) index(key []byte) int {
	if i := slices.IndexFunc(s.keys, func(known string) bool { return known == string(key) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(s.keys, func(known string) bool { return strings.EqualFold(known, string(key)) })
}

// checkKeys returns a warning for each key that decoding a machine file passes over: an unknown one, or
// the first of two that are the same. It fails if a repeated key hides a GPU. text must be valid JSON.
func checkKeys(text []byte) (warnings []string, err error) {
	w := keyWalker{rest: text, path: make([]pathStep, 0, 4)}
	w.value(machineFileSchema())
	if w.count > len(w.warnings) {
		w.warnings = append(w.warnings, english.Count(w.count-len(w.warnings), "more key")+" cannot be used either")
	}
	return w.warnings, w.err
}

// keyWalker visits the keys of valid JSON. encoding/json reports only the first unknown key and no
// repeated one, and its tokenizer allocates for every token, which a large fleet cannot afford.
type keyWalker struct {
	rest     []byte
	path     []pathStep
	warnings []string
	count    int // of warnings, with those that were not kept
	err      error
}

// pathStep is a key, or else an index of a list.
type pathStep struct {
	key   []byte
	index int
}

// peek returns the first byte of the next value or key, or the bracket that comes first.
func (w *keyWalker) peek() byte {
	for w.rest[0] <= ' ' || w.rest[0] == ',' || w.rest[0] == ':' {
		w.rest = w.rest[1:]
	}
	return w.rest[0]
}

func (w *keyWalker) value(s *objectSchema) {
	switch w.peek() {
	case '{':
		w.object(s)
	case '[':
		w.rest = w.rest[1:]
		for i := 0; w.peek() != ']'; i++ {
			w.step(pathStep{index: i}, s)
		}
		w.rest = w.rest[1:]
	case '"':
		w.quoted()
	default:
		w.rest = w.rest[bytes.IndexAny(w.rest, ",]}"):]
	}
}

func (w *keyWalker) step(step pathStep, s *objectSchema) {
	w.path = append(w.path, step)
	w.value(s)
	w.path = w.path[:len(w.path)-1]
}

// quoted returns the next string, with its quotes.
func (w *keyWalker) quoted() []byte {
	end := 1
	for ; w.rest[end] != '"'; end++ {
		if w.rest[end] == '\\' {
			end++
		}
	}
	text := w.rest[:end+1]
	w.rest = w.rest[end+1:]
	return text
}

func (w *keyWalker) key() []byte {
	text := w.quoted()
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var key string
	_ = json.Unmarshal(text, &key) // the text is valid
	return []byte(key)
}

func (w *keyWalker) object(s *objectSchema) {
	w.rest = w.rest[1:]
	const usualKeys = 48
	seenKeys := make([]int, 0, usualKeys)
	seenNames := map[string]bool{} // where there is no schema
	for w.peek() != '}' {
		key := w.key()
		var inner *objectSchema
		if s == nil {
			if seenNames[string(key)] {
				w.repeated(string(key))
			}
			seenNames[string(key)] = true
		} else if i := s.index(key); i < 0 {
			w.unknown(string(key), s)
		} else {
			if slices.Contains(seenKeys, i) {
				w.repeated(s.keys[i])
			}
			seenKeys, inner = append(seenKeys, i), s.inner[i]
		}
		w.step(pathStep{key: key}, inner)
	}
	w.rest = w.rest[1:]
}

func (w *keyWalker) unknown(key string, s *objectSchema) {
	w.warn(func() string {
		message := fmt.Sprintf("unknown key %.80q%s is ignored", key, w.place())
		// The word in full is too far from "env" to be found as a misspelling.
		const longEnv = "environment"
		switch similar := strutil.Closest(key, append(slices.Clip(s.keys), longEnv)); {
		case similar == longEnv && len(w.path) == 0:
			return message + `; did you mean "env"?`
		case similar != longEnv && similar != "":
			return fmt.Sprintf("%s; did you mean %q?", message, similar)
		}
		return message
	})
}

func (w *keyWalker) repeated(key string) {
	isDevice := len(w.path) == 2 && bytes.EqualFold(w.path[0].key, []byte("devices"))
	isDeviceList := key == "devices" && len(w.path) == 0
	namesGPU := isDevice && (key == "processor" || key == "target")
	if isDeviceList || namesGPU {
		w.err = cmp.Or(w.err, fmt.Errorf(`the key %q appears twice%s, so a GPU would be lost; `+
			`give each GPU its own {...} in one list of "devices"`, key, w.place()))
		return
	}
	result := "the last counts"
	if key == "env" && len(w.path) == 0 { // encoding/json adds to a map
		result = "the variables of both count"
	}
	w.warn(func() string { return fmt.Sprintf("the key %.80q appears twice%s; %s", key, w.place(), result) })
}

func (w *keyWalker) warn(message func() string) {
	const maxWarnings = 100
	w.count++
	if w.count <= maxWarnings {
		w.warnings = append(w.warnings, message())
	}
}

// place returns " in devices[0].seen", or "" at the top level.
func (w *keyWalker) place() string {
	var path strings.Builder
	for _, step := range w.path {
		if step.key == nil {
			fmt.Fprintf(&path, "[%d]", step.index)
			continue
		}
		quoted := strconv.Quote(string(step.key))
		path.WriteString("." + quoted[1:len(quoted)-1])
	}
	if path.Len() == 0 {
		return ""
	}
	return fmt.Sprintf(" in %.80s", path.String()[1:])
}
