package codeobject

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unique"

	"github.com/tinylib/msgp/msgp"
)

// addMsgpack reads the metadata of code object v3 and later.
func (l *kernelList) addMsgpack(note []byte) error {
	m := &msgpackReader{rest: note}
	for keys := m.mapSize(); keys > 0 && m.err == nil; keys-- {
		if string(m.text()) != "amdhsa.kernels" {
			m.skip()
			continue
		}
		const leastKernelSize = 120 // of its required keys, so that a forged count reserves nothing
		count := m.arraySize()
		room := int(min(uint64(count), uint64(len(m.rest)/leastKernelSize)))
		l.kernels, l.symbols = slices.Grow(l.kernels, room), slices.Grow(l.symbols, room)
		for ; count > 0 && m.err == nil; count-- {
			if kernel, symbol := m.kernel(); m.err == nil {
				l.add(kernel, symbol)
			}
		}
	}
	if m.err != nil {
		return fmt.Errorf("at byte %d of the note: %w", len(note)-len(m.rest), m.err)
	}
	return nil
}

func (m *msgpackReader) kernel() (k Kernel, symbol string) {
	// A figure that is missing must not pass for 0.
	const requiredCounts = 6
	seen := 0
	required := func() int { seen++; return m.count() }
	var symbolBytes []byte
	for keys := m.mapSize(); keys > 0 && m.err == nil; keys-- {
		switch string(m.text()) {
		case ".name":
			// Every target has the same names, and they are most of a kernel's memory.
			k.Name = unique.Make(string(m.text())).Value()
		case ".symbol":
			symbolBytes = bytes.TrimSuffix(m.text(), []byte(".kd"))
		case ".vgpr_count":
			k.VGPRs = required()
		case ".sgpr_count":
			k.SGPRs = required()
		case ".group_segment_fixed_size":
			k.LDSBytes = required()
		case ".private_segment_fixed_size":
			k.ScratchBytes = required()
		case ".wavefront_size":
			k.WaveSize = required()
		case ".max_flat_workgroup_size":
			k.MaxBlock = required()
		case ".agpr_count":
			k.AGPRs = m.count()
		case ".vgpr_spill_count":
			k.VGPRSpills = m.count()
		case ".sgpr_spill_count":
			k.SGPRSpills = m.count()
		case ".reqd_workgroup_size":
			if m.arraySize() != 3 {
				m.fail(errors.New(".reqd_workgroup_size is not three numbers"))
			}
			k.RequiredBlock = [3]int{m.count(), m.count(), m.count()}
		case ".max_num_workgroups_x":
			k.MaxGrid[0] = m.number()
		case ".max_num_workgroups_y":
			k.MaxGrid[1] = m.number()
		case ".max_num_workgroups_z":
			k.MaxGrid[2] = m.number()
		case ".uses_dynamic_stack":
			k.DynamicStack = m.flag()
		case ".uniform_work_group_size":
			k.UniformBlock = m.flag()
		case ".workgroup_processor_mode":
			k.CUMode = !m.flag()
		default:
			m.skip()
		}
	}
	if k.Name == "" || seen < requiredCounts {
		m.fail(errors.New("a kernel lacks its name or one of its counts"))
	}
	if symbolBytes == nil || string(symbolBytes) == k.Name {
		return k, k.Name
	}
	return k, string(symbolBytes)
}

// msgpackReader keeps its first error, and stays where that was met.
type msgpackReader struct {
	rest []byte
	err  error
}

func (m *msgpackReader) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *msgpackReader) advance(rest []byte, err error, want string) {
	switch {
	case m.err != nil:
	case err == nil:
		m.rest = rest
	case errors.Is(err, msgp.ErrShortBytes):
		m.err = errors.New("it ends too early")
	default:
		m.err = errors.New("expected " + want)
	}
}

func (m *msgpackReader) mapSize() uint32 {
	size, rest, err := msgp.ReadMapHeaderBytes(m.rest)
	m.advance(rest, err, "a map")
	return size
}

func (m *msgpackReader) arraySize() uint32 {
	size, rest, err := msgp.ReadArrayHeaderBytes(m.rest)
	m.advance(rest, err, "a list")
	return size
}

func (m *msgpackReader) text() []byte {
	text, rest, err := msgp.ReadStringZC(m.rest)
	m.advance(rest, err, "text")
	return text
}

func (m *msgpackReader) number() uint32 {
	n, rest, err := msgp.ReadUint32Bytes(m.rest)
	m.advance(rest, err, "a count")
	return n
}

func (m *msgpackReader) count() int { return int(min(m.number(), math.MaxInt32)) }

// flag takes a number too, as LLVM writes some flags as 0 or 1.
func (m *msgpackReader) flag() bool {
	if value, rest, err := msgp.ReadBoolBytes(m.rest); err == nil {
		m.advance(rest, nil, "")
		return value
	}
	return m.number() != 0
}

// skip passes a value. Most of a note is the kernels' arguments, and nearly all of those are
// in a few short forms, which a flat loop passes much faster than msgp.Skip does.
func (m *msgpackReader) skip() {
	const fixMap, fixArray, fixString, other, array16 = 0x80, 0x90, 0xa0, 0xc0, 0xdc
	rest := m.rest
	var err error
	for values := 1; values > 0 && err == nil; values-- {
		lead := other
		if len(rest) > 0 {
			lead = int(rest[0])
		}
		switch {
		case lead < fixMap:
			rest = rest[1:]
		case lead < fixArray:
			values, rest = values+2*(lead-fixMap), rest[1:]
		case lead < fixString:
			values, rest = values+lead-fixArray, rest[1:]
		case lead < other && lead-fixString < len(rest):
			rest = rest[1+lead-fixString:]
		case lead == array16 && len(rest) > 2:
			values, rest = values+int(binary.BigEndian.Uint16(rest[1:])), rest[3:]
		default:
			rest, err = msgp.Skip(rest)
		}
	}
	m.advance(rest, err, "a value")
}
