package pasted

import (
	"strconv"
	"strings"
)

var (
	leadingNumber = lazy(`(?i)^(?:0x([0-9a-f]+)|([0-9a-f]+)h\b|(\d+))`)
	size          = lazy(`(?i)^(\d+(?:[.,]\d+)?)(?:\(0x[0-9a-f]+\))?\s*(?:([KMG])i?B)?`)
	// AMD's OpenCL extends the sign of a bus above 127: "0000:ffffffc1:00.0", "B#-63".
	hexAddress     = lazy(`(?i)(?:([0-9a-f]{4}):)?(?:f{6})?([0-9a-f]{2}):([0-9a-f]{2})\.([0-7])`)
	decimalAddress = lazy(`B#(-?\d{1,3}), D#(\d\d?), F#(\d)`)
	// The SMI tools have printed each part of the version in decimal: gfx9010 for gfx90a, gfx11001 for gfx1101.
	decimalProcessor = lazy(`^gfx(9|1\d)(\d)(0\d|1[0-5])$`)
)

// Number returns a fact as a number, and whether the tool gave one.
func (e *Entry) Number(fact Fact) (int, bool) {
	match := leadingNumber().FindStringSubmatch(e.Facts[fact])
	if match == nil {
		return 0, false
	}
	digits, base := match[1]+match[2], 16
	if digits == "" {
		digits, base = match[3], 10
	}
	n, err := strconv.ParseInt(digits, base, 32)
	if err != nil {
		return 0, false
	}
	return int(n), true
}

// Count returns a fact as a number, or 0.
func (e *Entry) Count(fact Fact) int {
	n, _ := e.Number(fact)
	return n
}

// Bytes returns a size, or 0. The tools mean powers of 1024 by KB, MB and GB.
func (e *Entry) Bytes(fact Fact) int64 {
	match := size().FindStringSubmatch(e.Facts[fact])
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64) // the pattern admits only numbers
	if match[2] != "" {
		n *= float64(int64(1<<10) << (10 * strings.Index("KMG", strings.ToUpper(match[2]))))
	}
	if n > 1<<60 {
		return 0
	}
	return int64(n)
}

// PCIAddress returns the device's domain, bus, slot and function.
func (e *Entry) PCIAddress() (parts [4]int, ok bool) {
	if match := hexAddress().FindStringSubmatch(e.Facts[Address]); match != nil {
		for i, digits := range match[1:] {
			n, _ := strconv.ParseInt(digits, 16, 32) // a domain that is left out is 0
			parts[i] = int(n)
		}
		return parts, true
	}
	if match := decimalAddress().FindStringSubmatch(e.Facts[Address]); match != nil {
		for i, digits := range match[1:] {
			n, _ := strconv.Atoi(digits) // the pattern admits only numbers
			parts[i+1] = n & 0xff
		}
		return parts, true
	}
	bus, ok := e.Number(Bus)
	return [4]int{e.Count(Domain), bus, e.Count(Slot), 0}, ok
}

// Target returns the text of the target ID or processor that the tool printed, or "".
func (e *Entry) Target() string {
	for _, fact := range []Fact{ISA, Name} {
		if !namesProcessor(e.Facts[fact]) {
			continue
		}
		text := strings.ToLower(strings.Fields(e.Facts[fact])[0])
		// Early releases wrote a feature as "gfx906+sram-ecc".
		if plus := strings.Index(text, "+"); plus >= 0 && !strings.Contains(text, ":") {
			text = text[:plus]
		}
		if match := decimalProcessor().FindStringSubmatch(text); match != nil {
			stepping, _ := strconv.ParseInt(match[3], 10, 8) // the pattern admits only numbers
			text = "gfx" + match[1] + match[2] + strconv.FormatInt(stepping, 16)
		}
		return text
	}
	return ""
}
