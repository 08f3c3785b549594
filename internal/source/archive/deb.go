package archive

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	arMagic  = "!<arch>\n"
	arHeader = 60
)

// isDeb tells a package from a static library, which is an ar file too.
func isDeb(head []byte) bool { return bytes.HasPrefix(head, []byte(arMagic+"debian-binary")) }

func (r reader) deb(in input) (*Tree, error) {
	src := in.sequential()
	if err := skip(src, int64(len(arMagic))); err != nil {
		return nil, err
	}
	for {
		var header [arHeader]byte
		if _, err := io.ReadFull(src, header[:]); err != nil {
			return nil, err
		}
		name := strings.TrimRight(string(header[:16]), " /")
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		if err != nil || size < 0 || string(header[58:]) != "`\n" {
			return nil, damaged("a member's header in the deb is not valid")
		}
		body := &exact{src, size}
		switch {
		case name == "data.tar.lzma":
			return nil, errors.New("its data is compressed with lzma, which is not supported")
		case strings.HasPrefix(name, "data.tar"):
			t := r.newTree()
			t.Kind = System
			return t, r.decompressed(body, func(r reader, contents io.Reader) error { return r.wholeTar(t, &tarSource{Reader: contents}) })
		case strings.HasPrefix(name, "control.tar"):
			// dpkg would refuse a package in which this is damaged.
			err = r.decompressed(body, func(reader, io.Reader) error { return nil })
		default:
			err = drain(body)
		}
		if err == nil {
			err = r.count(0)
		}
		if err == nil {
			err = skip(src, size%2)
		}
		if err != nil {
			return nil, err
		}
	}
}
