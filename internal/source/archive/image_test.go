package archive

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func TestLaterLayersAndWhiteoutsWin(t *testing.T) {
	base := pack.Tar(
		lib("usr/lib/kept.so", "gfx900"), lib("usr/lib/replaced.so", "gfx900"), lib("usr/lib/gone.so", "gfx900"),
		lib("opaque/old.so", "gfx900"), lib("opaque/sub/old.so", "gfx900"), lib("gone/old.so", "gfx900"), lib("shrinks/old.so", "gfx900"),
		lib("again.so", "gfx900"), pack.Member{Name: "lib", Symlink: "usr/lib"}, pack.Member{Name: "lib64", Symlink: "/usr/lib"},
	)
	change := pack.Tar(
		lib("usr/lib/replaced.so", "gfx906"), pack.File("usr/lib/.wh.gone.so", nil), pack.File(".wh.gone", nil),
		lib("opaque/new.so", "gfx906"), pack.File("opaque/.wh..wh..opq", nil), lib("shrinks", "gfx906"),
		lib("again.so", "gfx906"), pack.File(".wh.again.so", nil), lib("lib/through.so", "gfx906"),
		pack.Member{Name: "lib64/"}, pack.File("lib64/.wh..wh..opq", nil), lib("lib64/own.so", "gfx906"),
		pack.Member{Name: "hard.so", Link: "usr/lib/kept.so"},
	)
	got := openOne(t, "x", pack.Tar(pack.Image([]string{"A=b"}, base, change, pack.Tar())...))
	expectListing(t, got, "x!again.so gfx906", "x!hard.so gfx900", "x!lib -> usr/lib", "x!lib64/own.so gfx906", "x!opaque/new.so gfx906",
		"x!shrinks gfx906", "x!usr/lib/kept.so gfx900", "x!usr/lib/replaced.so gfx906", "x!usr/lib/through.so gfx906")
	if got.Kind != Image || !slices.Equal(got.Env, []string{"A=b"}) {
		t.Errorf("kind %d, environment %q", got.Kind, got.Env)
	}
}

func TestImagesShareALayerAndStayApart(t *testing.T) {
	var l pack.Layout
	base, removal := pack.Tar(lib("d/a.so", "gfx900")), pack.Tar(pack.File("d/.wh.a.so", nil), lib("d/b.so", "gfx906"))
	first := l.Image(nil, base, removal)
	trees, err := ways["stream"](t.Context(), "x", pack.Gzip(pack.Tar(l.Files(first.Tagged("one"), first.Tagged("alias"), l.Image(nil, base, removal, base).Tagged("two"))...)))
	if err != nil || len(trees) != 2 {
		t.Fatalf("%d images, %v", len(trees), err)
	}
	expectListing(t, trees[0], "x:one!d/b.so gfx906")
	expectListing(t, trees[1], "x:two!d/a.so gfx900", "x:two!d/b.so gfx906")
}

func TestAnIndexGivesLinuxOnAMD64(t *testing.T) {
	var l pack.Layout
	arm := l.Image(nil, pack.Tar(lib("arm.so", "gfx900"))).For("linux/arm64")
	amd := l.Image(nil, pack.Tar(lib("amd.so", "gfx906"))).For("linux/amd64")
	attestation, windows := l.Image(nil).For("unknown/unknown"), arm.For("windows/amd64")
	expectListing(t, openOne(t, "x", pack.Tar(l.Files(l.Index(attestation, arm, windows, amd))...)), "x!amd.so gfx906")
	expectListing(t, openOne(t, "x", pack.Tar(l.Files(arm, amd)...)), "x!amd.so gfx906")
	expectListing(t, openOne(t, "x", pack.Tar(l.Files(l.Index(attestation, arm))...)), "x!arm.so gfx900")
	_, err := ways["file"](t.Context(), "x", pack.Tar(l.Files(l.Index(arm, windows))...))
	expectError(t, err, "no linux/amd64 build; it has linux/arm64 and windows/amd64")
}

func TestEveryPartOfAnImageMustMatchItsDigest(t *testing.T) {
	// The two layers differ in one digit, and so do the other parts.
	good, other := pack.Image([]string{"A=1"}, pack.Tar(lib("a.so", "gfx900"))), pack.Image([]string{"A=2"}, pack.Tar(lib("a.so", "gfx906")))
	for i, want := range []string{"layer sha256:", "configuration does not match its digest", "manifest does not match its digest"} {
		files := slices.Clone(good)
		files[i].Data = other[i].Data
		_, err := ways["file"](t.Context(), "x", pack.Tar(files...))
		expectError(t, err, want)

		dir := t.TempDir()
		for _, file := range files {
			hiptest.Write(t, filepath.Join(dir, file.Name), file.Data)
		}
		_, err = OpenImages(t.Context(), "x", Layout(dir), Options{})
		expectError(t, err, want)

		_, err = ways["file"](t.Context(), "x", pack.Tar(slices.Delete(files, i, i+1)...))
		expectError(t, err, "missing from the archive")
	}
}

func TestNothingLeadsOutOfALayout(t *testing.T) {
	files, dir := pack.Image(nil, pack.Tar(lib("a.so", "gfx900"))), t.TempDir()
	for _, file := range files[1:] {
		hiptest.Write(t, filepath.Join(dir, file.Name), file.Data)
	}
	outside := hiptest.Write(t, filepath.Join(t.TempDir(), "layer"), files[0].Data)
	if err := os.Symlink(outside, filepath.Join(dir, files[0].Name)); err != nil {
		t.Skip(err)
	}
	_, err := OpenImages(t.Context(), "x", Layout(dir), Options{})
	expectError(t, err, "escapes")

	index := files[len(files)-2]
	hiptest.Write(t, filepath.Join(dir, index.Name), bytes.Replace(index.Data, []byte("sha256:"), []byte("sha256:../../"), 1))
	_, err = OpenImages(t.Context(), "x", Layout(dir), Options{})
	expectError(t, err, "digest of the image's manifest is not valid")
}
