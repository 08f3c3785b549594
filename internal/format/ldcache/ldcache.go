// Package ldcache reads ld.so.cache, the list of libraries that ldconfig writes for glibc's dynamic linker.
//
// It reads the little-endian format that glibc has used since 2.2, alone or after the table of the older one.
package ldcache

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// MaxSize is far above the size of any real cache.
const MaxSize = 16 << 20

const (
	magic = "glibc-ld.so.cache1.1"
	// A row has 32 bits each of flags, the offset of the name and that of the path, and then 12 more bytes.
	headerSize, rowSize = 48, 24
	nameAt, pathAt      = 4, 8

	oldMagic                  = "ld.so-1.7.0\x00"
	oldHeaderSize, oldRowSize = 16, 12
)

var errCorrupt = errors.New("corrupt, or not in glibc's format")

// Cache is a table of libraries. Nothing in it is decoded until it is looked up.
type Cache struct {
	// data starts at the header, from which offsets count.
	data, rows []byte
}

// Parse checks the header of a cache. The result keeps data.
func Parse(data []byte) (*Cache, error) {
	if bytes.HasPrefix(data, []byte(oldMagic)) && len(data) >= oldHeaderSize {
		end := oldHeaderSize + oldRowSize*uint64(binary.LittleEndian.Uint32(data[len(oldMagic):]))
		data = data[min((end+7)&^7, uint64(len(data))):]
	}
	if !bytes.HasPrefix(data, []byte(magic)) || len(data) < headerSize {
		return nil, errCorrupt
	}
	end := headerSize + rowSize*uint64(binary.LittleEndian.Uint32(data[len(magic):]))
	if end > uint64(len(data)) {
		return nil, errCorrupt
	}
	return &Cache{data: data, rows: data[headerSize:end]}, nil
}

// Paths returns the files that have a soname, in the order of the table. They can be for different CPUs.
func (c *Cache) Paths(soname string) []string {
	const maxPaths, maxPathLength = 64, 4096
	var paths []string
	for rows := c.rows; len(rows) > 0 && len(paths) < maxPaths; rows = rows[rowSize:] {
		name := c.from(rows[nameAt:], len(soname)+1)
		if len(name) <= len(soname) || name[len(soname)] != 0 || string(name[:len(soname)]) != soname {
			continue
		}
		if path, _, ok := bytes.Cut(c.from(rows[pathAt:], maxPathLength), []byte{0}); ok {
			paths = append(paths, string(path))
		}
	}
	return paths
}

// from returns at most limit bytes, starting at the offset in a field.
func (c *Cache) from(field []byte, limit int) []byte {
	rest := c.data[min(uint64(binary.LittleEndian.Uint32(field)), uint64(len(c.data))):]
	return rest[:min(limit, len(rest))]
}
