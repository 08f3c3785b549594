package pkgdb

import (
	"bytes"
	"io"
	"strings"
)

// IsName reports whether text can be the name of a package. What cannot might pass for an option of a command.
func IsName(text string) bool {
	const maxLength = 200
	const characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-@"
	return text != "" && len(text) <= maxLength && strings.Trim(text, characters) == "" &&
		!strings.ContainsAny(text[:1], ".+-@")
}

// SplitName splits text such as "hip-runtime-amd-6.3.3-hecca717_2" into the name, which can have dashes,
// and the version. fields counts what follows the name: here the version and the build.
func SplitName(text string, fields int) (name, version string) {
	parts := strings.Split(text, "-")
	if len(parts) <= fields {
		return "", ""
	}
	at := len(parts) - fields
	return strings.Join(parts[:at], "-"), parts[at]
}

// SplitDistribution splits the NAME-VERSION of a wheel's metadata directory, where a name's dashes are underscores.
func SplitDistribution(text string) (name, version string) {
	name, version, _ = strings.Cut(text, "-")
	return strings.ReplaceAll(name, "_", "-"), version
}

// DebName returns the name of the package that a .deb's control file describes, or "".
func DebName(control io.Reader) string {
	for line := range lines(io.LimitReader(control, maxSize)) {
		if name, ok := bytes.CutPrefix(line, []byte("Package:")); ok {
			return string(bytes.TrimSpace(name))
		}
	}
	return ""
}
