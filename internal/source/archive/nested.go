package archive

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// ErrClosed is returned by [Nested] for a container that was taken for data, and not read.
var ErrClosed = errors.New("an archive that was taken for data; give its own path to read it")

// Nested returns the contents of a member that is a container, or the marker of a directory of images.
// It returns nothing for a corrupt member, which is among the file system's problems already.
func Nested(fsys *memfs.FS, name string) ([]*memfs.FS, error) {
	n := fsys.Lookup(name)
	payload := n.Payload()
	switch {
	case n.Corruption() != nil:
		return nil, nil
	case !payload.IsContainer():
		return nil, ErrNotContainer
	case payload.OpenNested != nil:
		contents, err := payload.OpenNested()
		if len(contents) > 0 && contents[0].Path == "" { // what is read from the disk has its own
			contents = memfs.WithPath(fsys.Display(name), contents)
		}
		return contents, container.WrapEOF(err)
	}
	return memfs.WithPath(DisplayNested(fsys, name), payload.Nested), container.WrapEOF(payload.Err)
}

// DisplayNested returns the path to show for a member that is given to [Nested]. A marker is shown as its directory.
func DisplayNested(fsys *memfs.FS, name string) string {
	if path.Base(name) == oci.LayoutMarker {
		name = path.Dir(name)
	}
	return fsys.Display(name)
}

// ResolveMember is the reverse of [memfs.FS.Display]. It takes the contents of one file, and what follows that
// file's path in a path as it is shown, such as "!lib/liba.so" or ":tag!in.zip". It returns what is to be scanned.
func ResolveMember(contents []*memfs.FS, rest string) ([]*memfs.FS, error) {
	if rest == "" {
		return contents, nil
	}
	var tags []string
	for _, fsys := range contents {
		afterTag, hasTag := rest, false
		if fsys.Tag != "" {
			tags = append(tags, fsys.Tag)
			afterTag, hasTag = cutTag(rest, fsys)
		}
		if !hasTag && fsys.Tag != "" && len(contents) > 1 {
			continue
		}
		if member, ok := strings.CutPrefix(afterTag, "!"); ok || afterTag == "" {
			return resolveIn(fsys, member)
		}
	}
	if len(tags) == 0 {
		return nil, errors.New("write a path inside an archive as ARCHIVE!PATH")
	}
	const maxListed = 5
	return nil, fmt.Errorf("name one of its images, as FILE:TAG; it has %s", english.List(tags, maxListed))
}

// cutTag removes ":" and any of an image's names from the start of rest.
func cutTag(rest string, image *memfs.FS) (after string, found bool) {
	for _, name := range append([]string{image.Tag}, image.Aliases...) {
		if after, ok := strings.CutPrefix(rest, ":"+name); ok && (after == "" || after[0] == '!') {
			return after, true
		}
	}
	return rest, false
}

// resolveIn tries each "!" and ":" in member, and its end, as the end of a nested container's name.
// A member may have those characters in its own name.
func resolveIn(fsys *memfs.FS, member string) ([]*memfs.FS, error) {
	for end := range len(member) + 1 {
		if end < len(member) && member[end] != '!' && member[end] != ':' {
			continue
		}
		name, err := fsys.Resolve(container.CleanName(member[:end]))
		if err != nil {
			return nil, err
		}
		dir := name
		if oci.IsList(name) && !fsys.Lookup(name).IsDir() {
			dir = path.Dir(name)
		}
		isImageDir := fsys.Lookup(dir).Child(oci.LayoutMarker).Payload().IsContainer()
		if isImageDir && end == len(member) && dir == name {
			break // a scan finds its images, and the files beside them
		}
		if isImageDir {
			name = path.Join(dir, oci.LayoutMarker)
		}
		if !fsys.Lookup(name).Payload().IsContainer() {
			continue
		}
		nested, err := Nested(fsys, name)
		if err != nil {
			return nil, err
		}
		return ResolveMember(nested, member[end:])
	}
	if member == "" {
		return []*memfs.FS{fsys}, nil
	}
	return []*memfs.FS{fsys.WithStarts(container.CleanName(member))}, nil
}
