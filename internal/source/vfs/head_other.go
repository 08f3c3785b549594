//go:build !unix

package vfs

import (
	"errors"
	"io"
	"os"
)

func readHead(osPath string, head []byte) (int, error) {
	file, err := os.Open(osPath)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // opened for reading
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
