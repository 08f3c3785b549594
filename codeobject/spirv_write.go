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
// a new maximum work-group size for each kernel that maxima names. It writes the execution mode
// MaxWorkgroupSizeINTEL N 1 1, as Clang does, and adds the capability and the extension
// that the mode needs. Nothing is written if the module or one of the maxima is invalid.
func SetSPIRVMaxBlock(w io.Writer, r io.ReaderAt, size int64, maxima map[string]uint32) error {
	m, err := readSPIRV(r, size)
	if err != nil {
		return err
	}
	edits, err := m.maxSizeEdits(maxima)
	if err != nil {
		return err
	}
	if len(maxima) > 0 {
		edits = append(m.requirementEdits(), edits...)
	}
	slices.SortStableFunc(edits, func(a, b spirvEdit) int { return cmp.Compare(a.offset, b.offset) })
	edits = append(edits, spirvEdit{offset: size}) // an empty edit at the end, so that the rest is copied

	var offset int64
	for _, edit := range edits {
		length := edit.offset - offset
		if _, err := io.CopyN(w, io.NewSectionReader(r, offset, length), length); err != nil {
			return fmt.Errorf("copying the module: %w", err)
		}
		if err := binary.Write(w, m.order, edit.words); err != nil {
			return err
		}
		offset = edit.offset + edit.removed
	}
	return nil
}

// spirvEdit removes some bytes at an offset, and inserts words there.
type spirvEdit struct {
	offset, removed int64
	words           []uint32
}

// requirementEdits adds the capability and the extension of MaxWorkgroupSizeINTEL, if they are missing.
func (m *spirvModule) requirementEdits() []spirvEdit {
	var edits []spirvEdit
	if !m.hasCapability {
		words := encodeSPIRVInstruction(opCapability, kernelAttributesCapability)
		edits = append(edits, spirvEdit{offset: m.capabilitiesEnd, words: words})
	}
	if !m.hasExtension {
		words := encodeSPIRVInstruction(opExtension, encodeSPIRVString(kernelAttributesExtension)...)
		edits = append(edits, spirvEdit{offset: max(m.extensionsEnd, m.capabilitiesEnd), words: words})
	}
	return edits
}

// maxSizeEdits checks maxima against the entry points, and returns the edits that set them.
func (m *spirvModule) maxSizeEdits(maxima map[string]uint32) ([]spirvEdit, error) {
	var edits []spirvEdit
	notFound := maps.Clone(maxima)
	byFunction := map[uint32]uint32{}
	for _, entry := range m.entryPoints {
		maximum, requested := maxima[entry.name]
		if !requested {
			continue
		}
		delete(notFound, entry.name)
		earlier, alreadySet := byFunction[entry.functionID]
		switch {
		case entry.executionModel != executionModelKernel:
			return nil, fmt.Errorf("%.200q is a shader, and only a kernel can have a maximum", entry.name)
		case maximum == 0:
			return nil, fmt.Errorf("the maximum of %.200q must be at least 1", entry.name)
		case alreadySet && earlier != maximum:
			return nil, fmt.Errorf("%.200q shares its function with another kernel, so both need the same maximum",
				entry.name)
		case !alreadySet:
			byFunction[entry.functionID] = maximum
			edits = m.appendMaxSizeEdits(edits, entry.functionID, maximum)
		}
	}
	if len(notFound) > 0 {
		return nil, fmt.Errorf("the module has no kernel %.200q", slices.Min(slices.Collect(maps.Keys(notFound))))
	}
	return edits, nil
}

// appendMaxSizeEdits overwrites each MaxWorkgroupSizeINTEL of a function, or adds one if it has none.
func (m *spirvModule) appendMaxSizeEdits(edits []spirvEdit, functionID, maximum uint32) []spirvEdit {
	offsets := m.functions[functionID].maxSizeOffsets
	if len(offsets) == 0 {
		words := encodeSPIRVInstruction(opExecutionMode, functionID, modeMaxWorkgroupSize, maximum, 1, 1)
		return append(edits, spirvEdit{offset: m.modesEnd, words: words})
	}
	size := []uint32{maximum, 1, 1}
	for _, offset := range offsets {
		edits = append(edits, spirvEdit{offset: offset, removed: int64(wordSize * len(size)), words: size})
	}
	return edits
}
