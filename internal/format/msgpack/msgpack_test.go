package msgpack

import (
	"errors"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

func TestAForgedSizeEndsWithTheData(t *testing.T) {
	r, rounds := NewReader([]byte("\xdd\xff\xff\xff\xff\x01\x02")), 0
	for range r.Times(r.ListSize()) {
		r.Skip()
		rounds++
	}
	r.Fail(errors.New("a later error"))
	if rounds != 3 || !errors.Is(r.Err(), ErrTruncated) || r.Offset() != 7 {
		t.Errorf("%d rounds, then %v at byte %d", rounds, r.Err(), r.Offset())
	}
}

func FuzzSkipEqualsMsgp(f *testing.F) {
	for _, seed := range []string{"", "\x82\xa1a\x91\x05\xa1b\xc3.", "\xdc\x00\x02\xa0\xcd\x01\x00.", "\xdc\x00", "\x92\x01", "\xa3ab", "\xc1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		rest, err := msgp.Skip(data)
		if errors.Is(err, msgp.ErrRecursion) {
			return
		}
		r := NewReader(data)
		r.Skip()
		stoppedElsewhere := err == nil && r.Offset() != len(data)-len(rest)
		if (err == nil) != (r.Err() == nil) || stoppedElsewhere {
			t.Errorf("%x: stopped at %d with %v; msgp leaves %d bytes, with %v", data, r.Offset(), r.Err(), len(rest), err)
		}
	})
}
