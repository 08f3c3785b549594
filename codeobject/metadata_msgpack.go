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

// The owner and the type of the ELF note that holds the metadata from code object v3 on.
const (
	noteOwnerV3         = "AMDGPU"
	noteMsgpackMetadata = 32
)

// hostCallArgument is the key and value that mark the argument for host calls, each after its length byte.
const hostCallArgument = "\xab.value_kind\xb6hidden_hostcall_buffer"

// addMsgpack adds the kernels in the metadata of code object v3 and later.
func (l *kernelList) addMsgpack(note []byte) error {
	m := msgpack.NewReader(note)
	for key := range m.Keys() {
		if string(key) != "amdhsa.kernels" {
			m.Skip()
			continue
		}
		// Reserve room only for as many kernels as the note can hold, whatever count it claims.
		const minKernelBytes = 120 // the size of the required keys
		count := m.ListSize()
		maxCount := (len(note) - m.Offset()) / minKernelBytes
		capacity := int(min(uint64(count), uint64(maxCount)))
		l.kernels = slices.Grow(l.kernels, capacity)
		l.symbols = slices.Grow(l.symbols, capacity)
		for range m.Times(count) {
			kernel, symbol := readMsgpackKernel(m, note)
			if m.Err() == nil {
				l.add(kernel, symbol)
			}
		}
	}
	if m.Err() != nil {
		return fmt.Errorf("at byte %d of the note: %w", m.Offset(), m.Err())
	}
	return nil
}

// readMsgpackKernel reads the map of one kernel from m, which reads note.
// It returns the kernel with the symbol of its descriptor.
func readMsgpackKernel(m *msgpack.Reader, note []byte) (k Kernel, symbol string) {
	readCount := func() int { return int(min(m.Uint32(), math.MaxInt32)) }
	// The required keys are counted, so that a missing one is not taken for 0.
	const requiredKeys = 6
	requiredSeen := 0
	readRequired := func() int {
		requiredSeen++
		return readCount()
	}
	var symbolBytes []byte
	for key := range m.Keys() {
		switch string(key) {
		case ".name":
			// Interned: every target has the same names, and they are most of a Kernel's memory.
			k.Name = unique.Make(string(m.Text())).Value()
		case ".symbol":
			symbolBytes = bytes.TrimSuffix(m.Text(), []byte(descriptorSuffix))
		case ".vgpr_count":
			k.VGPRs = readRequired()
		case ".sgpr_count":
			k.SGPRs = readRequired()
		case ".group_segment_fixed_size":
			k.LDSBytes = readRequired()
		case ".private_segment_fixed_size":
			k.ScratchBytes = readRequired()
		case ".wavefront_size":
			k.WaveSize = readRequired()
		case ".max_flat_workgroup_size":
			k.MaxBlock = readRequired()
		case ".agpr_count":
			k.AGPRs = readCount()
		case ".vgpr_spill_count":
			k.VGPRSpills = readCount()
		case ".sgpr_spill_count":
			k.SGPRSpills = readCount()
		case ".reqd_workgroup_size":
			if m.ListSize() != 3 {
				m.Fail(errors.New(".reqd_workgroup_size is not three numbers"))
			}
			k.RequiredBlock = [3]int{readCount(), readCount(), readCount()}
		case ".max_num_workgroups_x":
			k.MaxGrid[0] = m.Uint32()
		case ".max_num_workgroups_y":
			k.MaxGrid[1] = m.Uint32()
		case ".max_num_workgroups_z":
			k.MaxGrid[2] = m.Uint32()
		case ".args":
			// A search of the list's bytes costs far less than decoding each argument.
			start := m.Offset()
			m.Skip()
			k.HostCall = m.Err() == nil && bytes.Contains(note[start:m.Offset()], []byte(hostCallArgument))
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
	if k.Name == "" || requiredSeen < requiredKeys {
		m.Fail(errors.New("a kernel lacks its name or one of its counts"))
	}
	if symbolBytes == nil || string(symbolBytes) == k.Name {
		return k, k.Name // the usual case, which needs no second string
	}
	return k, string(symbolBytes)
}
