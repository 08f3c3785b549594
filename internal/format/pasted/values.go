package pasted

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// leadingNumber matches "0x1002", "1002h" or "4098".
var leadingNumber = lazy.Regexp{Pattern: `(?i)^(?:0x([0-9a-f]+)|([0-9a-f]+)h\b|(\d+))`}

// Number returns the number that a field starts with, and whether there is one. It fits in 31 bits.
func (e *Entry) Number(field Field) (int, bool) {
	match := leadingNumber.Get().FindStringSubmatch(e.Fields[field])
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

// Int is like [Entry.Number], but returns 0 if there is no number.
func (e *Entry) Int(field Field) int {
	n, _ := e.Number(field)
	return n
}

// leadingSize matches "65536", "15,98 GB" or "64(0x40) KB".
var leadingSize = lazy.Regexp{Pattern: `(?i)^(\d+(?:[.,]\d+)?)(?:\(0x[0-9a-f]+\))?\s*(?:([KMG])i?B)?`}

// maxSize is more than any real memory, and fits in an int64.
const maxSize = 1 << 60

// Bytes returns a field as a size in bytes, or 0. By KB, MB and GB the tools mean powers of 1024.
func (e *Entry) Bytes(field Field) int64 {
	match := leadingSize.Get().FindStringSubmatch(e.Fields[field])
	if match == nil {
		return 0
	}
	number, unit := strings.Replace(match[1], ",", ".", 1), match[2]
	size, _ := strconv.ParseFloat(number, 64) // the pattern admits only numbers
	switch strings.ToUpper(unit) {
	case "K":
		size *= 1 << 10
	case "M":
		size *= 1 << 20
	case "G":
		size *= 1 << 30
	}
	if size > maxSize {
		return 0
	}
	return int64(size)
}

var (
	// instanceID matches the PCI ID in Windows' identifier of a device.
	instanceID = lazy.Regexp{Pattern: `(?i)VEN_(\w{4})&(?:amp;)?DEV_(\w{4})(?:\S*REV_(\w\w))?`}
	chipID     = lazy.Regexp{Pattern: windowsChip}
)

// expandWindowsIDs sets the fields that Instance holds, or else those that Chip does.
func (e *Entry) expandWindowsIDs() {
	if e.Fields[Instance] == "" && e.Fields[Chip] == "" {
		return
	}
	if match := chipID.Get().FindStringSubmatch(e.Fields[Chip]); match != nil {
		e.Fields[VendorID], e.Fields[DeviceID] = "0x1002", "0x"+match[1]
	}
	match := instanceID.Get().FindStringSubmatch(e.Fields[Instance])
	for i, field := range []Field{VendorID, DeviceID, Revision} {
		if match != nil && match[i+1] != "" {
			e.Fields[field] = "0x" + match[i+1]
		}
	}
}

func (e *Entry) equal(other *Entry) bool { return e.Fields == other.Fields }

// PCIAddress is the location of a device on the PCI bus.
type PCIAddress struct {
	Domain, Bus, Device, Function uint32
}

// AMD's OpenCL sign-extends a bus number above 127: "0000:ffffffc1:00.0", "B#-63, D#0, F#0".
var (
	hexAddress     = lazy.Regexp{Pattern: `(?i)(?:([0-9a-f]{4}):)?(?:f{6})?([0-9a-f]{2}):([0-9a-f]{2})\.([0-7])`}
	decimalAddress = lazy.Regexp{Pattern: `B#(-?\d{1,3}), D#(\d\d?), F#(\d)`}
)

// PCIAddress returns the device's address, and whether the tool printed one. A part that it left out is 0.
func (e *Entry) PCIAddress() (PCIAddress, bool) {
	if m := hexAddress.Get().FindStringSubmatch(e.Fields[Address]); m != nil {
		hex := func(digits string) uint32 {
			n, _ := strconv.ParseUint(digits, 16, 32) // only an empty domain fails
			return uint32(n)
		}
		return PCIAddress{Domain: hex(m[1]), Bus: hex(m[2]), Device: hex(m[3]), Function: hex(m[4])}, true
	}
	if m := decimalAddress.Get().FindStringSubmatch(e.Fields[Address]); m != nil {
		lowByte := func(digits string) uint32 {
			n, _ := strconv.Atoi(digits) // the pattern admits only numbers
			return uint32(uint8(n))
		}
		return PCIAddress{Bus: lowByte(m[1]), Device: lowByte(m[2]), Function: lowByte(m[3])}, true
	}
	bus, ok := e.Number(Bus)
	return PCIAddress{Domain: uint32(e.Int(Domain)), Bus: uint32(bus), Device: uint32(e.Int(Slot))}, ok
}

// Target returns the target ID or processor that the tool printed, in lower case, or "".
// It is not validated, and may start with the triple.
func (e *Entry) Target() string {
	var major, minor, stepping int
	if strings.Contains(e.Fields[ISA], "/") { // HIP's log has 9/0/10 for gfx90a
		if _, err := fmt.Sscanf(e.Fields[ISA], "%d/%d/%d", &major, &minor, &stepping); err == nil {
			return fmt.Sprintf("gfx%d%x%x", major, minor, stepping)
		}
	}
	for _, field := range []Field{ISA, Name} {
		if value := e.Fields[field]; looksLikeTarget(value) {
			return normalizeTarget(strings.ToLower(strings.Fields(value)[0]))
		}
	}
	return ""
}

// decimalProcessor matches a processor whose stepping is in decimal, as some releases of the SMI
// tools print it: gfx9010 for gfx90a, and gfx11001 for gfx1101.
var decimalProcessor = lazy.Regexp{Pattern: `^(gfx(?:9|1\d)\d)(0\d|1[0-5])$`}

// normalizeTarget rewrites the spellings of older tools.
func normalizeTarget(text string) string {
	if !strings.Contains(text, ":") {
		// Early releases wrote a feature as in "gfx906+sram-ecc".
		text, _, _ = strings.Cut(text, "+")
	}
	if match := decimalProcessor.Get().FindStringSubmatch(text); match != nil {
		stepping, _ := strconv.ParseInt(match[2], 10, 8) // the pattern admits only numbers
		return match[1] + strconv.FormatInt(stepping, 16)
	}
	return text
}
