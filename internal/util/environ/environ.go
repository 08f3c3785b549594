// Package environ reads lists of environment variables in the form that os.Environ returns:
// one "NAME=VALUE" string for each variable.
//
// The name ends at the first "=". If a name occurs more than once, the last entry counts, as it
// does for os/exec. An entry without "=" sets nothing. Names are case-sensitive; a caller that
// needs Windows's rule passes its own comparison to [LookupFunc] or [Without].
package environ

import (
	"maps"
	"slices"
	"strings"
)

// Split returns the name and the value of one entry. If the entry has no "=", name is the whole
// entry and ok is false.
func Split(entry string) (name, value string, ok bool) {
	return strings.Cut(entry, "=")
}

// Map returns the variables of list by name. The result is never nil.
func Map(list []string) map[string]string {
	return MapFunc(list, func(string) bool { return true })
}

// MapFunc is like [Map], but returns only the variables whose name satisfies keep.
func MapFunc(list []string, keep func(name string) bool) map[string]string {
	variables := map[string]string{}
	for _, entry := range list {
		if name, value, ok := Split(entry); ok && keep(name) {
			variables[name] = value
		}
	}
	return variables
}

// Lookup returns the value of the named variable, and whether it is set.
func Lookup(list []string, name string) (value string, ok bool) {
	return LookupFunc(list, func(other string) bool { return other == name })
}

// LookupFunc returns the value of the last variable whose name satisfies match, and whether there is one.
func LookupFunc(list []string, match func(name string) bool) (value string, ok bool) {
	for _, entry := range slices.Backward(list) {
		if name, value, ok := Split(entry); ok && match(name) {
			return value, true
		}
	}
	return "", false
}

// Without returns a copy of list that lacks the entries whose name satisfies drop.
func Without(list []string, drop func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(list), func(entry string) bool {
		name, _, _ := Split(entry)
		return drop(name)
	})
}

// Change returns a copy of list with some variables removed and others set. Those that are set come last,
// and once each: a C program takes the first entry of a name.
func Change(list []string, set map[string]string, unset []string) []string {
	list = Without(list, func(name string) bool {
		_, isSet := set[name]
		return isSet || slices.Contains(unset, name)
	})
	for _, name := range slices.Sorted(maps.Keys(set)) {
		list = append(list, name+"="+set[name])
	}
	return list
}
