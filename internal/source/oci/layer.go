package oci

import (
	"context"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

const (
	// whiteoutPrefix starts the name of a member that deletes the file with the rest of that name.
	whiteoutPrefix = ".wh."
	// opaqueWhiteout is the name of a member that deletes all that lower layers have in its directory.
	opaqueWhiteout = ".wh..wh..opq"
)

// Layer is one step in the making of an image: files to add, and changes to the layers below.
// It implements [memfs.Layer].
type Layer struct {
	// Files holds the members that the layer adds.
	Files *memfs.FS

	deleted, opaqueDirs []string
	// lowerLinks are hard links to files of lower layers.
	lowerLinks     []hardLink
	digest, diffID string
}

type hardLink struct {
	name, target string
	nodeFor      func(target *memfs.Node) (*memfs.Node, error)
}

// ReadBlob computes a layer's digests while extract reads the tar file inside into it.
// expectedDigest may be "", where nothing states one beforehand.
func (l *Layer) ReadBlob(
	ctx context.Context, blob io.Reader, expectedDigest string, opts decompress.Options,
	extract func(tarFile io.Reader, method decompress.Method) error,
) error {
	blobSum, tarSum := newDigester(expectedDigest), newDigester("")
	head, blob, err := streamio.Peek(io.TeeReader(blob, blobSum), tar.BlockSize)
	if err != nil {
		return err
	}
	// A second sum is costly, so it is computed only where it may be the only one to compare.
	needsDiffID := expectedDigest == "" && decompress.Match(head)
	ahead := streamio.ReadInputAhead(blob) // so that the sum is computed on another core
	defer ahead.Close()
	err = decompress.Read(ctx, ahead, opts, func(tarFile io.Reader, method decompress.Method) error {
		if needsDiffID {
			tarFile = io.TeeReader(tarFile, tarSum)
		}
		if err := extract(tarFile, method); err != nil {
			return err
		}
		return streamio.Drain(tarFile)
	})
	if err != nil {
		return err
	}
	if err := streamio.Drain(ahead); err != nil {
		return err
	}
	l.digest = blobSum.digest()
	if needsDiffID {
		l.diffID = tarSum.digest()
	}
	return nil
}

// Digest implements [memfs.Layer].
func (l *Layer) Digest() string { return l.digest }

// DiffID implements [memfs.Layer].
func (l *Layer) DiffID() string { return l.diffID }

// IsWhiteout reports whether a member of a layer stands for a deletion.
func IsWhiteout(name string) bool { return strings.HasPrefix(path.Base(name), whiteoutPrefix) }

// AddWhiteout records a member that satisfies [IsWhiteout].
func (l *Layer) AddWhiteout(name string) {
	dir, base := path.Split(name)
	if base == opaqueWhiteout {
		l.opaqueDirs = append(l.opaqueDirs, path.Clean(dir))
		return
	}
	if target := strings.TrimPrefix(base, whiteoutPrefix); target != "" && target != "." && target != ".." {
		l.deleted = append(l.deleted, dir+target)
	}
}

// AddLowerLink records a hard link whose target is not in this layer. nodeFor makes the link's node.
func (l *Layer) AddLowerLink(name, target string, nodeFor func(target *memfs.Node) (*memfs.Node, error)) {
	l.lowerLinks = append(l.lowerLinks, hardLink{name: name, target: target, nodeFor: nodeFor})
}

// AsArchive returns the layer's files as those of a plain archive, which has no layers below.
func (l *Layer) AsArchive() *memfs.FS {
	files := l.Files.Clone()
	for _, link := range l.lowerLinks {
		caveat := link.name[1:] + " is a hard link to " + link.target[1:] + ", which is not in the archive"
		files.Caveats = append(files.Caveats, caveat)
	}
	return files
}

// Apply implements [memfs.Layer]. Whiteouts act only on the layers below, so they come first.
func (l *Layer) Apply(image *memfs.FS) error {
	l.applyWhiteouts(image)
	if err := image.Overlay(memfs.Subtree{Name: "/", Node: l.Files.Root()}, memfs.ReplaceLinks); err != nil {
		return err
	}
	if len(l.lowerLinks) == 0 {
		return nil
	}
	links := image.NewEmpty()
	for _, link := range l.lowerLinks {
		n := memfs.BrokenHardLink(link.target)
		if target := image.LinkTarget(link.target); target != nil {
			var err error
			if n, err = link.nodeFor(target); err != nil {
				return err
			}
		}
		if err := links.Add(link.name, n); err != nil {
			return err
		}
	}
	return image.Overlay(memfs.Subtree{Name: "/", Node: links.Root()}, memfs.ReplaceLinks)
}

func (l *Layer) applyWhiteouts(image *memfs.FS) {
	// Whiteouts come by the thousand, so each directory is copied once and then changed in place.
	copied := map[*memfs.Node]bool{}
	writableEntries := func(name string) map[string]*memfs.Node {
		if l.replacesLink(image, name) {
			return nil
		}
		name, err := image.Resolve(name)
		dir := image.Lookup(name)
		if err != nil || !dir.IsDir() {
			return nil
		}
		if !copied[dir] {
			dir = dir.CopyDir()
			copied[dir] = true
			image.Replace(name, func(*memfs.Node) *memfs.Node { return dir })
		}
		return dir.Children()
	}
	for _, dir := range l.opaqueDirs {
		clear(writableEntries(dir))
	}
	for _, name := range l.deleted {
		delete(writableEntries(path.Dir(name)), path.Base(name))
	}
}

// replacesLink reports whether the layer puts a directory of its own where a link leads to dir.
// Its whiteouts there must not reach the link's target.
func (l *Layer) replacesLink(image *memfs.FS, dir string) bool {
	for ; dir != "/"; dir = path.Dir(dir) {
		if upper := l.Files.Lookup(dir); upper.IsDir() && !upper.IsImplied() && image.Lookup(dir).IsSymlink() {
			return true
		}
	}
	return false
}
