package filescan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

const archiveMagic = "!<arch>\n"

// isStaticLibrary leaves out Debian packages, which are ar files too.
func isStaticLibrary(head []byte) bool {
	rest, ok := bytes.CutPrefix(head, []byte(archiveMagic))
	return ok && !bytes.HasPrefix(rest, []byte("debian-binary"))
}

// readStaticLibrary reads every member, also after a damaged one, and returns the first failure.
func (p *parser) readStaticLibrary(file saferead.Extent) error {
	var failure error
	var longNames saferead.Extent
	var host *Host
	defer func() { p.Host, p.Loading = host, inventory.LinkInput }()
	for at := uint64(len(archiveMagic)); at < uint64(file.Size); {
		name, member, err := readMember(file, at)
		if err != nil {
			return cmp.Or(failure, err)
		}
		isFirst := at == uint64(len(archiveMagic))
		at = uint64(member.Start+member.Size-file.Start+1) &^ 1
		switch name {
		case "//":
			longNames = member
		case "/", "/SYM64/":
			if isFirst { // Windows libraries have a second index, of another form
				failure = checkIndex(file, member, name != "/")
			}
		default:
			if err := p.readMemberCode(member); err != nil && failure == nil {
				failure = fmt.Errorf("member %s: %w", memberName(name, longNames), err)
			}
			host = cmp.Or(host, p.Host)
		}
	}
	return failure
}

func readMember(file saferead.Extent, at uint64) (name string, member saferead.Extent, err error) {
	const headerSize = 60
	header, err := file.Bytes("a member's header", at, headerSize)
	if err != nil {
		return "", member, err
	}
	name = strings.TrimRight(string(header[:16]), " ")
	size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 64)
	if err != nil || string(header[58:]) != "`\n" {
		return "", member, fmt.Errorf("damaged: no member starts at offset %d, where one should", at)
	}
	if member, err = file.Part("a member", at+headerSize, size); err != nil {
		return "", member, err
	}
	// BSD's ar puts a long name before the contents.
	number, isBSD := strings.CutPrefix(name, "#1/")
	if length, err := strconv.ParseUint(number, 10, 12); isBSD && err == nil {
		text, err := member.Bytes("its name", 0, length)
		return strings.TrimRight(string(text), "\x00"), member.From(length), err
	}
	return name, member, nil
}

func (p *parser) readMemberCode(member saferead.Extent) error {
	head, err := member.Head(HeadSize)
	if err != nil || isStaticLibrary(head) {
		return err
	}
	if read := formatOf(head); read != nil {
		return read(p, member)
	}
	if len(head) >= 64 && len(bytes.TrimLeft(head[:64], "\x00")) == 0 {
		return errors.New("damaged: it starts with zeros")
	}
	return nil
}

// checkIndex notices a library that was cut off between two members: no length is
// stored, but the index of symbols holds the offset of each member that defines one.
func checkIndex(file, index saferead.Extent, wide bool) error {
	width := uint64(4)
	if wide {
		width = 8
	}
	number := func(position uint64) (uint64, error) {
		field, err := index.Bytes("the index of symbols", position*width, width)
		return binary.BigEndian.Uint64(append(make([]byte, 8-len(field), 8), field...)), err
	}
	count, err := number(0)
	if err != nil || count == 0 {
		return err
	}
	last, err := number(count)
	if err == nil {
		_, err = file.Part("its last member", last, 1)
	}
	return err
}

// memberName follows "/123" into the table of long names.
func memberName(name string, longNames saferead.Extent) string {
	if offset, err := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 32); err == nil && longNames.Size > 0 {
		if text, err := longNames.From(offset).Head(256); err == nil {
			name, _, _ = strings.Cut(strings.ReplaceAll(string(text), "\x00", "\n"), "\n")
		}
	}
	return strings.TrimSuffix(name, "/")
}
