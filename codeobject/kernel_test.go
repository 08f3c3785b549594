package codeobject_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tinylib/msgp/msgp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/launch"
)

// firstCodeObject returns the gfx1030 code of the sample library.
func firstCodeObject(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(hiptest.Sample(t))
	if err != nil {
		t.Fatal(err)
	}
	data = data[1+bytes.Index(data[1:], []byte("\x7fELF")):]
	return data[:binary.LittleEndian.Uint64(data[40:])+64*uint64(binary.LittleEndian.Uint16(data[60:]))]
}

func readKernels(data []byte) ([]codeobject.Kernel, error) {
	return codeobject.ReadKernels(bytes.NewReader(data), int64(len(data)))
}

func TestKernelsWithoutSections(t *testing.T) {
	data := firstCodeObject(t)
	want, err := readKernels(data)
	// testdata/src/sample.hip gives reverse<256> a tile of 256 floats and blocks of up to 256.
	if err != nil || len(want) != 2 || want[1].LDSBytes != 1024 || want[1].MaxBlock != 256 || want[1].ReservedVGPRs == 0 {
		t.Fatalf("got %+v, %v", want, err)
	}
	clear(data[40:48])
	clear(data[60:62])
	got, err := readKernels(data)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	// Where the symbols cannot be found, the metadata alone holds.
	data = bytes.ReplaceAll(data, []byte(".kd\x00"), []byte(".xx\x00"))
	want[0].ReservedVGPRs, want[1].ReservedVGPRs = 0, 0
	got, err = readKernels(data)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

func TestKernelsOfTruncatedCode(t *testing.T) {
	data := firstCodeObject(t)
	for size := range len(data) {
		// The size given may be larger than the data.
		for _, claimed := range []int64{int64(size), 1 << 50} {
			if kernels, err := codeobject.ReadKernels(bytes.NewReader(data[:size]), claimed); err == nil {
				t.Fatalf("%d of %d bytes gave %+v", size, len(data), kernels)
			}
		}
	}
}

func TestCorruptKernelsAreNeverZeros(t *testing.T) {
	for _, c := range []struct{ old, corrupt, want string }{
		{".vgpr_count", ".vgpr_c0unt", "lacks its name or one of its counts"},
		{"\xab.sgpr_count", "\xc1.sgpr_count", "expected text"},
		{"amdhsa.kernels\x92", "amdhsa.kernels\xdd", "expected a map"},
		{"amdhsa.kernels", "amdhsa.kerneIs", "no metadata"},
		{"AMDGPU\x00", "AMDCPU\x00", "no metadata"},
		{"add.kd\x00", "odd.kd\x00", `kernel "add" has none`},
	} {
		data := bytes.ReplaceAll(firstCodeObject(t), []byte(c.old), []byte(c.corrupt))
		if kernels, err := readKernels(data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %+v, %v", c.corrupt, kernels, err)
		}
	}
}

// withNotes returns a code object with one segment, which has a note for each body.
func withNotes(owner string, kind uint32, bodies ...[]byte) []byte {
	le := binary.LittleEndian
	pad := func(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }
	var notes []byte
	for _, body := range bodies {
		notes = le.AppendUint32(le.AppendUint32(le.AppendUint32(notes, uint32(len(owner)+1)), uint32(len(body))), kind)
		notes = slices.Concat(notes, pad([]byte(owner+"\x00")), pad(body))
	}
	data := slices.Concat(hiptest.CodeObject("gfx900", 4)[:64], make([]byte, 56))
	clear(data[40:48])
	clear(data[60:62])
	data[32], data[56], data[64], data[72] = 64, 1, 4, 120
	le.PutUint64(data[96:], uint64(len(notes)))
	return slices.Concat(data, notes)
}

func msgpackNote(name string) []byte {
	note := msgp.AppendArrayHeader(msgp.AppendString(msgp.AppendMapHeader(nil, 1), "amdhsa.kernels"), 1)
	note = msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(note, 7), ".name"), name)
	for _, key := range strings.Fields(".vgpr_count .sgpr_count .group_segment_fixed_size .private_segment_fixed_size .wavefront_size .max_flat_workgroup_size") {
		note = msgp.AppendInt(msgp.AppendString(note, key), 64)
	}
	return note
}

func TestKernelsOfSeveralNotes(t *testing.T) {
	kernels, err := readKernels(withNotes("AMDGPU", 32, msgpackNote("first"), msgpackNote("second")))
	if err != nil || len(kernels) != 2 || kernels[0].Name != "first" || kernels[1].Name != "second" {
		t.Fatalf("got %+v, %v", kernels, err)
	}
}

const yamlNote = `---
Version: [ 1, 0 ]
Printf:
  - '1:1:4:%d\n'
Kernels:
  - Name:            'scale'
    SymbolName:      'scale@kd'
    Attrs:
      ReqdWorkGroupSize: [ 8, 8, 1 ]
    Args:
      - Name:            p
        Size:            8
      - Size:            4
        Name:            by
    CodeProps:
      GroupSegmentFixedSize: 512
      WavefrontSize:   64
      NumSGPRs:        6
      NumVGPRs:        3
      MaxFlatWorkGroupSize: 64
      NumSpilledVGPRs: 2
...
`

func TestKernelsInYAML(t *testing.T) {
	got, err := readKernels(withNotes("AMD", 10, []byte(yamlNote)))
	want := []codeobject.Kernel{{Name: "scale", VGPRSpills: 2, Resources: launch.Resources{
		WaveSize: 64, VGPRs: 3, SGPRs: 6, LDSBytes: 512, MaxBlock: 64, RequiredBlock: [3]int{8, 8, 1},
	}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	for _, corrupt := range []string{strings.Replace(yamlNote, " 512", " -512", 1), strings.Split(yamlNote, "CodeProps")[0]} {
		if got, err := readKernels(withNotes("AMD", 10, []byte(corrupt))); err == nil {
			t.Errorf("got %+v from\n%s", got, corrupt)
		}
	}
}

func FuzzReadKernels(f *testing.F) {
	stripped := firstCodeObject(f)
	clear(stripped[40:48])
	clear(stripped[60:62])
	f.Add(stripped)
	f.Add(firstCodeObject(f))
	f.Add(withNotes("AMDGPU", 32, msgpackNote("k")))
	f.Add(withNotes("AMD", 10, []byte(yamlNote)))
	f.Fuzz(func(t *testing.T, data []byte) {
		kernels, _ := readKernels(data)
		for _, k := range kernels {
			if o, err := k.Occupancy("gfx1030"); err == nil && (o.WavesPerSIMD < 1 || o.WavesPerSIMD > 16) {
				t.Fatalf("%+v gives %+v", k, o)
			}
			if res, err := k.Residency("gfx900", 64, 0); err == nil && (res.Blocks == 0) != (res.Refusal != "") {
				t.Fatalf("%+v gives %+v", k, res)
			}
		}
	})
}
