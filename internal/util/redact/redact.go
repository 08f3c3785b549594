// Package redact removes credentials from URLs before they are printed or stored.
//
// It works on the text, and does not use net/url: a URL that fails to parse, because its password
// was not escaped, is just the one that ends up in an error message.
package redact

import "strings"

const schemeCharacters = "abcdefghijklmnopqrstuvwxyz0123456789+-"

// IsURL reports whether an argument has the form SCHEME://…, and so names no file.
// A single letter is a Windows drive, not a scheme.
func IsURL(arg string) bool {
	scheme, _, ok := strings.Cut(arg, "://")
	return ok && len(scheme) > 1 && strings.Trim(strings.ToLower(scheme), schemeCharacters) == ""
}

// URL returns a path as it is, and a URL without the parts where credentials go:
// the user and password, the query, the fragment and conda's /t/TOKEN.
func URL(arg string) string {
	if !IsURL(arg) {
		return arg
	}
	scheme, rest, _ := strings.Cut(arg, "://")
	rest = withoutUserInfo(rest)
	rest = before(rest, "?#")
	if scheme != "docker" {
		rest = withoutCondaToken(rest)
	}
	return scheme + "://" + rest
}

// URLs joins arguments for a title, each as [URL] gives it.
func URLs(args []string) string {
	redacted := make([]string, len(args))
	for i, arg := range args {
		redacted[i] = URL(arg)
	}
	return strings.Join(redacted, ", ")
}

// withoutUserInfo also copes with a password whose "/", "?" or "#" was not escaped. Since a port
// cannot be told from the start of such a password, it would rather drop too much.
func withoutUserInfo(rest string) string {
	// searched is the part in which an "@" may end the user info. That of an image's digest does not.
	searched := rest
	for _, digest := range [...]string{"@sha256:", "@sha512:"} {
		searched, _, _ = strings.Cut(searched, digest)
	}
	authority := before(searched, "/?#")
	afterIPv6 := authority[strings.LastIndex(authority, "]")+1:]
	if !strings.Contains(afterIPv6, ":") { // there is no password, so a later "@" belongs to the path
		searched = authority
	}
	at, query := strings.LastIndex(searched, "@"), strings.Index(searched, "?")
	inQueryValue := query >= 0 && at > query && strings.Contains(searched[query:at], "=")
	if inQueryValue { // cutting there would show the rest of the query
		at = strings.LastIndex(searched[:query], "@")
	}
	return rest[at+1:]
}

func withoutCondaToken(rest string) string {
	channel, tokenAndPath, _ := strings.Cut(rest, "/t/")
	if _, path, ok := strings.Cut(tokenAndPath, "/"); ok {
		return channel + "/t/xxxxx/" + path
	}
	return rest
}

// before returns text up to the first of the characters, or all of it.
func before(text, characters string) string {
	if end := strings.IndexAny(text, characters); end >= 0 {
		return text[:end]
	}
	return text
}
