package xz

import (
	"encoding/binary"
	"hash/crc64"
	"math/rand/v2"
	"testing"
)

func TestCRC64EqualsTheStandardLibrarys(t *testing.T) {
	data := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for length := 0; length < len(data); length += 1 + length/300 {
		h := newCRC64()
		h.Write(data[:length/3])
		h.Write(data[length/3 : length])
		got, want := binary.BigEndian.Uint64(h.Sum(nil)), crc64.Checksum(data[:length], crc64.MakeTable(crc64.ECMA))
		if got != want {
			t.Fatalf("%d bytes: got %x, want %x", length, got, want)
		}
	}
}
