//go:build linux

package tree_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

func TestCopyIsLikeThatOfCP(t *testing.T) {
	in := setUp(t, `cd in; mkdir -p d/e empty; echo a >d/a; ln d/a z; ln z ../cache; ln -s /absent link; mkfifo pipe
		echo data | dd of=sparse bs=1M seek=8 status=none; truncate -s 20M sparse; echo 'odd' >'d/e/a b'
		find . -exec touch -h -d @1000.123456789 {} +; chmod 555 d; chmod 400 z; chmod 2750 .; cp -a . ../want`)
	var written atomic.Int64
	must(t, in.CopyTo(t.Context(), "out", nil, func(_ string, size int64) { written.Add(size) }))
	const list = "; find . -printf '%p %M %U %G %n %T@ %l\n' | sort; cksum z sparse d/e/*; du -m sparse"
	expect(t, "cd out"+list, sh(t, "cd want"+list))
	expect(t, "stat -c %h cache; ls -A", "3 cache in out want")
	if want := int64(20<<20 + len("a\n") + len("odd\n")); written.Load() != want {
		t.Errorf("the progress adds up to %d, want %d", written.Load(), want)
	}
}

func TestCopyWithChanges(t *testing.T) {
	in := setUp(t, `cd in; mkdir gone; touch gone/x; echo library | tee a x; ln a b; ln a c; ln x y; ln x z`)
	changes := []tree.Change{
		create("marker", "new"), {Name: "gone/x"}, {Name: "gone"}, {Name: "c"}, {Name: "x"}, shorten("a"),
	}
	must(t, in.CopyTo(t.Context(), "out", changes, nil))
	expect(t, "cd out; stat -c '%n %s %h' *", "a 3 2  b 3 2  marker 3 1  y 8 2  z 8 2")
	expect(t, "cat in/a in/x", "library library")
}

func TestDestination(t *testing.T) {
	setUp(t, `mkdir in/d empty full; touch in/lib.so.1 full/lib.so; ln -s lib.so.1 in/lib.so
		ln -s in/d inward; ln -s absent broken; ln -s empty alias`)
	for _, c := range []struct{ input, output, want, wantError string }{
		{input: "in", output: "new", want: "new"},
		{input: "in", output: "new/deep/", want: "new/deep/"},
		{input: "in", output: "empty", want: "empty"},
		{input: "in", output: "alias", want: "alias"},
		{input: "in", output: "in2", want: "in2"},
		{input: "in", output: "full", wantError: "not empty"},
		{input: "in", output: "full/lib.so", wantError: "already exists"},
		{input: "in", output: "full/lib.so/x", wantError: "not a directory"},
		{input: "in", output: "broken", wantError: "already exists"},
		{input: "in", output: "in", wantError: "inside the input"},
		{input: "in", output: "in/new/deep", wantError: "inside the input"},
		{input: "in", output: "inward", wantError: "inside the input"},
		{input: "in", output: "inward/../new", wantError: "inside the input"},
		{input: "in", output: "absent/../in/new", wantError: "no such file"},
		{input: "in/lib.so", output: "new", want: "new"},
		{input: "in/lib.so", output: "new/", want: "new/lib.so"},
		{input: "in/lib.so", output: "new/.", want: "new/./lib.so"},
		{input: "in/lib.so", output: "empty", want: "empty/lib.so"},
		{input: "in/lib.so", output: "in/small.so", want: "in/small.so"},
		{input: "in/lib.so", output: "full", wantError: "already exists"},
		{input: "in/lib.so", output: "in", wantError: "already exists"},
		{input: "in/lib.so", output: "broken", wantError: "already exists"},
	} {
		t.Run(c.input+" to "+c.output, func(t *testing.T) {
			got, err := read(t, c.input).Destination(c.output)
			if c.wantError != "" {
				expectError(t, err, c.wantError)
			} else if got != c.want || err != nil {
				t.Errorf("got %q, %v, want %q", got, err, c.want)
			}
		})
	}
	expect(t, "ls -A . empty", ".: alias broken empty full in inward  empty:")
}

func TestStrayLinks(t *testing.T) {
	in := setUp(t, `mkdir in/d away; touch in/a; cd in/d; ln -s ../a within; ln -s /absent broken; ln -s / system
		ln -s "$OLDPWD/in/a" absolute; ln -s ../../in/a around; ln -s ../../away out`)
	for destination, want := range map[string][2][]string{
		"beside":   {{"d/absolute", "d/around"}, nil},
		"new/deep": {{"d/absolute"}, {"d/around", "d/out"}},
	} {
		back, lost := in.StrayLinks(destination)
		if diff := cmp.Diff(want, [2][]string{back, lost}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", destination, diff)
		}
	}
}

func TestCopyDestinations(t *testing.T) {
	in := setUp(t, "mkdir in/d empty current; echo library >in/d/a; chmod 555 in/d; chmod 750 in")
	must(t, read(t, "in/d/a").CopyTo(t.Context(), "new/deep/a", []tree.Change{shorten("a")}, nil))
	expect(t, "ls -A new/deep; cat new/deep/a", "a lib")
	must(t, in.CopyTo(t.Context(), "empty", nil, nil))
	t.Chdir("current")
	must(t, in.CopyTo(t.Context(), ".", nil, nil))
	for _, dir := range []string{".", "../empty"} {
		expect(t, "cd "+dir+"; find . -printf '%p %m\n'", ". 750  ./d 555  ./d/a 644")
	}
	t.Chdir("..")
}

func TestCopyNeverOverwrites(t *testing.T) {
	for _, c := range []struct{ name, input, before, race, check string }{
		{"file", "in/a", ":", "echo mine >out", "cat out"},
		{"directory", "in", ":", "mkdir out; echo mine >out/a", "cat out/a"},
		{"empty directory", "in", "mkdir out", "echo mine >out/a", "cat out/a"},
		{"top of a file system", "in", "mkdir -p out/lost+found", "echo mine >out/b", "cat out/[ab]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			setUp(t, "echo library | tee in/a in/b; "+c.before)
			change := meanwhile(shorten("a"), func() error { sh(t, c.race); return nil })
			expectError(t, read(t, c.input).CopyTo(t.Context(), "out", []tree.Change{change}, nil), "exists")
			expect(t, c.check+"; find . -name '.gfx*'", "mine")
		})
	}
}

func TestFailedCopyLeavesNothing(t *testing.T) {
	in := setUp(t, "echo library >in/a")
	change := meanwhile(shorten("a"), func() error { return errors.New("bad") })
	expectError(t, in.CopyTo(t.Context(), "new/out", []tree.Change{change}, nil), "failed verification: bad")
	expect(t, "ls -A", "in")
}

func TestTwoCopiesToOneDestination(t *testing.T) {
	in := setUp(t, "echo library >in/a")
	change := meanwhile(shorten("a"), func() error { return in.CopyTo(t.Context(), "out", nil, nil) })
	expectError(t, in.CopyTo(t.Context(), "out", []tree.Change{change}, nil), "already exists")
	expect(t, "ls -A; cat out/a", "in out library")
}
