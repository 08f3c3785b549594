package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// A zip file that arrives as a stream is read by its local headers, so that it need not be
// stored first. The directory at its end has the last word on which members there are.

// streamed is a member that has gone by.
type streamed struct {
	offset int64
	node   *node
	// crc is that of the contents, and nameCRC stands in for the name, which takes more room.
	crc, nameCRC uint32
	// text is contents that could be a symbolic link's, which only the directory tells.
	text string
}

func (r reader) zipStream(stream io.Reader) (*Tree, error) {
	position := &counted{src: stream}
	src := bufio.NewReaderSize(position, streamBuffer)
	var passed []streamed
	for {
		if magic, err := src.Peek(4); err != nil {
			return nil, plain(err)
		} else if string(magic) != zipLocalMagic {
			break
		}
		member := streamed{offset: position.n - int64(src.Buffered()), node: &node{}}
		if err := r.streamedMember(src, &member); err != nil {
			return nil, err
		}
		passed = append(passed, member)
	}

	t := r.newTree()
	r.members.Add(-int64(len(passed))) // they are counted again as they enter the tree
	_, err := r.eachZipEntry(src, func(e zipEntry) error {
		i, found := slices.BinarySearchFunc(passed, e.offset, func(m streamed, offset int64) int { return cmp.Compare(m.offset, offset) })
		switch {
		case !found || passed[i].crc != e.crc || passed[i].nameCRC != crc32.ChecksumIEEE([]byte(e.name)) || passed[i].node.size != e.size:
			return errZipDirectory
		case e.dir:
			return t.add(e.name, newDir())
		case e.symlink:
			return t.addSymlink(e.name, passed[i].text)
		}
		return t.add(e.name, passed[i].node)
	})
	if err != nil {
		return nil, err
	}
	if end, err := r.document(src); err != nil {
		return nil, err
	} else if at := bytes.LastIndex(end, []byte(zipEndMagic)); at < 0 || len(end)-at < zipEndSize {
		return nil, errCutOff
	}
	return t, nil
}

func (r reader) streamedMember(src *bufio.Reader, member *streamed) error {
	e, err := r.readZipLocal(src)
	if err != nil {
		return err
	}
	described := e.flags&zipDescriptor != 0
	size, body := e.size, &zipSum{most: e.size}
	var packed io.Reader = &exact{src, e.packed}
	if described {
		size, body.most, packed = -1, r.limits.memberSize, src
		if e.method == zipStored {
			packed = &storedData{src: src}
		} else if e.method != zipDeflate {
			return errors.New("a member of the zip file cannot be read from a stream; save the file and give its path")
		}
	}
	body.check = func() error {
		if described {
			return readDescriptor(src, body, e.zip64)
		}
		return body.compare(e)
	}
	if err := errors.Join(r.count(0), r.declare(max(size, 0))); err != nil {
		return err
	}
	err = r.unzip(e, packed, func(contents io.Reader) error {
		body.src = contents
		in, err := inputStream(e.name, body, size)
		if err != nil {
			return err
		}
		if err := r.examine(member.node, e.name, in); err != nil {
			return err
		}
		if err := drain(body); err != nil {
			return err
		}
		if body.size == int64(len(in.head)) && !bytes.ContainsAny(in.head, "\x00\n") {
			member.text = string(in.head)
		}
		return r.keep(len(member.text))
	})
	member.node.size, member.crc, member.nameCRC = body.size, body.crc, crc32.ChecksumIEEE([]byte(e.name))
	if err != nil || described {
		return err
	}
	return drain(packed)
}

// readDescriptor checks the record after a member's data. Its magic is optional, and its sizes have 4 or 8 bytes.
func readDescriptor(src *bufio.Reader, sum *zipSum, zip64 bool) error {
	record, err := src.Peek(24) // at least the end record follows
	if err != nil {
		return plain(err)
	}
	length := 0
	if string(record[:4]) == zipDescriptorMagic {
		length, record = 4, record[4:]
	}
	e := zipEntry{crc: le.Uint32(record), size: int64(le.Uint32(record[8:]))}
	if length += 12; zip64 || string(record[12:14]) != "PK" || sum.size >= zipOverflow {
		length, e.size = length+8, int64(le.Uint64(record[12:]))
	}
	if _, err := src.Discard(length); err != nil {
		return err
	}
	return sum.compare(e)
}

// storedData is uncompressed data of unstated length. It ends at a descriptor that gives the length so far.
type storedData struct {
	src  *bufio.Reader
	size int64
}

func (s *storedData) Read(p []byte) (int, error) {
	const recordStart = 12
	if _, err := s.src.Peek(recordStart); err != nil {
		return 0, plain(err)
	}
	window, _ := s.src.Peek(min(s.src.Buffered(), len(p)+recordStart))
	if string(window[:4]) == zipDescriptorMagic && le.Uint32(window[8:]) == uint32(s.size) {
		return 0, io.EOF
	}
	safe := len(window) - len(zipDescriptorMagic)
	if next := bytes.Index(window[1:], []byte(zipDescriptorMagic)); next >= 0 {
		safe = next + 1
	}
	n, err := s.src.Read(p[:min(len(p), safe)])
	s.size += int64(n)
	return n, err
}
