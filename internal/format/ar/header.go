// Package ar reads the Unix ar format, which static libraries and Debian packages share.
//
// An archive is [Magic] followed by members. Each member is a header of [HeaderSize] bytes and its contents,
// padded to an even length. [Members] reads a static library by offset, in the GNU, BSD and Windows variants.
// [ParseHeader] is all that a reader of a stream needs.
package ar

import (
	"strconv"
	"strings"
)

// Magic starts every archive, and HeaderSize is the length of a member's header.
const (
	Magic      = "!<arch>\n"
	HeaderSize = 60
)

// DebianMagic starts a Debian package, whose first member always has this name.
const DebianMagic = Magic + "debian-binary"

// ParseHeader decodes a member's header of [HeaderSize] bytes, and reports whether it is valid.
// The name is as stored, less the spaces that pad it: GNU ar ends it with a slash.
func ParseHeader(header []byte) (name string, size int64, ok bool) {
	const nameSize, sizeAt, trailerAt, trailer = 16, 48, 58, "`\n"
	length, err := strconv.ParseUint(strings.TrimSpace(string(header[sizeAt:trailerAt])), 10, 63)
	if err != nil || string(header[trailerAt:HeaderSize]) != trailer {
		return "", 0, false
	}
	return strings.TrimRight(string(header[:nameSize]), " "), int64(length), true
}
