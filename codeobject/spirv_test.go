package codeobject_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
)

func op(code uint32, operands ...uint32) []uint32 {
	return append([]uint32{uint32(len(operands)+1)<<16 | code}, operands...)
}

// spirvModule has the kernels "a", with id 1, and "b", with id 2.
func spirvModule(order binary.ByteOrder, modes ...[]uint32) []byte {
	function := func(id uint32) []uint32 {
		return slices.Concat(op(54, 3, id, 0, 4), op(248, 10+id), op(253), op(56))
	}
	data, _ := binary.Append(nil, order, slices.Concat(
		[]uint32{0x07230203, 0x00010200, 0, 20, 0}, op(17, 4), op(17, 6), op(14, 2, 2), op(15, 6, 1, 'a'), op(15, 6, 2, 'b'),
		slices.Concat(modes...), op(19, 3), op(33, 4, 3), op(21, 5, 32, 0), op(43, 5, 6, 16), op(50, 5, 7, 8), function(1), function(2)))
	return data
}

func spirvLimits(t *testing.T, module []byte) string {
	t.Helper()
	kernels, err := codeobject.ReadKernels(bytes.NewReader(module), int64(len(module)))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, k := range kernels {
		lines = append(lines, k.Name+": "+k.IR().String())
	}
	return strings.Join(lines, "; ")
}

func TestSPIRVBothWays(t *testing.T) {
	const shape = "!reqd_work_group_size !{i32 8, i32 4, i32 2}"
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		module := spirvModule(order, op(16, 1, 5893, 64, 1, 1), op(16, 2, 17, 8, 4, 2))
		want := `a: "amdgpu-flat-work-group-size"="1,64" !max_work_group_size !{i32 64, i32 1, i32 1}; b: ` + shape
		if got := spirvLimits(t, module); got != want {
			t.Errorf("%v: got %s", order, got)
		}
		var written bytes.Buffer
		if err := codeobject.SetSPIRVMaxBlock(&written, bytes.NewReader(module), int64(len(module)), map[string]uint32{"a": 32, "b": 128}); err != nil {
			t.Fatal(err)
		}
		want = `a: "amdgpu-flat-work-group-size"="1,32" !max_work_group_size !{i32 32, i32 1, i32 1}; ` +
			`b: "amdgpu-flat-work-group-size"="1,128" !max_work_group_size !{i32 128, i32 1, i32 1} ` + shape
		if got := spirvLimits(t, written.Bytes()); got != want {
			t.Errorf("%v: got %s", order, got)
		}
	}
}

func TestSPIRVLocalSizeByID(t *testing.T) {
	module := spirvModule(binary.LittleEndian, op(331, 1, 38, 6, 6, 6), op(331, 2, 38, 6, 7, 6))
	if got, want := spirvLimits(t, module), "a: !reqd_work_group_size !{i32 16, i32 16, i32 16}; b: "; got != want {
		t.Errorf("got %s", got)
	}
}

func TestSPIRVErrorsHaveAnOffset(t *testing.T) {
	for want, mode := range map[string][]uint32{
		"at byte 80: an instruction has a length of 0":                          {16},
		"at byte 80: truncated or corrupt: an instruction of 262140 bytes":      {0xffff0010},
		"at byte 80: a work-group size has 2 numbers":                           op(16, 1, 5893, 1, 1),
		"at byte 80: a work-group size is given for the id 9":                   op(16, 9, 17, 1, 1, 1),
		"at byte 80: a name does not end":                                       op(15, 6, 1, 0x41414141),
		"at byte 80: an entry point has the id 4294967295":                      op(15, 6, 0xffffffff, 0),
		`at byte 80: truncated or corrupt: the entry point "c" has no function`: op(15, 6, 9, 'c'),
		"there are more than 1048576 entry points":                              slices.Repeat(op(15, 6, 1, 0), 1<<20),
	} {
		if got := spirvLimits(t, spirvModule(binary.LittleEndian, mode)); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
	module := spirvModule(binary.LittleEndian)
	for end := 4; end < len(module); end++ {
		// Just after the memory model, it is a whole module with no kernels.
		if got := spirvLimits(t, module[:end]); !strings.HasPrefix(got, "SPIR-V at byte") && end != 48 {
			t.Errorf("truncated at %d: %s", end, got)
		}
	}
}

func TestSPIRVInvalidMaximaAreRejected(t *testing.T) {
	module := spirvModule(binary.LittleEndian, op(15, 5, 1, 's'), op(15, 6, 2, 't'))
	for want, maxima := range map[string]map[string]uint32{
		`no kernel "c"`:       {"a": 1, "c": 1},
		"at least 1":          {"a": 0},
		"is a shader":         {"s": 1},
		"shares its function": {"b": 1, "t": 2},
	} {
		var written bytes.Buffer
		err := codeobject.SetSPIRVMaxBlock(&written, bytes.NewReader(module), int64(len(module)), maxima)
		if err == nil || !strings.Contains(err.Error(), want) || written.Len() > 0 {
			t.Errorf("%v: %v, after %d bytes", maxima, err, written.Len())
		}
	}
}

func TestALargeSPIRVModuleIsStreamed(t *testing.T) {
	module := append(spirvModule(binary.LittleEndian), bytes.Repeat([]byte{0, 0, 1, 0}, 25<<20)...) // OpNop
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := codeobject.SetSPIRVMaxBlock(io.Discard, bytes.NewReader(module), int64(len(module)), map[string]uint32{"a": 64})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 4<<20 {
		t.Errorf("%d bytes allocated for a module of %d: %v", allocated, len(module), err)
	}
}

func FuzzSPIRV(f *testing.F) {
	f.Add(spirvModule(binary.LittleEndian, op(16, 1, 5893, 64, 1, 1), op(331, 2, 38, 6, 6, 6)))
	f.Add(spirvModule(binary.BigEndian, op(16, 2, 17, 8, 4, 2)))
	f.Fuzz(func(t *testing.T, module []byte) {
		var written bytes.Buffer
		if codeobject.SetSPIRVMaxBlock(&written, bytes.NewReader(module), int64(len(module)), map[string]uint32{"a": 77}) != nil {
			return
		}
		if got := spirvLimits(t, written.Bytes()); !strings.Contains(got, `a: "amdgpu-flat-work-group-size"="1,77"`) {
			t.Fatalf("what was written reads back as %s", got)
		}
	})
}
