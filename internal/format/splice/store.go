package splice

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
)

const (
	memoryLimit = 128 << 20
	// chunkSize is the unit in which data is stored, so that no writer holds more or keeps another waiting.
	chunkSize = 256 << 10
)

// Store holds new bytes until they are written: in memory up to a limit, and then in a temporary file.
// The zero Store is empty. It is safe for concurrent use.
type Store struct {
	// OnDisk makes it keep nothing in memory.
	OnDisk bool
	// Dir is where the temporary file goes, in place of [os.TempDir].
	Dir string

	mu       sync.Mutex
	inMemory int64
	file     *os.File
	fileSize int64
	// leftover is the file's name if it could not be removed while open, as on Windows.
	leftover string
}

// StoreError is a failure to keep data in the temporary file.
type StoreError struct{ Err error }

func (e *StoreError) Error() string {
	variable := "TMPDIR"
	if runtime.GOOS == "windows" {
		variable = "TMP"
	}
	return fmt.Sprintf("cannot keep temporary data: %v; set %s to a directory with more free space", e.Err, variable)
}

func (e *StoreError) Unwrap() error { return e.Err }

// Add stores all that r gives, and returns it as a list. The list can be read until [Store.Close].
func (s *Store) Add(r io.Reader) (*List, error) {
	return s.Collect(func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Collect is like [Store.Add], for all that a function writes.
func (s *Store) Collect(write func(io.Writer) error) (*List, error) {
	list := &List{}
	w := bufio.NewWriterSize(storeWriter{store: s, list: list}, chunkSize)
	if err := write(w); err != nil {
		return nil, err
	}
	if err := w.Flush(); err != nil {
		return nil, err
	}
	return list, nil
}

// storeWriter stores what it is given, and appends it to a list.
type storeWriter struct {
	store *Store
	list  *List
}

func (w storeWriter) Write(data []byte) (int, error) {
	size := int64(len(data))
	file, offset, err := w.store.reserve(size)
	if err != nil {
		return 0, &StoreError{Err: err}
	}
	if file == nil {
		w.list.Append(bytes.Clone(data))
		return len(data), nil
	}
	if _, err := file.WriteAt(data, offset); err != nil {
		return 0, &StoreError{Err: err}
	}
	w.list.CopyFrom(file, offset, size)
	return len(data), nil
}

// reserve returns a place in the temporary file, or no file if there is room in memory.
func (s *Store) reserve(size int64) (file *os.File, offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.OnDisk && s.inMemory+size <= memoryLimit {
		s.inMemory += size
		return nil, 0, nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.Dir, "gfxkit-*"); err != nil {
			return nil, 0, err
		}
		// Without a name, the file goes however the process ends.
		if os.Remove(s.file.Name()) != nil {
			s.leftover = s.file.Name()
		}
	}
	offset = s.fileSize
	s.fileSize += size
	return s.file, offset, nil
}

// Close frees what the store holds.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.file != nil {
		err = s.file.Close()
	}
	if s.leftover != "" {
		err = os.Remove(s.leftover)
	}
	s.inMemory, s.file, s.fileSize, s.leftover = 0, nil, 0, ""
	return err
}
