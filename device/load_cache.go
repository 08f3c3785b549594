package device

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"
	"sync"
)

// parseCache parses each distinct input once. A machine file holds nothing that identifies its host,
// so the files of a fleet often differ only in their free memory. It is safe for concurrent use.
type parseCache struct {
	seeds    [2]maphash.Seed
	machines sync.Map // from the hash of an input without its free memory to the first such Machine
}

func newParseCache() *parseCache {
	return &parseCache{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
}

func (c *parseCache) parse(data []byte) (Machine, error) {
	sum, free := c.hashWithoutFreeMemory(data)
	if cached, ok := c.machines.Load(sum); ok {
		return cached.(Machine).withFreeMemory(free), nil
	}
	m, err := parse(data)
	if err != nil {
		return Machine{}, err
	}
	// If the numbers are not simply those of the devices, in order, no others can take their places.
	if slices.Equal(m.freeMemory(), free) && (len(free) == 0 || len(m.Warnings) == 0) {
		c.machines.Store(sum, m)
	}
	return m, nil
}

// freeFigure is a device's FreeVRAMBytes or FreeGTTBytes.
type freeFigure struct {
	isGTT bool
	bytes int64
}

// hashWithoutFreeMemory returns the figures of free memory, as [Machine.Save] writes them, and a hash of the rest.
// With 128 bits and random seeds, a collision is too unlikely to be worth keeping the inputs for.
func (c *parseCache) hashWithoutFreeMemory(data []byte) (sum [2]uint64, free []freeFigure) {
	var hashes [2]maphash.Hash
	hashes[0].SetSeed(c.seeds[0])
	hashes[1].SetSeed(c.seeds[1])
	for len(data) > 0 {
		before, figure, after, found := cutFreeFigure(data)
		for i := range hashes {
			_, _ = hashes[i].Write(before) // it never fails
			maphash.WriteComparable(&hashes[i], found)
		}
		if found {
			free = append(free, figure)
		}
		data = after
	}
	return [2]uint64{hashes[0].Sum64(), hashes[1].Sum64()}, free
}

// cutFreeFigure splits data around the next figure. If it finds none, it still takes some of data.
func cutFreeFigure(data []byte) (before []byte, figure freeFigure, after []byte, found bool) {
	_, rest, _ := bytes.Cut(data, []byte("free_"))
	rest, isVRAM := bytes.CutPrefix(rest, []byte(`vram_bytes": `))
	if !isVRAM {
		rest, figure.isGTT = bytes.CutPrefix(rest, []byte(`gtt_bytes": `))
	}
	before, after = data[:len(data)-len(rest)], bytes.TrimLeft(rest, "0123456789")
	digits := rest[:len(rest)-len(after)]
	hasLeadingZero := len(digits) > 1 && digits[0] == '0'
	isJSONNumber := len(digits) > 0 && !hasLeadingZero
	if isJSONNumber && (isVRAM || figure.isGTT) {
		var err error
		if figure.bytes, err = strconv.ParseInt(string(digits), 10, 64); err == nil {
			return before, figure, after, true
		}
	}
	return before, figure, rest, false
}

// freeMemory returns the figures that m has, in the order of a machine file.
func (m Machine) freeMemory() []freeFigure {
	var free []freeFigure
	for i := range m.Devices {
		if vram := m.Devices[i].FreeVRAMBytes; vram != nil {
			free = append(free, freeFigure{bytes: *vram})
		}
		if gtt := m.Devices[i].FreeGTTBytes; gtt != nil {
			free = append(free, freeFigure{isGTT: true, bytes: *gtt})
		}
	}
	return free
}

// withFreeMemory returns m with other values for the figures that it has.
func (m Machine) withFreeMemory(free []freeFigure) Machine {
	if slices.Equal(m.freeMemory(), free) {
		return m
	}
	m.Devices = slices.Clone(m.Devices)
	for i := range m.Devices {
		for _, figure := range []**int64{&m.Devices[i].FreeVRAMBytes, &m.Devices[i].FreeGTTBytes} {
			if *figure != nil {
				*figure, free = &free[0].bytes, free[1:]
			}
		}
	}
	return m
}
