//go:build linux

package tree_test

import (
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// leftover is named like a temporary file of a run that was killed.
const leftover = ".gfxkit-slim-0123456789abcdef-ABCDEFGHIJ.tmp"

func TestRead(t *testing.T) {
	setUp(t, `mkdir in/d away; echo a >in/a; ln in/a in/d/b; echo c >away/c; ln away/c in/c
		ln -s ../away in/link; mkfifo in/pipe; ln -s in alias; touch in/d/`+leftover)
	want := []tree.Entry{
		{Name: "a", Mode: 0o644, Size: 2},
		{Name: "c", Mode: 0o644, Size: 2, LinkedOutside: true},
		{Name: "d", Mode: fs.ModeDir | 0o755},
		{Name: "d/b", Mode: 0o644, Size: 2, SameAs: "a"},
		{Name: "link", Mode: fs.ModeSymlink | 0o777, Link: "../away"},
		{Name: "pipe", Mode: fs.ModeNamedPipe | 0o644},
	}
	for _, path := range []string{"alias", "in/link/../in/"} {
		if diff := cmp.Diff(want, read(t, path).Entries); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
	_, err := tree.Read(t.Context(), "in/pipe")
	expectError(t, err, "neither a regular file nor a directory")
}

func TestApply(t *testing.T) {
	in := setUp(t, `mkdir in/d in/gone in/stays; echo library >cache; ln cache in/a; ln cache in/d/b; ln cache in/c
		echo same >in/record; touch in/gone/x in/stays/x; chmod 555 cache in/d; touch -d @1000 cache in/record`)
	must(t, apply(t, in, create("d/marker", "new\n"), tree.Change{Name: "gone/x"}, tree.Change{Name: "gone"},
		tree.Change{Name: "stays/x"}, tree.Change{Name: "c"}, shorten("a"), create("record", "size\n")))
	expect(t, "find in | sort", "in in/a in/d in/d/b in/d/marker in/record in/stays")
	expect(t, "cat cache in/d/marker in/d/b", "library new lib")
	expect(t, "stat -c '%a %h %Y' cache in/a in/record", "555 1 1000  555 2 1000  644 1 1002")
	expect(t, "stat -c %a in/d in/d/marker", "555 444")
}

func TestApplyLeavesTheOldFile(t *testing.T) {
	errBad := errors.New("bad")
	for name, want := range map[string]error{"verification": errBad, "Ctrl-C": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			in := setUp(t, "echo library | tee in/a in/b")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			changes := []tree.Change{shorten("a"), meanwhile(shorten("b"), func() error {
				if errors.Is(want, errBad) {
					return errBad
				}
				cancel()
				return nil
			})}
			if made, err := in.Apply(ctx, changes, nil); made != 1 || !errors.Is(err, want) {
				t.Errorf("made %d changes, with error %v", made, err)
			}
			expect(t, "ls -A in; cat in/b in/a", "a b library lib")
		})
	}
}

func TestApplyWhileTheTreeChanges(t *testing.T) {
	for name, script := range map[string]string{
		"file appended to": "echo more >>in/d/b",
		"file replaced":    "cp -p in/d/b new; mv new in/d/b",
		"link to a file":   "mv in/d/b b; ln -s ../../b in/d/b",
		"link that leaves": "mv in/d d; ln -s ../d in/d",
		"link that stays":  "cp -a in/d in/e; rm -r in/d; ln -s e in/d",
	} {
		for kind, change := range map[string]tree.Change{"rewrite": shorten("d/b"), "delete": {Name: "d/b"}} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				in := setUp(t, "mkdir in/d; echo library | tee in/a in/d/b")
				first := meanwhile(shorten("a"), func() error { sh(t, script); return nil })
				expectError(t, apply(t, in, first, change), "in/d/b")
				expect(t, "head -n1 in/d/b; find . -name '.gfx*'", "library")
			})
		}
	}
	t.Run("before the first change", func(t *testing.T) {
		in := setUp(t, "echo library | tee in/a in/b")
		sh(t, "rm in/b; mkfifo in/b")
		if _, err := in.Open("b"); !errors.Is(err, tree.ErrChanged) {
			t.Errorf("opening a pipe gave %v", err)
		}
		expectError(t, apply(t, in, shorten("a"), shorten("b")), tree.ErrChanged.Error())
		expect(t, "cat in/a", "library")
	})
}

func TestOwnersAndAttributesAreKept(t *testing.T) {
	needRoot(t)
	// In the kernel's formats: user::rw- user:7:r-- group::r-- mask::r-- other::r--, and cap_net_raw=ep.
	acl := testenv.Must(hex.DecodeString("02000000" + "01000600ffffffff" + "0200040007000000" +
		"04000400ffffffff" + "10000400ffffffff" + "20000400ffffffff"))
	capability := testenv.Must(hex.DecodeString("01000002" + "00200000" + "000000000000000000000000"))
	attributes := map[string][]byte{
		"user.origin": []byte("here"), "system.posix_acl_access": acl, "security.capability": capability,
	}
	setUp(t, "echo library | tee in/a in/plain; chown 54321:54322 in/a; chmod 6755 in/plain")
	for name, value := range attributes {
		if err := unix.Setxattr("in/a", name, value, 0); err != nil {
			t.Skipf("this file system has no %s: %v", name, err)
		}
	}
	must(t, unix.Setxattr("in", "system.posix_acl_default", acl, 0))
	must(t, unix.Setxattr(".", "system.posix_acl_default", acl, 0))
	in, changes := read(t, "in"), []tree.Change{shorten("a"), shorten("plain")}
	must(t, in.CopyTo(t.Context(), "out", changes, nil))
	must(t, apply(t, in, changes...))
	for _, dir := range []string{"in", "out"} {
		expect(t, "cd "+dir+"; stat -c '%s %u %g %a' a plain", "3 54321 54322 644  3 0 0 6755")
		for name, want := range attributes {
			got := make([]byte, len(want))
			if _, err := unix.Getxattr(dir+"/a", name, got); err != nil || !cmp.Equal(got, want) {
				t.Errorf("%s of %s/a is %x (%v), want %x", name, dir, got, err, want)
			}
			if _, err := unix.Getxattr(dir+"/plain", name, nil); err == nil {
				t.Errorf("%s/plain has gained %s", dir, name)
			}
		}
	}
}

func TestLock(t *testing.T) {
	setUp(t, `mkdir -p in/a/deep in/b; touch in/a/file in/b/x in/b/y
		cd in/a/deep; touch .gfxkit-slim-mine.tmp `+leftover)
	for _, path := range []string{"in/a", "in/b/x"} {
		unlock, err := tree.Lock(path)
		must(t, err)
		defer unlock()
	}
	expect(t, "ls -A in/a/deep", ".gfxkit-slim-mine.tmp")
	for path, isFree := range map[string]bool{
		"in": false, "in/a": false, "in/a/deep": false, "in/a/file": false, "in/b": false, "in/b/x": false,
		"in/b/y": true,
	} {
		unlock, err := tree.Lock(path)
		if err == nil {
			unlock()
		}
		if errors.Is(err, tree.ErrLocked) == isFree {
			t.Errorf("locking %s gave %v", path, err)
		}
	}
}
