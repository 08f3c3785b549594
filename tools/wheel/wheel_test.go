package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// versions are in ascending order.
var versions = []struct{ ours, python string }{
	{"0.0.0+120.g0a1b2c3", "0.0.0+120.g0a1b2c3"},
	{"v1.1.0-nightly.07+3.g0a1b2c3", "1.1.0.dev0+nightly.7.3.g0a1b2c3"},
	{"v1.1.0-1", "1.1.0.dev0+1"},
	{"v1.1.0-dev.2", "1.1.0.dev2"},
	{"v1.1.0-alpha", "1.1.0a0"},
	{"v1.1.0-Beta2", "1.1.0b2"},
	{"v1.1.0-rc.1", "1.1.0rc1"},
	{"v1.1.0-rc.1+3.g0012345", "1.1.0rc1+3.g0012345"},
	{"v1.1.0-rc.10", "1.1.0rc10"},
	{"v1.1.0", "1.1.0"},
	{"v1.1.0+0.g0a1b2c3.dirty", "1.1.0+0.g0a1b2c3.dirty"},
	{"v1.1.0+3.gf00ba47", "1.1.0+3.gf00ba47"},
	{"v1.1.0+12.g0a1b2c3", "1.1.0+12.g0a1b2c3"},
	{"v1.02+site_A-1+3.g0a1b2c3", "1.2+site.a.1.3.g0a1b2c3"},
	{"v2", "2"},
}

func TestPythonVersion(t *testing.T) {
	for _, v := range versions {
		if got, err := pythonVersion(v.ours); got != v.python || err != nil {
			t.Errorf("%s: got %q, %v; want %s", v.ours, got, err, v.python)
		}
	}
	for _, bad := range []string{"", "(devel)", "v1.x", "v1.1.0-", "1..2"} {
		if got, err := pythonVersion(bad); err == nil {
			t.Errorf("%q: got %q", bad, got)
		}
	}
}

func TestPythonFindsTheVersionsNormalAndInOrder(t *testing.T) {
	const script = `import sys, packaging.version as v; print(*sorted(map(v.Version, sys.argv[:0:-1])))`
	var want []string
	for _, v := range versions {
		want = append(want, v.python)
	}
	// Debian's python3-packaging is for this interpreter, whichever is first on PATH.
	got := testenv.Run(t, "", debianPython(t), append([]string{"-c", script}, want...)...)
	if strings.TrimSpace(got) != strings.Join(want, " ") {
		t.Errorf("got %s, want %s", got, want)
	}
}

func debianPython(t *testing.T) string {
	if _, err := os.Stat("/usr/lib/python3/dist-packages/packaging"); err != nil {
		testenv.Missing(t, "python3-packaging")
	}
	return "/usr/bin/python3"
}

func TestZipHasTheDateInUTCAndNoDataDescriptor(t *testing.T) {
	const dataDescriptorFlag = 8
	for date, want := range map[time.Time]string{
		time.Unix(1800000000, 0).In(time.FixedZone("", 3600)): "2027-01-15 08:00:00",
		time.Unix(0, 0): "1980-01-01 00:00:00",
	} {
		archive := testenv.Must(zipFiles([]file{{name: "a", data: []byte("text")}}, date))
		member := testenv.Must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File[0]
		if got := member.Modified.Format(time.DateTime); got != want || member.Flags&dataDescriptorFlag != 0 {
			t.Errorf("got %s and the flags %#x, want %s", got, member.Flags, want)
		}
	}
}

func TestAProgramThatNeedsAVersionOfGlibcGetsNoTag(t *testing.T) {
	dir := t.TempDir()
	testenv.Check(os.WriteFile(filepath.Join(dir, "main.c"), []byte("int main(void) { return 0; }"), 0o600))
	testenv.SystemHeader(t, "gconv.h") // only glibc has it
	testenv.Run(t, dir, "gcc", "main.c")
	tags, err := linuxTags(filepath.Join(dir, "a.out"), "x86_64")
	if err == nil || !strings.Contains(err.Error(), "GLIBC_") {
		t.Errorf("got %q, %v", tags, err)
	}
}
