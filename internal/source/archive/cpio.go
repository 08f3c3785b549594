package archive

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

const (
	modeType    = 0o170000
	modeDir     = 0o040000
	modeRegular = 0o100000
	modeSymlink = 0o120000
)

var errCPIO = errors.New("damaged: a member's header in the rpm's data is not valid")

type cpioEntry struct {
	dir, name         string
	mode, inode, size int64
	// names counts the hard links. The last of them has the data.
	names int64
}

// cpioReader reads the two forms that rpm writes: the usual one, and one that refers to the package's header.
type cpioReader struct {
	reader
	src    *counted
	header rpmHeader
	listed []cpioEntry
	// waiting holds, by inode, the hard links whose data is yet to come.
	waiting map[int64][]string
}

func (r reader) cpio(t *Tree, contents io.Reader, header rpmHeader) error {
	c := cpioReader{reader: r, src: &counted{src: contents}, header: header, waiting: map[int64][]string{}}
	for {
		e, err := c.next()
		switch {
		case err != nil:
			return plain(err)
		case e.name == "TRAILER!!!" && len(c.waiting) > 0:
			return damaged("the data of a hard link is missing")
		case e.name == "TRAILER!!!":
			return nil
		}
		body := &exact{c.src, e.size}
		if err := c.member(t, e, body); err != nil {
			return err
		}
		if err := drain(body); err != nil {
			return err
		}
	}
}

// field reads so many bytes, after any padding to a multiple of four.
func (c *cpioReader) field(aligned bool, size int64) (string, error) {
	padding := int64(0)
	if aligned {
		padding = -c.src.n & 3
	}
	data := make([]byte, padding+size)
	_, err := io.ReadFull(c.src, data)
	return string(data[padding:]), err
}

func (c *cpioReader) numbers(count int) ([]int64, error) {
	text, err := c.field(false, 8*int64(count))
	if err != nil {
		return nil, err
	}
	values := make([]int64, count)
	for i := range values {
		value, err := strconv.ParseUint(text[8*i:][:8], 16, 32)
		if err != nil {
			return nil, errCPIO
		}
		values[i] = int64(value)
	}
	return values, nil
}

func (c *cpioReader) next() (e cpioEntry, err error) {
	magic, err := c.field(true, 6)
	switch {
	case err != nil:
	case magic == "070701", magic == "070702":
		e, err = c.fullHeader()
	case magic == "07070X":
		e, err = c.numberedHeader()
	default:
		err = errCPIO
	}
	if err == nil {
		_, err = c.field(true, 0)
	}
	return e, err
}

func (c *cpioReader) fullHeader() (cpioEntry, error) {
	h, err := c.numbers(13)
	if err != nil {
		return cpioEntry{}, err
	}
	if err := c.checkName(int(min(h[11], 1<<30))); err != nil {
		return cpioEntry{}, err
	}
	name, err := c.field(false, h[11])
	return cpioEntry{name: strings.TrimRight(name, "\x00"), inode: h[0], mode: h[1], names: h[4], size: h[6]}, err
}

func (c *cpioReader) numberedHeader() (cpioEntry, error) {
	h, err := c.numbers(1)
	if err == nil && c.listed == nil {
		c.listed, err = c.header.files()
	}
	if err != nil {
		return cpioEntry{}, err
	} else if h[0] >= int64(len(c.listed)) {
		return cpioEntry{}, errCPIO
	}
	e := c.listed[h[0]]
	if c.isEarlyLink(e) {
		e.size = 0
	}
	return e, nil
}

func (c *cpioReader) isEarlyLink(e cpioEntry) bool {
	return e.mode&modeType == modeRegular && int64(len(c.waiting[e.inode]))+1 < e.names
}

func (c *cpioReader) member(t *Tree, e cpioEntry, body io.Reader) error {
	name := memberName(e.dir + e.name)
	switch kind := e.mode & modeType; {
	case kind == modeDir:
		return t.add(name, newDir())
	case kind == modeSymlink:
		link, err := io.ReadAll(io.LimitReader(body, int64(c.limits.nameLength)+1))
		if err != nil {
			return err
		}
		return t.addSymlink(name, string(link))
	case kind != modeRegular:
		return t.add(name, &node{kind: vfs.Special})
	case e.size == 0 && c.isEarlyLink(e):
		c.waiting[e.inode] = append(c.waiting[e.inode], name)
		return c.count(len(name))
	}
	file, err := t.addFile(name, e.size)
	if err != nil {
		return err
	}
	if err := c.examineStream(file, name, body, e.size); err != nil {
		return err
	}
	for _, link := range c.waiting[e.inode] {
		if err := t.add(link, file.linked(link, name)); err != nil {
			return err
		}
	}
	delete(c.waiting, e.inode)
	return nil
}
