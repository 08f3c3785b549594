package archive

import (
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// SquashFS 4. Its files are read in place, and only the blocks that are asked for are inflated.

const (
	squashMagic      = "hsqs"
	squashHeaderSize = 96
	squashNoFragment = 0xffffffff
)

// The kinds of inode. The extended form of each is squashExtended higher.
const (
	squashDir = 1 + iota
	squashFile
	squashSymlink
	squashExtended = 7
)

var errSquashFS = errors.New("damaged: the SquashFS file system is not valid")

func isSquashFS(head []byte) bool {
	return len(head) >= squashHeaderSize && bytes.HasPrefix(head, []byte(squashMagic)) && le.Uint16(head[28:]) == 4
}

func (r reader) squashFS(in input) (t *Tree, err error) {
	err = r.seekable(in, func(file io.ReaderAt, size int64) (err error) {
		t, err = r.readSquashFS(io.NewSectionReader(file, 0, size))
		return err
	})
	return t, err
}

// squashWalk is the state of reading the folders, which one goroutine does.
type squashWalk struct {
	reader
	*squashImage
	tree  *Tree
	start func(func(reader) error) error
	// seen holds folders, to stop a loop, and files of several names, by inode.
	seen  map[uint64]string
	links []hardLink
}

func (r reader) readSquashFS(file *io.SectionReader) (*Tree, error) {
	image, err := r.openSquashImage(file)
	if err != nil {
		return nil, err
	}
	w := &squashWalk{reader: r, squashImage: image, tree: r.newTree(), seen: map[uint64]string{}}
	err = r.sideBySide(cores(), func(start func(func(reader) error) error) error {
		w.start = start
		return w.inode("/", image.root)
	})
	if err != nil {
		return nil, err
	}
	for _, link := range w.links {
		n := w.tree.linkTarget(link.name, link.target)
		if n == nil {
			return nil, errSquashFS
		}
		if err := w.tree.add(link.name, n); err != nil {
			return nil, err
		}
	}
	w.tree.readEnvScripts()
	return w.tree, nil
}

func (w *squashWalk) inode(name string, ref uint64) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	m := w.metadata(w.inodes+int64(ref>>16), int(ref&0xffff))
	kind := le.Uint16(m.next(16))
	if m.err != nil {
		return m.err
	}
	first, seen := w.seen[ref]
	switch kind {
	case squashDir, squashDir + squashExtended:
		if seen {
			return errSquashFS
		}
		w.seen[ref] = ""
		return w.dir(name, m, kind > squashExtended)
	case squashFile, squashFile + squashExtended:
		if seen {
			w.links = append(w.links, hardLink{name, first})
			return w.count(len(name))
		}
		return w.file(name, ref, m, kind > squashExtended)
	case squashSymlink, squashSymlink + squashExtended:
		length := int(min(le.Uint32(m.next(8)[4:]), 1<<30))
		if err := w.checkName(length); err != nil {
			return err
		}
		if link := m.next(length); m.err == nil {
			return w.tree.addSymlink(name, string(link))
		}
		return m.err
	}
	return w.tree.add(name, &node{kind: vfs.Special})
}

func (w *squashWalk) dir(name string, inode *squashMetadata, extended bool) error {
	var block, size, offset int64
	if extended {
		b := inode.next(24)
		size, block, offset = int64(le.Uint32(b[4:])), int64(le.Uint32(b[8:])), int64(le.Uint16(b[18:]))
	} else {
		b := inode.next(16)
		block, size, offset = int64(le.Uint32(b)), int64(le.Uint16(b[8:])), int64(le.Uint16(b[10:]))
	}
	if inode.err != nil {
		return inode.err
	}
	if err := w.tree.add(name, newDir()); err != nil {
		return err
	}
	listing := w.metadata(w.dirs+block, int(offset))
	for size -= 3; size > 0; { // the size allows for "." and ".."
		header := listing.next(12)
		size -= 12
		for range int64(le.Uint32(header)) + 1 {
			entry := listing.next(8)
			base := string(listing.next(int(le.Uint16(entry[6:])) + 1))
			if listing.err != nil {
				return listing.err
			}
			if size -= int64(8 + len(base)); size < 0 || base == "." || base == ".." || strings.Contains(base, "/") {
				return errSquashFS
			}
			if err := w.inode(path.Join(name, base), uint64(le.Uint32(header[4:]))<<16|uint64(le.Uint16(entry))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *squashWalk) file(name string, ref uint64, inode *squashMetadata, extended bool) error {
	data := &squashData{image: w.squashImage}
	var start int64
	var fragment uint32
	if extended {
		b := inode.next(40)
		start, data.size, fragment, data.tailAt = int64(le.Uint64(b)), int64(le.Uint64(b[8:])), le.Uint32(b[28:]), int64(le.Uint32(b[32:]))
		if le.Uint32(b[24:]) > 1 {
			w.seen[ref] = name
		}
	} else {
		b := inode.next(16)
		start, fragment, data.tailAt, data.size = int64(le.Uint32(b)), le.Uint32(b[4:]), int64(le.Uint32(b[8:])), int64(le.Uint32(b[12:]))
	}
	file, err := w.tree.addFile(name, data.size)
	if err != nil {
		return err
	}
	count := data.size / w.blockSize
	if fragment == squashNoFragment {
		count = (data.size + w.blockSize - 1) / w.blockSize
	} else if data.tail, err = w.fragment(fragment); err != nil {
		return err
	}
	for ; count > 0 && inode.err == nil; count-- {
		block := squashBlock{start, le.Uint32(inode.next(4))}
		data.blocks, start = append(data.blocks, block), start+block.length()
	}
	if inode.err != nil {
		return inode.err
	}
	return w.start(func(r reader) error {
		err := r.examineAt(file, name, data)
		if err != nil && !isFatal(err) {
			file.spoil(err)
			return nil
		}
		return err
	})
}

// squashData is the contents of one file.
type squashData struct {
	image  *squashImage
	size   int64
	blocks []squashBlock
	// tail is a block shared with other files, which has the rest of this one at tailAt.
	tail   squashBlock
	tailAt int64
}

func (d *squashData) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errSquashFS
	}
	for n < len(p) && offset < d.size {
		index, within := offset/d.image.blockSize, offset%d.image.blockSize
		want := p[n:][:min(int64(len(p)-n), d.image.blockSize-within, d.size-offset)]
		block := d.tail
		if index < int64(len(d.blocks)) {
			block = d.blocks[index]
		} else {
			within += d.tailAt
		}
		if block.length() == 0 {
			clear(want) // a hole
		} else if data, err := d.image.block(block); err != nil {
			return n, err
		} else if int64(len(data)) < within+int64(len(want)) {
			return n, errSquashFS
		} else {
			copy(want, data[within:])
		}
		n, offset = n+len(want), offset+int64(len(want))
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
