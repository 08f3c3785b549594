package bcj

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// A filter keeps the length, and an instruction is converted alike wherever a read splits it.
func FuzzBranchFilters(f *testing.F) {
	code := likeCode()
	for arch := X86; arch <= RISCV; arch++ {
		f.Add(code[len(code)-300:], uint8(arch-X86), uint32(0xfffffff0))
	}
	f.Fuzz(func(t *testing.T, data []byte, which uint8, start uint32) {
		arch := X86 + Arch(which)%(RISCV-X86+1)
		whole := testenv.Must(io.ReadAll(NewReader(bytes.NewReader(data), arch, start)))
		split := testenv.Must(io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(data)), arch, start)))
		if len(whole) != len(data) || !bytes.Equal(whole, split) {
			t.Errorf("filter %d gives %x in one read, and %x byte by byte", arch, whole, split)
		}
	})
}
