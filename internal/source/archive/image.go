package archive

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
)

// OpenImages reads the images of a registry. Several are told apart as NAME@DIGEST.
func OpenImages(ctx context.Context, display string, store oci.Store, opts Options) ([]*memfs.FS, error) {
	s := newScope(ctx, opts)
	images, err := oci.ReadStore(ctx, store, s.budget, s.layerReader())
	images, err = assembleInImages(s, images, err)
	images = memfs.WithPath(display, images)
	if len(images) > 1 {
		name, _, _ := strings.Cut(display, "@")
		for _, image := range images {
			image.Path = name + "@" + image.Tag
		}
	}
	return images, container.WrapEOF(err)
}

// OpenImageDir reads the images of a directory on this machine.
func OpenImageDir(ctx context.Context, display string, dir oci.Dir, opts Options) ([]*memfs.FS, error) {
	images, err := withPartialCopies(ctx, opts, func(s scope) ([]*memfs.FS, error) { return readImageDir(s, dir) })
	return memfs.WithPath(display, images), container.WrapEOF(err)
}

func readImageDir(s scope, dir oci.Dir) ([]*memfs.FS, error) {
	images, err := dir.Images(s.ctx, s.budget, s.layerReader())
	return assembleInImages(s, images, err)
}

func (s scope) layerReader() oci.LayerReader {
	s.depth++
	s.sharedMemory = true // layers are read in parallel
	return func(ctx context.Context, blob io.Reader, digest string) (*oci.Layer, error) {
		return readLayer(s.withContext(ctx), blob, digest)
	}
}

// readPossibleLayer reads a member that satisfies [oci.IsLayer]. Only at the end of its archive is it known
// whether an image claims it, so the payload serves both as a layer and as a nested container.
func readPossibleLayer(s scope, in input) (payload memfs.Payload) {
	layer := &oci.Layer{Files: memfs.New(s.budget)}
	var endErr error // a layer may lack the closing blocks, as its digest tells whether it is whole
	read := func(s scope, in input) (contents *memfs.FS, err error) {
		extract := func(data io.Reader, method decompress.Method) error {
			inner, err := streamInput(in.name, data, -1)
			if err != nil {
				return err
			}
			if len(inner.head) > 0 && !tar.Match(inner.head) && !tar.MatchEmpty(inner.head) {
				contents, err = readDecompressed(s.within(method), in.name, inner.stream)
				return err
			}
			members := tar.NewReader(inner.stream, s.limits())
			if err := addTarMembers(s.within(method), layer.Files, members, layer); err != nil {
				return err
			}
			if err := members.CheckEnd(tar.Digested); err != nil {
				return err
			}
			contents, endErr = layer.AsArchive(), members.CheckEnd(s.within(method).assurance)
			payload.Layer = layer
			return nil
		}
		err = layer.ReadBlob(s.ctx, in.sequential(), oci.BlobDigest(in.name), s.decompressOptions(), extract)
		return contents, err
	}
	contents, err := s.descend(&format{read: read}, in)
	if err != nil {
		return memfs.Payload{Err: err}
	}
	// What is left to do reads no input, and is done after the context of a worker has ended.
	s, name := s.withContext(context.WithoutCancel(s.ctx)), in.name
	payload.OpenNested = sync.OnceValues(func() ([]*memfs.FS, error) {
		if endErr != nil {
			return nil, endErr
		}
		return classify(s, name, contents)
	})
	return payload
}

// imageDirs returns the directories of a file system that hold images, the deepest first.
func imageDirs(s scope, fsys *memfs.FS) []string {
	candidates := map[string]bool{}
	fsys.Walk(func(dir, base string, _ *memfs.Node) {
		if !oci.MayMarkDir(base) {
			return
		}
		if imageDir, ok := oci.DirOf(path.Join(dir, base)); ok {
			candidates[imageDir] = true
		}
	})
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(candidates)), func(dir string) bool {
		return !s.mayHoldSoftware(dir+"/") || !oci.ArchiveDir(fsys, dir).HoldsImages()
	})
	slices.Reverse(dirs)
	return dirs
}

// assembleImages puts together the images of some directories in a container. In each, a marker
// then stands for the images as a nested container, and their layers are gone.
func assembleImages(s scope, fsys *memfs.FS, dirs []string) error {
	for _, dir := range dirs {
		images, err := takeImages(s, fsys, dir)
		if container.IsFatal(err) {
			return err
		}
		if fsys.Lookup(dir).Child(oci.LayoutMarker).IsDir() {
			caveat := "the images in " + dir + " were not read: " + oci.LayoutMarker + " is a directory"
			fsys.Caveats = append(fsys.Caveats, caveat)
			continue
		}
		marker := &memfs.Node{}
		marker.SetPayload(&memfs.Payload{Nested: images, Err: err})
		fsys.Replace(path.Join(dir, oci.LayoutMarker), func(*memfs.Node) *memfs.Node { return marker })
	}
	return nil
}

// assembleInImages takes the results of reading images, and does [assembleImages] in each.
func assembleInImages(s scope, images []*memfs.FS, err error) ([]*memfs.FS, error) {
	for _, image := range images {
		if err := assembleImages(s, image, imageDirs(s, image)); err != nil {
			return nil, err
		}
	}
	return images, err
}

// takeImages reads the images of a directory, and removes from it their layers and what lists them.
func takeImages(s scope, fsys *memfs.FS, name string) ([]*memfs.FS, error) {
	dir := oci.ArchiveDir(fsys, name)
	images, err := readImageDir(s, dir)
	taken := append(slices.Collect(maps.Keys(dir.Layers(images, err))), oci.LayoutMarker)
	fsys.Replace(name, func(old *memfs.Node) *memfs.Node { return without(old, taken) })
	return images, err
}

// without returns a copy of a directory that lacks the files of these relative names.
func without(dir *memfs.Node, names []string) *memfs.Node {
	dir = dir.CopyDir()
	below := map[string][]string{}
	for _, name := range names {
		base, rest, isBelow := strings.Cut(name, "/")
		switch isDir := dir.Child(base).IsDir(); {
		case isBelow && isDir:
			below[base] = append(below[base], rest)
		case !isBelow && !isDir:
			delete(dir.Children(), base)
		}
	}
	for base, rest := range below {
		dir.Children()[base] = without(dir.Child(base), rest)
	}
	return dir
}

// splitImages is for an archive whose top directory holds images. It returns those,
// and then the rest of the archive, without a tag, if that has anything to judge.
func splitImages(s scope, fsys *memfs.FS) ([]*memfs.FS, error) {
	images, err := takeImages(s, fsys, "/")
	if container.IsFatal(err) || !holdsMore(fsys) {
		return images, err
	}
	if err != nil && !errors.Is(err, oci.ErrOnlyArtifacts) {
		fsys.Caveats = append(fsys.Caveats, container.WrapEOF(err).Error())
	}
	return append(images, fsys), nil
}

// holdsMore reports whether a file system has a file that a scan reads, or a container.
func holdsMore(fsys *memfs.FS) bool {
	found := len(fsys.Caveats) > 0
	fsys.Walk(func(_, base string, n *memfs.Node) {
		isNamedArchive := !n.IsDir() && !n.IsSymlink() && HasArchiveExt(base)
		found = found || n.Facts != nil || n.Payload().IsContainer() || isNamedArchive
	})
	return found
}
