package codeobject

import (
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// The fields of e_flags in an AMDGPU ELF header.
const (
	flagsProcessorMask = 0xff

	flagsXNACKV2   = 0x1
	flagsXNACKV3   = 0x100
	flagsSRAMECCV3 = 0x200

	// From v4 on, each feature has two bits.
	flagsXNACKShift   = 8
	flagsSRAMECCShift = 10
	flagsFeatureMask  = 3
	flagsFeatureOff   = 2
	flagsFeatureOn    = 3

	flagsGenericVersionShift = 24
)

const (
	// abiHSA is the OS ABI of code for ROCm.
	abiHSA = 64
	// firstVersion is the code object version whose ELF ABI version is 0.
	firstVersion = 2
)

// readELFHeader is ReadHeader for an ELF file that starts with head.
func readELFHeader(r io.ReaderAt, size int64, head []byte) (Header, error) {
	if isForOtherMachine(head) {
		return Header{}, ErrNotGPUCode
	}
	hdr, err := elf.ParseHeader(head)
	if err != nil {
		return Header{}, err
	}
	if err := checkNotTruncated(r, size, &hdr); err != nil {
		return Header{}, err
	}
	h := Header{Format: ELF, HSA: hdr.ABI == abiHSA, Relocatable: hdr.Type == elf.TypeRelocatable}
	if h.HSA {
		h.Version = firstVersion + int(hdr.ABIVersion)
	}
	processor := processorFor(uint8(hdr.Flags & flagsProcessorMask))
	switch {
	case h.Version == 2:
		h.Target, err = readTargetV2(r, size, &hdr)
		if err != nil {
			return Header{}, err
		}
	case h.Version <= 3: // code for PAL and Mesa has no version, and the flags of v3
		h.Target = targetBeforeV4(processor, hdr.Flags&flagsSRAMECCV3 != 0, hdr.Flags&flagsXNACKV3 != 0)
	default:
		h.Target = target.ID{
			Processor: processor,
			SRAMECC:   featureSetting(hdr.Flags >> flagsSRAMECCShift),
			XNACK:     featureSetting(hdr.Flags >> flagsXNACKShift),
		}
	}
	if h.Version >= 6 {
		h.GenericVersion = int(hdr.Flags >> flagsGenericVersionShift)
	}
	return h, nil
}

// isForOtherMachine reports whether head is long enough to show that it is not AMDGPU code.
func isForOtherMachine(head []byte) bool {
	const byteOrderOffset, littleEndian, endOfMachine = 5, 1, 20
	if len(head) < endOfMachine {
		return false
	}
	return head[byteOrderOffset] != littleEndian || !elf.IsAMDGPU(head)
}

func processorFor(machine uint8) target.Processor {
	if p, ok := target.ForELFMachine(machine); ok {
		return p
	}
	return target.Processor(fmt.Sprintf("unknown-0x%02x", machine))
}

// featureSetting decodes the feature in the lowest two bits.
func featureSetting(bits uint32) target.Setting {
	switch bits & flagsFeatureMask {
	case flagsFeatureOff:
		return target.Off
	case flagsFeatureOn:
		return target.On
	}
	return target.Any
}

// targetBeforeV4 builds the target ID of code in which a feature is either on or off, and never "any".
func targetBeforeV4(p target.Processor, sramecc, xnack bool) target.ID {
	setting := func(feature target.Feature, on bool) target.Setting {
		switch {
		case !p.Has(feature):
			return target.Any
		case on:
			return target.On
		}
		return target.Off
	}
	return target.ID{Processor: p, SRAMECC: setting(target.SRAMECC, sramecc), XNACK: setting(target.XNACK, xnack)}
}

// checkNotTruncated checks that the file reaches as far as its tables say. That takes no read
// for what linkers write, which ends with its section table.
func checkNotTruncated(r io.ReaderAt, size int64, hdr *elf.Header) error {
	truncated := func() error {
		return fmt.Errorf("truncated or corrupt: the code object does not end within its %d bytes", size)
	}
	for _, table := range [...]elf.Table{hdr.Sections, hdr.Segments} {
		if !inBounds(size, table.Offset, table.EntrySize*table.Count) {
			return truncated()
		}
	}
	if hdr.Sections.Offset != 0 {
		return nil
	}
	if hdr.Segments.Count == 0 {
		return errors.New("corrupt: the code object has neither sections nor segments")
	}
	return forEachEntry(r, hdr.Segments, hdr.SegmentSize(), func(entry []byte) error {
		segment := hdr.Segment(entry)
		if !inBounds(size, segment.Offset, segment.Size) {
			return truncated()
		}
		return nil
	})
}

// inBounds reports whether length bytes at offset lie inside a file of this size.
func inBounds(size int64, offset, length uint64) bool {
	return offset <= uint64(size) && length <= uint64(size)-offset
}

// forEachEntry reads the entries of a section or segment table one at a time.
func forEachEntry(r io.ReaderAt, table elf.Table, entrySize int, visit func(entry []byte) error) error {
	if table.Count > 0 && table.EntrySize != uint64(entrySize) {
		return fmt.Errorf("corrupt: a table of the code object has entries of %d bytes, not %d",
			table.EntrySize, entrySize)
	}
	entry := make([]byte, entrySize)
	for i := range table.Count {
		if n, err := r.ReadAt(entry, int64(table.Offset+i*table.EntrySize)); n < len(entry) {
			return err
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return nil
}
