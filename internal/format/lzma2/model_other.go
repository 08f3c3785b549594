//go:build !amd64 || purego

package lzma2

func (m *model) decode(
	c rangeDecoder, out []byte, at, stop int, dropped, dictionary uint32,
) (_ rangeDecoder, reached int, ok bool) {
	return m.decodePortable(c, out, at, stop, dropped, dictionary)
}
