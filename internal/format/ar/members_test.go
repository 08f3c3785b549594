package ar_test

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/ar"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func readMembers(data []byte) (members []ar.Member, firstErr error) {
	for member, err := range ar.Members(saferead.File(bytes.NewReader(data), int64(len(data)))) {
		if err == nil {
			members = append(members, member)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return members, firstErr
}

func sampleLibrary(t testing.TB) []byte {
	return hiptest.ReadFile(t, testenv.Repo(t, "testdata", "librdc.a"))
}

func TestMembersOfEveryVariant(t *testing.T) {
	names := []string{"odd", "a-name-of-more-than-sixteen-bytes", "last"}
	for _, command := range []string{"ar", "llvm-ar-22 --format=bsd", "llvm-ar-22 --format=coff"} {
		t.Run(command, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range names {
				hiptest.Write(t, filepath.Join(dir, name), []byte(name))
			}
			words := strings.Fields(command + " rcS lib.a")
			testenv.Run(t, dir, words[0], append(words[1:], names...)...)
			members, err := readMembers(hiptest.ReadFile(t, filepath.Join(dir, "lib.a")))
			var got []string
			for _, member := range members {
				got = append(got, member.Name())
				if contents := testenv.Must(member.Contents.All()); string(contents) != member.Name() {
					t.Errorf("%s holds %q", member.Name(), contents)
				}
			}
			if err != nil || !slices.Equal(got, names) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestTheSymbolIndexShowsTruncationBetweenMembers(t *testing.T) {
	const firstSize, secondOffset = 16592, 0x4272 // as "ar tvO" prints them
	data := sampleLibrary(t)
	if members, err := readMembers(data); err != nil || len(members) != 2 || members[1].Contents.Start != secondOffset {
		t.Fatalf("got %+v, %v", members, err)
	}
	members, err := readMembers(data[:secondOffset-ar.HeaderSize])
	if err == nil || len(members) != 1 || members[0].Contents.Size != firstSize {
		t.Errorf("got %+v, %v", members, err)
	}
}

func FuzzMembers(f *testing.F) {
	f.Add(sampleLibrary(f))
	f.Add([]byte(ar.Magic + "#1/4            0           0     0     644     7         `\nnameabc"))
	f.Fuzz(func(t *testing.T, data []byte) {
		members, _ := readMembers(data)
		var end int64
		for _, member := range members {
			name := member.Name()
			if member.Contents.Start < end+ar.HeaderSize {
				t.Errorf("%q overlaps the member before it", name)
			}
			end = member.Contents.Start + member.Contents.Size
		}
		if end > int64(len(data)) {
			t.Errorf("the last member ends at %d of %d", end, len(data))
		}
	})
}
