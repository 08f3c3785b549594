// Package systemd reads what a service's unit files say about its program and its environment.
//
// It follows systemd.syntax(7) and systemd.exec(5), but does not expand specifiers.
package systemd

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Service is the [Service] section of a unit.
type Service struct {
	// Program is the first word of the last ExecStart.
	Program string
	// Environ has the form of [os.Environ]. Of two values for one name, the later holds.
	Environ []string
	// EnvironmentFiles are paths or glob patterns. One that starts with "-" need not exist.
	EnvironmentFiles []string
	// Unset has the names, or whole assignments, that are taken out of the environment last.
	Unset []string
	// User is "" for root. Group is "" for that user's own.
	User                string
	Group               string
	SupplementaryGroups []string
}

// Read adds a unit file or a drop-in file to s. The caller limits the size of the text.
func (s *Service) Read(text string) {
	inService := false
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inService = line == "[Service]"
		}
		key, value, ok := strings.Cut(line, "=")
		if !ok || !inService {
			continue
		}
		switch list := Words(value); strings.TrimSpace(key) {
		case "ExecStart":
			s.Program = ""
			if len(list) > 0 {
				s.Program = strings.TrimLeft(list[0], "@-:+!|")
			}
		case "Environment":
			if len(list) == 0 {
				s.Environ = nil
			}
			for _, word := range list {
				if strings.Index(word, "=") > 0 {
					s.Environ = append(s.Environ, word)
				}
			}
		case "EnvironmentFile": // the whole value is one path
			s.EnvironmentFiles = append(s.EnvironmentFiles, strings.TrimSpace(value))
			if len(list) == 0 {
				s.EnvironmentFiles = nil
			}
		case "UnsetEnvironment":
			s.Unset = extend(s.Unset, list)
		case "User":
			s.User = strings.TrimSpace(value)
		case "Group":
			s.Group = strings.TrimSpace(value)
		case "SupplementaryGroups":
			s.SupplementaryGroups = extend(s.SupplementaryGroups, list)
		}
	}
}

// extend adds to a list, which an empty assignment clears.
func extend(list, more []string) []string {
	if len(more) == 0 {
		return nil
	}
	return append(list, more...)
}

// Variables returns the service's environment, given the texts of its EnvironmentFiles in order.
// Those outrank Environment=, wherever that stands in the unit.
func (s *Service) Variables(files []string) map[string]string {
	assignments := slices.Clone(s.Environ)
	for _, text := range files {
		assignments = append(assignments, fileAssignments(text)...)
	}
	variables := environ.Map(assignments)
	maps.DeleteFunc(variables, func(name, value string) bool {
		return slices.Contains(s.Unset, name) || slices.Contains(s.Unset, name+"="+value)
	})
	return variables
}

// fileAssignments reads an EnvironmentFile. It is no shell script: "export NAME=1" sets nothing,
// and a "#" after a value is part of that.
func fileAssignments(text string) []string {
	var assignments []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		name, value, ok := strings.Cut(line, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || name == "" || strings.ContainsAny(name, "#; \t") {
			continue
		}
		if strings.IndexAny(value, `"'`) == 0 {
			value = strings.Join(Words(value), "")
		}
		assignments = append(assignments, name+"="+value)
	}
	return assignments
}

// Words splits a value at the white space outside quotes, and drops the quotes.
func Words(value string) []string {
	var list []string
	var word strings.Builder
	var quote rune
	for _, r := range value + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || (r != ' ' && r != '\t'):
			word.WriteRune(r)
		case word.Len() > 0:
			list = append(list, word.String())
			word.Reset()
		}
	}
	return list
}
