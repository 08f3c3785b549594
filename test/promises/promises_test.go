// Package promises_test checks the current command against what releases have printed, accepted and stored.
// Each directory of testdata was written by one release, with -record, and is never changed.
package promises_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// release is the directory of a recorded release.
type release string

func (r release) path(name string) string { return filepath.Join(string(r), name) }

// read returns a recorded file, or skips the test if the release is older than such files.
func (r release) read(t *testing.T, name string) []byte {
	t.Helper()
	if _, err := os.Stat(r.path(name)); os.IsNotExist(err) {
		t.Skipf("%s is newer than this release", name)
	}
	return hiptest.ReadFile(t, r.path(name))
}

// eachRelease runs a test on each release, in a workspace of its own.
func eachRelease(t *testing.T, test func(*testing.T, release)) {
	dirs, _ := filepath.Glob(testenv.Repo(t, "test", "promises", "testdata", "*"))
	if len(dirs) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			enterWorkspace(t)
			test(t, release(dir))
		})
	}
}

// TestAnswersStay goes by the recorded files, so that taking a row out of answers cannot end its promise.
func TestAnswersStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, entry := range testenv.Must(os.ReadDir(string(r))) {
			if entry.IsDir() || nameLists[entry.Name()] != nil {
				continue
			}
			t.Run(entry.Name(), func(t *testing.T) {
				i := slices.IndexFunc(answers, func(a answer) bool { return a.file == entry.Name() })
				if i < 0 {
					t.Fatal("no command gives this answer")
				}
				old, now := r.read(t, entry.Name()), answers[i].run(t)
				switch filepath.Ext(entry.Name()) {
				case ".json":
					expectFieldsStay(t, old, now)
				case ".csv":
					expectColumnsStay(t, string(old), now)
				case ".txt":
					expectItemsStay(t, string(old), now)
				}
			})
		}
	})
}

func TestNamesStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for file, names := range nameLists {
			t.Run(file, func(t *testing.T) {
				expectItemsStay(t, string(r.read(t, file)), strings.Join(names(t), "\n"))
			})
		}
	})
}

func expectFieldsStay(t *testing.T, old []byte, now string) {
	t.Helper()
	current := leaves(t, []byte(now))
	for path, values := range leaves(t, old) {
		if len(current[path]) == 0 || typeOf(current[path][0]) != typeOf(values[0]) {
			t.Errorf("%s was a %s, and is now %v", path, typeOf(values[0]), current[path])
			continue
		}
		for _, value := range values {
			if isIdentifier(path, value) && !slices.Contains(current[path], value) {
				t.Errorf("%s had %s, and now has %v", path, value, current[path])
			}
		}
	}
}

// expectColumnsStay lets new columns follow the old ones.
func expectColumnsStay(t *testing.T, old, now string) {
	t.Helper()
	oldHeader, _, _ := strings.Cut(old, "\n")
	header, _, _ := strings.Cut(now, "\n")
	if !strings.HasPrefix(header+",", oldHeader+",") {
		t.Errorf("the columns were %s, and are now %s", oldHeader, header)
	}
}

// expectItemsStay lets a list grow, as that of Slurm's features does with each new processor.
func expectItemsStay(t *testing.T, old, now string) {
	t.Helper()
	current := items(now)
	for _, item := range items(old) {
		if !slices.Contains(current, item) {
			t.Errorf("gone: %s", item)
		}
	}
}

// items splits a text at line ends and commas. It leaves out comments, which are for people.
func items(text string) (found []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			found = append(found, strings.Split(line, ",")...)
		}
	}
	return found
}
