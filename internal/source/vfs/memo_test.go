package vfs

import (
	"strconv"
	"testing"
)

func TestAFullMemoStillAnswers(t *testing.T) {
	memo, asked := &Memo{Limit: 3}, 0
	ask := func(name string) (Entry, error) {
		asked++
		return Entry{Name: name}, nil
	}
	for i := range 10 {
		name := strconv.Itoa(i % 5)
		if entry, err := memo.lstat(name, ask); entry.Name != name || err != nil {
			t.Errorf("%s: got %+v, %v", name, entry, err)
		}
	}
	if asked != 5+2 {
		t.Errorf("the disk was asked %d times for five names, of which three fit", asked)
	}
}
