// Package systemd reads what a service's unit files say about its program and its environment.
//
// It follows systemd.syntax(7) and systemd.exec(5), but does not expand specifiers or read an EnvironmentFile.
package systemd

import "strings"

// Service is the [Service] section of a unit.
type Service struct {
	// Program is the first word of the last ExecStart.
	Program string
	// Environ has the form of [os.Environ]. Of two values for one name, the later holds.
	Environ []string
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
		switch list := words(value); strings.TrimSpace(key) {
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
		}
	}
}

// words splits a value at the white space outside quotes, and drops the quotes.
func words(value string) []string {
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
