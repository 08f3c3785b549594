package xz

import (
	"encoding/binary"
	"hash"
	"hash/crc64"
)

// crc64Hash is the CRC-64 of package hash/crc64, which by itself would take an eighth of the time of decoding.
type crc64Hash struct {
	table *crc64.Table
	sum   uint64
}

func newCRC64() hash.Hash { return &crc64Hash{table: crc64.MakeTable(crc64.ECMA)} }

func (h *crc64Hash) Write(p []byte) (int, error) {
	h.sum = updateCRC64(h.sum, h.table, p)
	return len(p), nil
}

func (h *crc64Hash) Sum(b []byte) []byte { return binary.BigEndian.AppendUint64(b, h.sum) }

func (h *crc64Hash) Reset() { h.sum = 0 }

func (h *crc64Hash) Size() int { return crc64.Size }

func (h *crc64Hash) BlockSize() int { return 1 }
