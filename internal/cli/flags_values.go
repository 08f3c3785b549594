package cli

import (
	"errors"
	"strconv"
	"strings"
)

// maxValueBits bounds the numbers that describe a kernel, so that their sums and products cannot overflow.
// Real ones stay far below it.
const maxValueBits = 24

// countValue is a flag's number of things.
type countValue int

func (v *countValue) Type() string   { return "count" }
func (v *countValue) String() string { return strconv.Itoa(int(*v)) }

func (v *countValue) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, maxValueBits)
	if errors.Is(err, strconv.ErrRange) {
		return errors.New("the number is too large")
	}
	if err != nil {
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
	const kibShift = 10
	digits := strings.TrimSuffix(strings.ToLower(text), "b")
	shift := 0
	if kib, ok := strings.CutSuffix(strings.TrimSuffix(digits, "i"), "k"); ok {
		digits = kib
		shift = kibShift
	}
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, maxValueBits-shift)
	if err != nil {
		return errors.New("give a size under 16 MiB, such as 4096 or 4K")
	}
	*v = bytesValue(n << shift)
	return nil
}

// blockValue is a flag's number of work-items, which may be given as up to three dimensions.
type blockValue int

func (v *blockValue) Type() string   { return "size" }
func (v *blockValue) String() string { return strconv.Itoa(int(*v)) }

func (v *blockValue) Set(text string) error {
	const maxDimensions = 3
	dimensions := strings.SplitN(strings.ReplaceAll(strings.ToLower(text), ",", "x"), "x", maxDimensions)
	items := uint64(1)
	for _, dimension := range dimensions {
		n, err := strconv.ParseUint(strings.TrimSpace(dimension), 10, maxValueBits)
		items *= n
		if err != nil || items == 0 || items >= 1<<maxValueBits {
			return errors.New("give a number of work-items, such as 256 or 16x16")
		}
	}
	*v = blockValue(items)
	return nil
}
