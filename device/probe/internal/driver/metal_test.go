//go:build linux && amd64 && !static

package driver

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestMetalAgainstAFakeLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "metal.so")
	testenv.Run(t, "", "gcc", "-shared", "-fPIC", "-o", path, "testdata/metal.c")
	listing, err := metal(libraryNames{"linux": {path}}, libraryNames{"linux": {path}})
	if err != nil {
		t.Fatal(err)
	}
	threads := [3]int{1024, 512, 64}
	want := []Device{
		{Name: "Apple M2", Integrated: true, MaxThreadsPerBlock: 1024, MaxThreadDims: threads, SharedMemory: 32768, Memory: 11 << 30, MaxAllocation: 8 << 30},
		{Name: "AMD Radeon Pro 560", MaxThreadsPerBlock: 1024, MaxThreadDims: threads, Memory: 4 << 30},
	}
	if diff := cmp.Diff(want, listing.Devices); diff != "" {
		t.Error(diff)
	}
}
