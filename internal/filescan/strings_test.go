package filescan_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// opensHIP asks in both ways: as for a member of an archive, and as for a file on disk.
func opensHIP(t *testing.T, path string) bool {
	t.Helper()
	data := hiptest.ReadFile(t, path)
	read := func(opts filescan.Options) *filescan.Host {
		return filescan.Read(path, bytes.NewReader(data), int64(len(data)), opts).Host
	}
	opened := 0
	onDisk := read(filescan.Options{Reopen: func(name string) (filescan.ReadAtCloser, error) {
		opened++
		return os.Open(name)
	}})
	if opened > 0 {
		t.Error("the strings were read before anything asked for them")
	}
	inArchive := read(filescan.Options{}).OpensHIP()
	if onDisk.OpensHIP() != inArchive {
		t.Errorf("%s: packing changes the answer", path)
	}
	return inArchive
}

func TestOpensHIP(t *testing.T) {
	name := []string{"libamdhip64.so"}
	for title, c := range map[string]struct {
		library hiptest.Library
		want    bool
	}{
		"a program":       {hiptest.Library{Program: true, Strings: name}, true},
		"a library":       {hiptest.Library{Soname: "libmine.so", Strings: []string{"/opt/lib/libhiprtc.so.6"}}, true},
		"other words":     {hiptest.Library{Program: true, Strings: []string{"ownership", "chip64", "hiprtcError"}}, false},
		"it links HIP":    {hiptest.Library{Strings: name, Needed: name}, false},
		"it has GPU code": {hiptest.Library{Strings: name, Bundles: [][]byte{hiptest.BundleFor("gfx1030")}}, false},
		"a compiler":      {hiptest.Library{Soname: "libclang-cpp.so.19", Strings: name}, false},
	} {
		if got := opensHIP(t, c.library.Write(t, filepath.Join(t.TempDir(), "binary"))); got != c.want {
			t.Errorf("%s: got %v", title, got)
		}
	}
}

func TestOpensHIPOnWindows(t *testing.T) {
	for text, want := range map[string]bool{
		`"amdhip64_6.dll"`: true, `L"amdhip64.dll"`: true, `"hiprtc%02d%02d.dll"`: true, `L"nvcuda.dll"`: false,
	} {
		dir := t.TempDir()
		hiptest.Write(t, filepath.Join(dir, "a.c"), []byte("__declspec(dllexport) const void *name = "+text+";"))
		testenv.Run(t, dir, "clang-22", "--target=x86_64-pc-windows-msvc", "-c", "a.c", "-o", "a.obj")
		testenv.Run(t, dir, "lld-link-22", "/dll", "/noentry", "/nodefaultlib", "a.obj")
		if got := opensHIP(t, filepath.Join(dir, "a.dll")); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestHashcatOpensHIP(t *testing.T) {
	if !opensHIP(t, filepath.Join(testenv.Debian(t, "sid", "hashcat"), "usr", "bin", "hashcat")) {
		t.Error("hashcat does not open HIP")
	}
}
