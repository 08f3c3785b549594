package hostlist_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// scontrol returns a function that runs "scontrol show". Those of its commands that it is used for ask no controller.
func scontrol(t *testing.T) func(what, list string) []string {
	conf := filepath.Join(t.TempDir(), "slurm.conf")
	testenv.Check(os.WriteFile(conf, []byte("ClusterName=test\nSlurmctldHost=localhost\n"), 0o644))
	t.Setenv("SLURM_CONF", conf)
	return func(what, list string) []string {
		return strings.Fields(testenv.Run(t, "", "scontrol", "show", what, list))
	}
}

func set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// randomNames mixes prefixes, widths, and names that end in no number or in a very long one.
func randomNames(r *rand.Rand) []string {
	forms := []string{
		"gpu%d", "gpu%02d", "gpu%03d", "n%04d", "r1n%d", "r2n%d", "mi300x-%d", "%d", "10.0.0.%d", "gpu%02d.example.org",
		"gpu%d-ib", "Node_%d", "x99999999999999999999%d", "gpu%.0d",
	}
	r.Shuffle(len(forms), func(i, j int) { forms[i], forms[j] = forms[j], forms[i] })
	var names []string
	for range 1 + r.IntN(60) {
		start := []int{0, 95}[r.IntN(2)]
		names = append(names, fmt.Sprintf(forms[r.IntN(4)], start+r.IntN(14)))
	}
	return names
}

func TestSlurmReadsWhatFoldWrites(t *testing.T) {
	show, r := scontrol(t), rand.New(rand.NewPCG(1, 2))
	for range 100 {
		names := randomNames(r)
		// Slurm itself loses a number that overflows, in a range or not.
		names = append(slices.DeleteFunc(names, func(name string) bool { return name[0] == 'x' }), "login")
		list := hostlist.Fold(names)
		if got := show("hostnames", list); !slices.Equal(slices.Sorted(slices.Values(got)), set(names)) {
			t.Fatalf("Slurm reads %s as %v, want %v", list, got, set(names))
		}
	}
}

func TestFoldIsAsSlurmWritesIt(t *testing.T) {
	show := scontrol(t)
	for _, names := range []string{
		"n11,n9,n10", "n08,n09,n10,n8,n9", "n099,n100,n99", "a1b1,a2b1,a1b2", "g1.x.org,g2.x.org", "1,2,3",
		"n0,n00,n1,n01", "n1-ib,n2-ib", "gpu01,gpu03,gpu04,cpu7,login", "gpu,gpu1,gpu2",
	} {
		if got, want := hostlist.Fold(strings.Split(names, ",")), show("hostlistsorted", names)[0]; got != want {
			t.Errorf("%s gives %s, and in Slurm %s", names, got, want)
		}
	}
}

func TestALongRangeIsCutForSlurm(t *testing.T) {
	names := make([]string, 70000)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	if got := scontrol(t)("hostnames", hostlist.Fold(names)); !slices.Equal(got, names) {
		t.Errorf("Slurm reads %d names", len(got))
	}
}

func TestExpandReadsWhatClusterShellWrites(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 12 {
		names := slices.DeleteFunc(randomNames(r), func(name string) bool { return name[0] == 'x' })
		names = append(names, "r1n1", "r1n2", "r2n1", "r2n2")
		list := strings.TrimSpace(testenv.Run(t, "", "nodeset", append([]string{"-f"}, names...)...))
		if got, err := hostlist.Expand(list); err != nil || !slices.Equal(set(got), set(names)) {
			t.Fatalf("%s gives %v, %v; want %v", list, got, err, set(names))
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for _, list := range []string{
		"", "a,", "a[", "a[]", "a[2-1]", "a[1-]", "a[x]", "a]", "a b", "-a", "a/b", "a[0-999999999]", "a[1-999][1-999]",
	} {
		if got, err := hostlist.Expand(list); err == nil {
			t.Errorf("%q gives %d names", list, len(got))
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("gpu[01-04,10],r[1-2]n[8-10].org,x99999999999999999999,gpu")
	f.Fuzz(func(t *testing.T, list string) {
		names, err := hostlist.Expand(list)
		if err != nil {
			return
		}
		if again, err := hostlist.Expand(hostlist.Fold(names)); err != nil || !slices.Equal(set(again), set(names)) {
			t.Errorf("%q folds to %q, %v", list, hostlist.Fold(names), err)
		}
	})
}
