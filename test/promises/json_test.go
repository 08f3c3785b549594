package promises_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"
)

// leaves returns each value of a JSON text under its path, in which the elements of a list share a name.
func leaves(t *testing.T, text []byte) map[string][]string {
	found := map[string][]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case json.Unmarshal(value, &object) == nil:
			for name, field := range object {
				walk(path+"."+name, field)
			}
		case json.Unmarshal(value, &list) == nil:
			for _, element := range list {
				walk(path+"[]", element)
			}
		default:
			found[path] = append(found[path], string(value))
		}
	}
	if !json.Valid(text) {
		t.Fatalf("not JSON: %.200s", text)
	}
	walk("", text)
	return found
}

func typeOf(value string) string {
	switch value[0] {
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	}
	return "number"
}

// isIdentifier reports whether a value is one of those that scripts compare with a constant.
func isIdentifier(path, value string) bool {
	field := regexp.MustCompile(`\.(reason|kind|severity|certainty|action|result|role|risk_level)$`)
	return field.MatchString(path) && regexp.MustCompile(`^"[a-z_]+"$`).MatchString(value)
}

// expectSameValues compares the values of an old JSON text, under the paths that match, with those of a new one.
func expectSameValues(t *testing.T, old []byte, now string, paths string) {
	t.Helper()
	current, compared := leaves(t, []byte(now)), 0
	for path, values := range leaves(t, old) {
		if regexp.MustCompile(paths).MatchString(path) {
			compared++
			if !slices.Equal(current[path], values) {
				t.Errorf("%s was %v, and is now %v", path, values, current[path])
			}
		}
	}
	if compared == 0 {
		t.Errorf("no field matches %s", paths)
	}
}
