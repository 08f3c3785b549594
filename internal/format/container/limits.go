package container

import (
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Limits bound the sizes and counts that a reader accepts from its input.
type Limits struct {
	// Members is the most members that a container may have.
	Members int64
	// MemberSize is the most bytes in one member.
	MemberSize int64
	// NameLength is the most bytes in a member's name, or in a link.
	NameLength int
	// DocumentSize is the most bytes in a manifest or header that is held in memory whole.
	DocumentSize int64
	// Window is the most bytes of history that a decompressor may keep.
	Window int64
}

// DefaultLimits returns the limits that docs/packages.md lists.
func DefaultLimits() Limits {
	return Limits{
		Members:      4_000_000,
		MemberSize:   64e9,
		NameLength:   4096,
		DocumentSize: 32e6,
		Window:       128 << 20,
	}
}

// CheckMembers returns a fatal error if count is too many members.
func (l Limits) CheckMembers(count int64) error {
	if count < 0 || count > l.Members {
		return Fatalf("refused: it has more than the limit of %s members", english.Number(l.Members))
	}
	return nil
}

// CheckMemberSize returns an error if size is too large for one member.
func (l Limits) CheckMemberSize(size int64) error {
	if size < 0 || size > l.MemberSize {
		return errors.New("refused: a member is larger than the limit of " + english.Bytes(l.MemberSize))
	}
	return nil
}

// CheckName returns an error if length is too long for a name or link.
func (l Limits) CheckName(length int) error {
	if length > l.NameLength {
		return fmt.Errorf("refused: a member's name or link is longer than the limit of %s bytes",
			english.Number(l.NameLength))
	}
	return nil
}

// CheckWindow returns an error if size is too large for a decompressor's window.
func (l Limits) CheckWindow(size int64) error {
	if size > l.Window {
		return l.WindowError()
	}
	return nil
}

// WindowError returns the error for compressed data that needs too large a window.
func (l Limits) WindowError() error {
	return errors.New("refused: decompressing it needs a window larger than the limit of " + english.Bytes(l.Window))
}

// ReadDocument reads a manifest or header to its end.
func (l Limits) ReadDocument(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, l.DocumentSize+1))
	if int64(len(data)) > l.DocumentSize {
		return nil, fmt.Errorf("refused: a manifest or header is larger than the limit of %s",
			english.Bytes(l.DocumentSize))
	}
	return data, err
}
