package kpack

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// Ref is what a split binary says about its archives.
type Ref struct {
	// KernelName is the binary's name in the archives' keys.
	KernelName string
	// SearchPaths are the paths of the archives, absolute or relative to the binary.
	SearchPaths []string
}

// ParseRef decodes a reference, such as the contents of the section .rocm_kpack_ref.
func ParseRef(data []byte) (Ref, error) {
	var ref Ref
	m := msgpack.NewReader(data)
	for key := range m.Keys() {
		switch string(key) {
		case "kernel_name":
			ref.KernelName = string(m.Text())
		case "kpack_search_paths":
			for range m.Times(m.ListSize()) {
				ref.SearchPaths = append(ref.SearchPaths, string(m.Text()))
			}
		default:
			m.Skip()
		}
	}
	if ref.KernelName == "" || len(ref.SearchPaths) == 0 {
		m.Fail(errors.New("it names no archive"))
	}
	if err := m.Err(); err != nil {
		return Ref{}, fmt.Errorf("corrupt kpack reference: %w", err)
	}
	return ref, nil
}

// ReadRef returns the bytes of the reference at the start of area, for when no section gives its length.
func ReadRef(area saferead.Extent) ([]byte, error) {
	const maxRefSize = 64 << 10
	data, err := area.Head(maxRefSize)
	if err != nil {
		return nil, err
	}
	m := msgpack.NewReader(data)
	m.Skip()
	if m.Err() != nil {
		return nil, errors.New("corrupt: the reference to its kpack archives cannot be read")
	}
	return bytes.Clone(data[:m.Offset()]), nil
}
