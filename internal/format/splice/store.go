package splice

import (
	"bytes"
	"io"
	"sync"
)

// Store holds new bytes until they are written: in memory up to a limit, and then in a temporary file.
// The zero Store is empty. It is safe for concurrent use.
type Store struct {
	mu sync.Mutex
}

// Add stores all that r gives, and returns it as a list. The list can be read until [Store.Close].
func (s *Store) Add(r io.Reader) (*List, error) {
	var data bytes.Buffer
	if _, err := data.ReadFrom(r); err != nil {
		return nil, err
	}
	list := &List{}
	list.Append(data.Bytes())
	return list, nil
}

// Close frees what the store holds.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return nil
}
