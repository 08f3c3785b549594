// Package redact removes credentials from URLs before they are printed or stored.
package redact

import "strings"

// IsURL reports whether an argument has the form SCHEME://…, and so names no file.
func IsURL(arg string) bool {
	scheme, _, ok := strings.Cut(arg, "://")
	return ok && len(scheme) > 1 && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-") == ""
}

// URL returns a path as it is, and an address without the places where
// credentials go: the user and password, the query, the fragment and conda's /t/TOKEN.
func URL(arg string) string {
	if !IsURL(arg) {
		return arg
	}
	scheme, rest, _ := strings.Cut(arg, "://")
	rest = withoutUser(rest)
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if before, token, ok := strings.Cut(rest, "/t/"); ok && scheme != "docker" {
		if _, after, ok := strings.Cut(token, "/"); ok {
			rest = before + "/t/xxxxx/" + after
		}
	}
	return scheme + "://" + rest
}

// withoutUser also copes with a password whose "/", "?" or "#" was not escaped. Since a port
// cannot be told from the start of such a password, it would rather drop too much.
func withoutUser(rest string) string {
	undigested := rest
	for _, digest := range [...]string{"@sha256:", "@sha512:"} {
		undigested, _, _ = strings.Cut(undigested, digest)
	}
	host := undigested
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	if !strings.Contains(host[strings.LastIndex(host, "]")+1:], ":") {
		undigested = host // there is no password, so a later "@" belongs to the path
	}
	at := strings.LastIndex(undigested, "@")
	if query := strings.Index(undigested, "?"); query >= 0 && at > query && strings.Contains(undigested[query:at], "=") {
		at = strings.LastIndex(undigested[:query], "@") // the last is in a query, whose rest must not show
	}
	return rest[at+1:]
}

// URLs joins arguments for a title, each as [URL] gives it.
func URLs(args []string) string {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = URL(arg)
	}
	return strings.Join(shown, ", ")
}
