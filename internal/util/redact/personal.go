package redact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Personal removes what identifies a person or a machine from text that is to be published.
type Personal struct{ rules []func(string) string }

// Identity is what is known of a person and a machine. Any item may be empty.
type Identity struct {
	Homes, Users, Hosts []string
	// Public are the names of software. Like [ordinaryWords], they stay even if a user or a host has one.
	Public []string
}

// ordinaryWords are in reports and standard paths whoever the user is. To replace one there would garble the
// report, and give the name away too: /USER/kfd.
const ordinaryWords = "root localhost local home user users dev etc opt usr var lib bin sys tmp share data " +
	"linux debian ubuntu fedora arch windows wsl docker container host machine system service server kernel driver " +
	"gpu igpu cpu hip rocm amdgpu radeon render video python venv conda pip build generic default"

// NewPersonal hides an identity. Even without one it removes the usual home directories, GPUs' UUIDs and
// credentials in URLs.
func NewPersonal(id Identity) *Personal {
	p := &Personal{}
	url := regexp.MustCompile(`[A-Za-z][A-Za-z0-9+-]+://[^\s'"]+`)
	p.rules = append(p.rules, func(text string) string { return url.ReplaceAllStringFunc(text, URL) })
	p.replace(`(?i)\bGPU-[0-9a-f][0-9a-f-]*\b`, "GPU-UUID")
	for _, home := range id.Homes {
		home = strings.TrimRight(home, `/\`)
		if home != "" {
			// A match takes the character after it, with which the next item of a list starts. So it runs twice.
			for range 2 {
				p.replace(`(^|[\s'"=:;,(])`+quote(home)+`($|[\s'"/\\:;,)])`, "$1~$2")
			}
		}
	}
	p.replace(`(?i)([/\\]Users[/\\])[^/\\:;,'"]+([/\\])`, "${1}USER$2") // Windows allows spaces
	p.replace(`((?:/home|/media|[/\\]Users)[/\\])[^\s/\\:;,'"]+`, "${1}USER")

	ordinary := strings.FieldsFunc(strings.ToLower(ordinaryWords+" "+strings.Join(id.Public, " ")),
		func(r rune) bool { return r == ' ' || r == '.' })
	placeholders := map[string]string{}
	add := func(name, placeholder string) {
		lower := strings.ToLower(name)
		isNumber := strings.Trim(name, "0123456789") == ""
		if !isNumber && !target.Processor(lower).Known() && !slices.Contains(ordinary, lower) {
			placeholders[name] = placeholder
		}
	}
	for _, host := range id.Hosts {
		add(host, "HOST")
		add(before(host, "."), "HOST")
	}
	for _, user := range id.Users {
		add(user, "USER")
		for part := range strings.SplitSeq(before(user, "@"), `\`) { // a directory service's DOMAIN\ada or ada@domain
			add(part, "USER")
		}
	}
	if len(placeholders) > 0 {
		p.rules = append(p.rules, namesRule(placeholders))
	}
	return p
}

func (p *Personal) replace(pattern, template string) {
	compiled := regexp.MustCompile(pattern)
	p.rules = append(p.rules, func(text string) string { return compiled.ReplaceAllString(text, template) })
}

// namesRule replaces each name that is there as a name, and not by chance.
func namesRule(placeholders map[string]string) func(string) string {
	names := slices.Sorted(maps.Keys(placeholders))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = "(" + quote(name) + ")"
	}
	anyName := regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	return func(text string) string {
		var result strings.Builder
		done := 0
		for _, match := range anyName.FindAllStringSubmatchIndex(text, -1) {
			start, end := match[0], match[1]
			name := names[slices.Index(match[2:], start)/2]
			if isName(text[:start], text[start:end], text[end:], name) {
				result.WriteString(text[done:start] + placeholders[name])
				done = end
			}
		}
		return result.String() + text[done:]
	}
}

// isName judges a place where text spells a name, in any case. In a path or a variable's value, names are run
// together with other words, so any counts that is long enough. Elsewhere only the exact word does.
// Paths and values can have spaces, so all that follows the start of one may be part of it.
func isName(left, found, right, name string) bool {
	const shortestInside = 4
	word := left[strings.LastIndexByte(left, ' ')+1:]
	isWord := !isAlphanumericAt(left, len(left)-1) && !isAlphanumericAt(right, 0)
	switch {
	case IsURL(word): // outside a variable, it is the address of a public build
		return false
	case strings.ContainsAny(left, `/\=`), strings.ContainsAny(before(right, " "), `/\`):
		return isWord || len(name) >= shortestInside
	}
	return isWord && found == name
}

func isAlphanumericAt(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	return 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' || '0' <= text[i] && text[i] <= '9'
}

// Text returns text with placeholders for all that is personal.
func (p *Personal) Text(text string) string {
	for _, rule := range p.rules {
		text = rule(text)
	}
	return text
}

// quote returns the pattern for a text. In a pattern, U+FFFD matches any byte that is not UTF-8.
func quote(text string) string { return regexp.QuoteMeta(string([]rune(text))) }
