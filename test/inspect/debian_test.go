// Package inspect_test compares "gfxkit inspect" with AMD's and LLVM's tools on Debian's real libraries.
//
// Package filescan has the tests of each binary format, on files from clang 15, 19 and 22, GNU ld, lld, lld-link, ar,
// llvm-ar, llvm-lib and objcopy. It makes CCOB version 1, zlib bundles, OffloadBinary version 2 and split binaries
// itself, from the formats' descriptions.
package inspect_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/scan"
)

// row is a line of roc-obj-ls.
type row struct {
	Bundle int
	Label  string
	Size   int64
}

func rocObjLs(t *testing.T, path string) (rows []row) {
	for line := range strings.Lines(testenv.Run(t, "", "roc-obj-ls", path)) {
		fields := strings.Fields(line)
		_, sizeText, _ := strings.Cut(fields[2], "&size=")
		bundle, bundleErr := strconv.Atoi(fields[0])
		size, sizeErr := strconv.ParseInt(sizeText, 10, 64)
		if bundleErr != nil || sizeErr != nil {
			t.Fatalf("roc-obj-ls printed %q", line)
		}
		if !strings.HasPrefix(fields[1], "host-") {
			rows = append(rows, row{bundle, fields[1], size})
		}
	}
	return rows
}

func TestEqualsRocObjLs(t *testing.T) {
	for pkg, soname := range map[string]string{"librocrand1": "librocrand.so.1", "librocsparse0": "librocsparse.so.0"} {
		t.Run(pkg, func(t *testing.T) {
			path := testenv.DebianLibrary(t, pkg, soname)
			want := rocObjLs(t, path)

			inv, err := scan.Scan(t.Context(), []string{path}, scan.Options{NoDeps: true})
			if err != nil {
				t.Fatal(err)
			}
			var got []row
			for i, bundle := range inv.Installs[0].Parts[0].Bundles {
				for _, entry := range bundle.Entries {
					got = append(got, row{i + 1, entry.Label, entry.Size})
				}
			}
			if diff := cmp.Diff(want, got); diff != "" || len(want) < 7 {
				t.Errorf("%d entries\n%s", len(want), diff)
			}

			type sum struct{ CodeObjects, Bytes int64 }
			wantSums, gotSums := map[string]sum{}, map[string]sum{}
			for _, r := range want {
				_, id, _ := strings.Cut(r.Label, "--")
				wantSums[id] = sum{wantSums[id].CodeObjects + 1, wantSums[id].Bytes + r.Size}
			}
			result := clitest.Run(t, "inspect", "--json", path)
			result.Expect(t, 0)
			for _, code := range clitest.Decode[listing.Listing](t, result).Targets {
				gotSums[code.Target.String()] = sum{int64(code.CodeObjects), code.Bytes}
			}
			if diff := cmp.Diff(wantSums, gotSums); diff != "" {
				t.Error(diff)
			}
		})
	}
}

type countingReader struct {
	io.ReaderAt
	calls, bytes int
}

func (m *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	m.calls, m.bytes = m.calls+1, m.bytes+len(p)
	return m.ReaderAt.ReadAt(p, offset)
}

func TestAGigabyteLibraryIsListedFromItsHeaders(t *testing.T) {
	file, err := os.Open(testenv.DebianLibrary(t, "librocsparse0", "librocsparse.so.0"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		t.Fatal(err)
	}
	const bundles, codeObjects = 111, 777
	m := &countingReader{ReaderAt: file}
	if f := filescan.Read("file", m, size, filescan.Options{}); f.Err != nil || m.calls > codeObjects+bundles+30 || m.bytes > 1<<20 {
		t.Errorf("%d reads of %d bytes in all: %v", m.calls, m.bytes, f.Err)
	}
}

func TestATruncatedRealLibraryIsNeverOK(t *testing.T) {
	data := hiptest.ReadFile(t, testenv.DebianLibrary(t, "librocrand1", "librocrand.so.1"))
	path := filepath.Join(t.TempDir(), "librocrand.so.1")
	check := func(size int) clitest.Result {
		return clitest.Run(t, "check", hiptest.Write(t, path, data[:size]), "--no-deps", "--gpu", "gfx1030", "--rocm", "6.3")
	}
	check(len(data)).Expect(t, 0)
	for _, size := range []int{0, 3, 63, 4096, len(data) / 2, len(data) - 1} {
		check(size).Expect(t, 2, "librocrand.so.1")
		clitest.Run(t, "inspect", path).Expect(t, 2, path+": ")
	}
}
