package phrase

import "strings"

// IsAddress reports whether an argument has the form SCHEME://…, and so names no file.
func IsAddress(arg string) bool {
	scheme, _, ok := strings.Cut(arg, "://")
	return ok && len(scheme) > 1 && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-") == ""
}

// Argument returns a path as it is, and an address without the places where
// credentials go: the user and password, the query, the fragment and conda's /t/TOKEN.
func Argument(arg string) string {
	if !IsAddress(arg) {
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

// withoutUser also copes with a password whose "/", "?" or "#" was not escaped.
func withoutUser(rest string) string {
	undigested := rest
	for _, digest := range [...]string{"@sha256:", "@sha512:"} {
		undigested, _, _ = strings.Cut(undigested, digest)
	}
	host := undigested
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	_, port, hasPort := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":")
	if strings.Contains(host, "@") || !hasPort || port != "" && strings.Trim(port, "0123456789") == "" {
		undigested = host
	}
	return rest[strings.LastIndex(undigested, "@")+1:]
}
