package codeobject

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"unique"

	"github.com/gfxkit/gfxkit/internal/format/msgpack"
)

// addMsgpack reads the metadata of code object v3 and later.
func (l *kernelList) addMsgpack(note []byte) error {
	m := msgpack.NewReader(note)
	for key := range m.Keys() {
		if string(key) != "amdhsa.kernels" {
			m.Skip()
			continue
		}
		const leastKernelSize = 120 // of its required keys, so that a forged count reserves nothing
		count := m.ListSize()
		room := int(min(uint64(count), uint64((len(note)-m.Offset())/leastKernelSize)))
		l.kernels, l.symbols = slices.Grow(l.kernels, room), slices.Grow(l.symbols, room)
		for range m.Times(count) {
			if kernel, symbol := readMsgpackKernel(m); m.Err() == nil {
				l.add(kernel, symbol)
			}
		}
	}
	if m.Err() != nil {
		return fmt.Errorf("at byte %d of the note: %w", m.Offset(), m.Err())
	}
	return nil
}

func readMsgpackKernel(m *msgpack.Reader) (k Kernel, symbol string) {
	count := func() int { return int(min(m.Uint32(), math.MaxInt32)) }
	// A figure that is missing must not pass for 0.
	const requiredCounts = 6
	seen := 0
	required := func() int { seen++; return count() }
	var symbolBytes []byte
	for key := range m.Keys() {
		switch string(key) {
		case ".name":
			// Every target has the same names, and they are most of a kernel's memory.
			k.Name = unique.Make(string(m.Text())).Value()
		case ".symbol":
			symbolBytes = bytes.TrimSuffix(m.Text(), []byte(".kd"))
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
			k.AGPRs = count()
		case ".vgpr_spill_count":
			k.VGPRSpills = count()
		case ".sgpr_spill_count":
			k.SGPRSpills = count()
		case ".reqd_workgroup_size":
			if m.ListSize() != 3 {
				m.Fail(errors.New(".reqd_workgroup_size is not three numbers"))
			}
			k.RequiredBlock = [3]int{count(), count(), count()}
		case ".max_num_workgroups_x":
			k.MaxGrid[0] = m.Uint32()
		case ".max_num_workgroups_y":
			k.MaxGrid[1] = m.Uint32()
		case ".max_num_workgroups_z":
			k.MaxGrid[2] = m.Uint32()
		case ".uses_dynamic_stack":
			k.DynamicStack = m.Flag()
		case ".uniform_work_group_size":
			k.UniformBlock = m.Flag()
		case ".workgroup_processor_mode":
			k.CUMode = !m.Flag()
		default:
			m.Skip()
		}
	}
	if k.Name == "" || seen < requiredCounts {
		m.Fail(errors.New("a kernel lacks its name or one of its counts"))
	}
	if symbolBytes == nil || string(symbolBytes) == k.Name {
		return k, k.Name
	}
	return k, string(symbolBytes)
}
