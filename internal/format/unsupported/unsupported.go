// Package unsupported recognises the archives, compressions and disk images that gfxkit does not read.
//
// They are named to the user, so that they do not pass for files without GPU code. table.go lists them.
package unsupported

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// Format is a format that is not read. As an error it says so, and what to do.
type Format struct {
	name string
	// remedy makes a directory, or a file that gfxkit reads.
	remedy string
	// signatures are alternatives. A format without any is known by its extensions alone.
	signatures []signature
	// extensions are those that hardly any other file has. ".erofs" is none: mkfs.erofs is a program.
	extensions []string
	// wrapperExtensions count only after an archive's own, as in "a.tar.gpg".
	wrapperExtensions []string
	isCompression     bool
}

// Name returns what users call the format.
func (f *Format) Name() string { return f.name }

func (f *Format) Error() string {
	return fmt.Sprintf("the %s format is not supported; %s", f.name, f.remedy)
}

// signature is a magic at an offset.
type signature struct {
	offset int
	magic  string
	// confirm, if set, checks other fields where the magic alone would match by chance.
	confirm func(start []byte) bool
}

func (s signature) matches(start []byte) bool {
	end := s.offset + len(s.magic)
	return end <= len(start) && string(start[s.offset:end]) == s.magic && (s.confirm == nil || s.confirm(start))
}

const (
	// sectorSize is how much of a file's start [MayMatch] needs.
	sectorSize = 512
	// startSize covers every signature. Btrfs's is the furthest.
	startSize = 65 << 10
)

func bySignature(start []byte) *Format {
	return find(func(f *Format) bool {
		return slices.ContainsFunc(f.signatures, func(s signature) bool { return s.matches(start) })
	})
}

func find(match func(*Format) bool) *Format {
	for i := range formats {
		if match(&formats[i]) {
			return &formats[i]
		}
	}
	return nil
}

// MayMatch reports whether a file that starts with head is worth giving to [Identify].
func MayMatch(head []byte) bool { return IsUndecided(head) || bySignature(head) != nil }

// IsUndecided reports whether it takes more than head to tell if a file is of one of the formats.
// A disk image has its magic further on, but starts with a blank sector or a boot sector, which few other files do.
func IsUndecided(head []byte) bool {
	isBlank := len(head) >= sectorSize && streamio.IsAllZeros(head[:sectorSize])
	return isBlank || hasBootSignature(head) || bytes.HasPrefix(head, []byte(compoundMagic))
}

// Identify returns the format of a file's contents, or nil.
func Identify(contents io.Reader) (*Format, error) {
	start, whole, err := streamio.Peek(contents, startSize)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(start, []byte(compoundMagic)) {
		return bySignature(start), nil
	}
	switch isInstaller, err := isWindowsInstaller(whole); {
	case isInstaller:
		return ByName(".msi"), nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, nil
	default:
		return nil, err
	}
}

// ByName returns the format that a file's name promises, or nil.
func ByName(name string) *Format {
	return find(func(f *Format) bool {
		return slices.ContainsFunc(f.extensions, func(ext string) bool { return strutil.HasSuffixFold(name, ext) })
	})
}

// WrapperByExtension returns the format of an archive whose name has this further extension, or nil.
func WrapperByExtension(ext string) *Format {
	return find(func(f *Format) bool { return slices.Contains(f.wrapperExtensions, ext) })
}

// IsCompression reports whether head is the start of a compressed stream, which may hold data as well as software.
func IsCompression(head []byte) bool {
	f := bySignature(head)
	return f != nil && f.isCompression
}

// HasMagic reports whether a file of the format can be told by its contents.
func (f *Format) HasMagic() bool { return len(f.signatures) > 0 }
