package codeobject

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
)

// SetSPIRVMaxBlock copies the SPIR-V module that is the first size bytes of r to w, with
// a new largest block for each kernel that maxima names. It writes the execution mode
// MaxWorkgroupSizeINTEL N 1 1, as Clang does, and adds the capability and the extension
// that the mode needs. Nothing is written if the module or a request is refused.
func SetSPIRVMaxBlock(w io.Writer, r io.ReaderAt, size int64, maxima map[string]uint32) error {
	m, err := readSPIRV(r, size)
	if err != nil {
		return err
	}
	edits, err := m.edits(maxima)
	if err != nil {
		return err
	}
	in, offset := io.NewSectionReader(r, 0, size), int64(0)
	for _, edit := range append(edits, spirvEdit{offset: size}) {
		if _, err := io.CopyN(w, in, edit.offset-offset); err != nil {
			return fmt.Errorf("copying the module: %w", err)
		}
		if err := binary.Write(w, m.order, edit.words); err != nil {
			return err
		}
		offset, _ = in.Seek(edit.replaces, io.SeekCurrent) // it only adds
	}
	return nil
}

// spirvEdit puts words at an offset, in the place of some bytes.
type spirvEdit struct {
	offset, replaces int64
	words            []uint32
}

func spirvInstruction(op uint32, operands ...uint32) []uint32 {
	return append([]uint32{uint32(len(operands)+1)<<16 | op}, operands...)
}

func (m *spirvModule) edits(maxima map[string]uint32) ([]spirvEdit, error) {
	var edits []spirvEdit
	if !m.hasCapability && len(maxima) > 0 {
		edits = append(edits, spirvEdit{offset: m.capabilitiesEnd, words: spirvInstruction(opCapability, attributeCapability)})
	}
	if !m.hasExtension && len(maxima) > 0 {
		name := make([]uint32, len(attributeExtension)/4+1)
		for i, c := range []byte(attributeExtension) {
			name[i/4] |= uint32(c) << (8 * (i % 4))
		}
		edits = append(edits, spirvEdit{offset: max(m.extensionsEnd, m.capabilitiesEnd), words: spirvInstruction(opExtension, name...)})
	}
	unmatched, chosen := maps.Clone(maxima), map[uint32]uint32{}
	for _, entry := range m.entries {
		n, named := maxima[entry.name]
		switch {
		case !named:
			continue
		case entry.model != kernelModel:
			return nil, fmt.Errorf("%.200q is a shader, and only a kernel can have a maximum", entry.name)
		case n == 0:
			return nil, fmt.Errorf("the maximum of %.200q must be at least 1", entry.name)
		}
		delete(unmatched, entry.name)
		if earlier, shared := chosen[entry.id]; shared && earlier != n {
			return nil, fmt.Errorf("%.200q shares its function with another kernel, so both need the same maximum", entry.name)
		} else if shared {
			continue
		}
		chosen[entry.id] = n
		places := m.functions[entry.id].maximumAt
		for _, offset := range places {
			edits = append(edits, spirvEdit{offset, 3 * 4, []uint32{n, 1, 1}})
		}
		if places == nil {
			edits = append(edits, spirvEdit{offset: m.modesEnd, words: spirvInstruction(opExecutionMode, entry.id, modeMaxWorkgroup, n, 1, 1)})
		}
	}
	if len(unmatched) > 0 {
		return nil, fmt.Errorf("the module has no kernel %.200q", slices.Min(slices.Collect(maps.Keys(unmatched))))
	}
	slices.SortStableFunc(edits, func(a, b spirvEdit) int { return cmp.Compare(a.offset, b.offset) })
	return edits, nil
}
