package offload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// Stored is a plain or compressed bundle as it lies in a file. Its methods are safe for concurrent use.
type Stored struct {
	// Start is the bundle's offset in the file, and Size its length there.
	Start, Size int64

	contents saferead.Extent
	// ccob is nil for a plain bundle.
	ccob  *ccob
	table table
}

// Split returns the bundles that lie one after another in area. It fails if anything but zeros is between them.
func Split(area saferead.Extent) ([]*Stored, error) {
	var bundles []*Stored
	r := &Reader{keepsRows: true}
	err := readSequence(area, func(rest saferead.Extent) (int64, error) {
		s, err := r.readStored(rest)
		if err != nil {
			return 0, err
		}
		bundles = append(bundles, s)
		return s.Size, nil
	})
	return bundles, err
}

// Open returns the bundle at the start of area.
func Open(area saferead.Extent) (*Stored, error) { return (&Reader{keepsRows: true}).readStored(area) }

func (r *Reader) readStored(area saferead.Extent) (*Stored, error) {
	s := &Stored{Start: area.Start, contents: area}
	head, err := area.Head(len(BundleMagic))
	switch {
	case err != nil:
		return nil, err
	case string(head) == BundleMagic:
		s.table, err = r.readTable(area)
		s.Size = s.table.end
	case bytes.HasPrefix(head, []byte(CompressedMagic)):
		err = r.readStoredCompressed(s)
	default:
		return nil, fmt.Errorf("there are unknown bytes between its offload bundles, at offset %d", area.Start)
	}
	return s, s.wrap(err)
}

func (r *Reader) readStoredCompressed(s *Stored) error {
	c, err := parseCCOB(s.contents)
	if err != nil {
		return err
	}
	s.ccob, s.Size = &c, c.end()-s.Start
	d := c.open(tableReadLimit)
	defer d.close()
	s.table, err = r.readTable(saferead.File(d, c.plainSize))
	return err
}

// wrap says which bundle an error is about.
func (s *Stored) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the offload bundle at offset %d: %w", s.Start, err)
}

// CompressionVersion returns the version of the CCOB header, or 0 for a plain bundle.
func (s *Stored) CompressionVersion() int {
	if s.ccob == nil {
		return 0
	}
	return s.ccob.version
}

// rowsByOffset returns the indexes of the rows that have code, in the order of that code.
func (s *Stored) rowsByOffset() ([]int, error) {
	rows := s.table.rows
	var indexes []int
	for i := range rows {
		if rows[i].size > 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortFunc(indexes, func(i, j int) int { return cmp.Compare(rows[i].offset, rows[j].offset) })
	end := s.table.headEnd
	for _, i := range indexes {
		if rows[i].offset < end {
			return nil, errors.New("its entries overlap")
		}
		end = rows[i].offset + rows[i].size
	}
	return indexes, nil
}
