package cli

import (
	"errors"
	"strconv"
	"strings"
)

// Figures of a kernel stay far below 2^24, so their sums and products cannot overflow.
const figureBits = 24

// countValue is a flag's number of things.
type countValue int

func (v *countValue) Type() string   { return "count" }
func (v *countValue) String() string { return strconv.Itoa(int(*v)) }

func (v *countValue) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, figureBits)
	if errors.Is(err, strconv.ErrRange) {
		return errors.New("that is far too large")
	} else if err != nil {
		return errors.New("give a whole number that is not negative")
	}
	*v = countValue(n)
	return nil
}

// bytesValue is a flag's size of memory, in bytes or in units of 1024.
type bytesValue int

func (v *bytesValue) Type() string   { return "bytes" }
func (v *bytesValue) String() string { return strconv.Itoa(int(*v)) }

func (v *bytesValue) Set(text string) error {
	digits, bits := strings.TrimSuffix(strings.ToLower(text), "b"), 0
	if kilo, ok := strings.CutSuffix(strings.TrimSuffix(digits, "i"), "k"); ok {
		digits, bits = kilo, 10
	}
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, figureBits-bits)
	if err != nil {
		return errors.New("give a size under 16 MiB, such as 4096 or 4K")
	}
	*v = bytesValue(n << bits)
	return nil
}

// blockValue is a flag's number of work-items, which may be given as up to three dimensions.
type blockValue int

func (v *blockValue) Type() string   { return "size" }
func (v *blockValue) String() string { return strconv.Itoa(int(*v)) }

func (v *blockValue) Set(text string) error {
	items := uint64(1)
	for _, side := range strings.SplitN(strings.ReplaceAll(strings.ToLower(text), ",", "x"), "x", 3) {
		n, err := strconv.ParseUint(strings.TrimSpace(side), 10, figureBits)
		if items *= n; err != nil || items == 0 || items >= 1<<figureBits {
			return errors.New("give a number of work-items, such as 256 or 16x16")
		}
	}
	*v = blockValue(items)
	return nil
}
