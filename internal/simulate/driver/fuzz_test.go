package driver

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The simulated program can write anything to these files. No more GPUs are reported than the state has room for.
func FuzzReadActivity(f *testing.F) {
	state := testenv.Must(binary.Append(nil, binary.LittleEndian, stateHeader{Loaded: 1, GPUCount: 1}))
	f.Add(append(state, make([]byte, binary.Size(gpuState{}))...), []byte("s/no/a\x00s/no/a\x00\x00p"))
	f.Add(state, []byte{})
	f.Fuzz(func(t *testing.T, state, escaped []byte) {
		dir := t.TempDir()
		testenv.Check(os.WriteFile(filepath.Join(dir, stateFile), state, 0o600))
		testenv.Check(os.WriteFile(filepath.Join(dir, escapedFile), escaped, 0o600))
		activity, err := ReadActivity(dir)
		if err != nil {
			return
		}
		if binary.Size(stateHeader{})+len(activity.GPUs)*binary.Size(gpuState{}) > len(state) {
			t.Errorf("got %d GPUs from %d bytes", len(activity.GPUs), len(state))
		}
		seen := map[Escape]bool{}
		for _, escape := range activity.Escaped {
			if seen[escape] {
				t.Errorf("%+v is listed twice", escape)
			}
			seen[escape] = true
		}
	})
}
