package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"hash/crc32"
	"time"
)

// zipVersion is the version of the zip format that deflate needs, 2.0.
const zipVersion = 20

// zipFiles returns an archive whose bytes depend only on its arguments.
func zipFiles(files []file, date time.Time) ([]byte, error) {
	if earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC); date.Before(earliest) {
		date = earliest // zip has no earlier date
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, f := range files {
		if err := addFile(writer, f, date); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

// addFile puts the sizes before the data. zip.Writer.Create puts them after it, in a data descriptor,
// and PyPI refuses a wheel that has one.
func addFile(writer *zip.Writer, f file, date time.Time) error {
	compressed, err := deflate(f.data)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{
		Name:               f.name,
		CreatorVersion:     zipVersion,
		ReaderVersion:      zipVersion,
		Method:             zip.Deflate,
		CRC32:              crc32.ChecksumIEEE(f.data),
		CompressedSize64:   uint64(len(compressed)),
		UncompressedSize64: uint64(len(f.data)),
	}
	header.SetModTime(date) //nolint:staticcheck // CreateRaw ignores its replacement, the field Modified
	header.SetMode(0o644)
	if f.executable {
		header.SetMode(0o755)
	}
	member, err := writer.CreateRaw(header)
	if err != nil {
		return err
	}
	_, err = member.Write(compressed)
	return err
}

func deflate(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer, err := flate.NewWriter(&compressed, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(data)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}
