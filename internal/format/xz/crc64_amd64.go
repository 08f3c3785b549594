//go:build !purego

package xz

import (
	"encoding/binary"
	"hash/crc64"
	"math"
	"sync"
)

// foldSize is the bytes of the four registers that foldCRC64 works on.
const foldSize = 64

// hasCLMUL is asked on first use. Package x/sys/cpu would ask at every start, which is slow in a virtual machine.
var hasCLMUL = sync.OnceValue(cpuHasCLMUL)

// updateCRC64 folds the data by carry-less multiplication into a few bytes that have the same CRC,
// and leaves those to the table.
func updateCRC64(sum uint64, table *crc64.Table, p []byte) uint64 {
	if len(p) < 2*foldSize || !hasCLMUL() {
		return crc64.Update(sum, table, p)
	}
	// The sum so far goes into the first bytes. It is stored inverted, so the table then starts from all ones.
	folded := [foldSize]byte(p)
	binary.LittleEndian.PutUint64(folded[:], binary.LittleEndian.Uint64(p)^^sum)
	whole := len(p) - len(p)%foldSize
	foldCRC64(&folded, p[foldSize:whole])
	sum = crc64.Update(math.MaxUint64, table, folded[:])
	return crc64.Update(sum, table, p[whole:])
}

// foldCRC64 adds data, whose length is a multiple of foldSize above 0, to what has been folded.
//
//go:noescape
func foldCRC64(folded *[foldSize]byte, data []byte)

func cpuHasCLMUL() bool
