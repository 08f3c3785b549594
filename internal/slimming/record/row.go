package record

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"io"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// defaultAlgorithm is the one that pip and uv write.
const defaultAlgorithm = "sha256"

// row is a line of RECORD: a path, a hash such as "sha256=BASE64" and a size, as CSV.
// Package csv is not used because it would not write the other rows back as they were.
type row struct {
	// path has no quotes. It is "" for a line that is not a row.
	path string
	// The rest is the line's text. start has the path and the comma after it, or all of a line that is not a row.
	start, hash, size, ending string
}

func parseRows(text []byte) []row {
	var rows []row
	for line := range strings.Lines(string(text)) {
		fields := strings.TrimRight(line, "\r\n")
		r := row{start: fields, ending: line[len(fields):]}
		// Only the path can hold a comma.
		beforeSize := strings.LastIndexByte(fields, ',')
		beforeHash := strings.LastIndexByte(fields[:max(beforeSize, 0)], ',')
		r.path = unquote(fields[:max(beforeHash, 0)])
		if r.path != "" {
			r.start, r.hash, r.size = fields[:beforeHash+1], fields[beforeHash+1:beforeSize], fields[beforeSize+1:]
		}
		rows = append(rows, r)
	}
	return rows
}

func joinRows(rows []row) []byte {
	var text bytes.Buffer
	for _, r := range rows {
		text.WriteString(r.start)
		if r.path != "" {
			text.WriteString(r.hash + "," + r.size)
		}
		text.WriteString(r.ending)
	}
	return text.Bytes()
}

// newRow returns a row that [row.describe] has yet to fill in.
func newRow(path, ending string) row {
	field := path
	if strings.ContainsAny(path, `,"`) {
		field = `"` + strings.ReplaceAll(path, `"`, `""`) + `"`
	}
	return row{path: path, start: field + ",", hash: defaultAlgorithm + "=", ending: ending}
}

func isQuoted(field string) bool {
	return len(field) >= len(`""`) && field[0] == '"' && field[len(field)-1] == '"'
}

func unquote(field string) string {
	if !isQuoted(field) {
		return field
	}
	return strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
}

// quotedLike returns a value that needs no quotes, with them if the field has them.
func quotedLike(field, value string) string {
	if isQuoted(field) {
		return `"` + value + `"`
	}
	return value
}

func (r *row) isBlank() bool { return unquote(r.hash) == "" && unquote(r.size) == "" }

func (r *row) hasSize(size int64) bool { return unquote(r.size) == strconv.FormatInt(size, 10) }

// describe sets the row's size, and its hash if it has one.
func (r *row) describe(ctx context.Context, contents io.Reader, size int64) error {
	r.size = quotedLike(r.size, strconv.FormatInt(size, 10))
	algorithm, _, hasHash := strings.Cut(unquote(r.hash), "=")
	if !hasHash {
		return nil
	}
	sum := newHash(algorithm)
	if sum == nil {
		algorithm, sum = defaultAlgorithm, newHash(defaultAlgorithm)
	}
	const step = 16 << 20 // between checks of ctx
	buffer := make([]byte, min(size+1, streamio.BufferSize))
	for left := size; left > 0; left -= step {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(sum, streamio.Exactly(contents, min(left, step)), buffer); err != nil {
			return err
		}
	}
	r.hash = quotedLike(r.hash, algorithm+"="+base64.RawURLEncoding.EncodeToString(sum.Sum(nil)))
	return nil
}

// newHash returns the algorithm that Python's hashlib has under a name, or nil if Go's library lacks it.
func newHash(algorithm string) hash.Hash {
	switch algorithm {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	case "sha3_224":
		return sha3.New224()
	case "sha3_256":
		return sha3.New256()
	case "sha3_384":
		return sha3.New384()
	case "sha3_512":
		return sha3.New512()
	}
	return nil
}
