//go:build !purego

package lzma2

// decode is [model.decodePortable] in assembly, which takes a quarter less time.
// Go's compiler turns the selections of the range decoder into branches, which the processor cannot predict.
func (m *model) decode(
	c rangeDecoder, out []byte, at, stop int, dropped, dictionary uint32,
) (_ rangeDecoder, reached int, ok bool) {
	_ = out[at:stop:len(out)] // the assembly relies on these bounds
	reached, ok = decodeAMD64(m, &c, out, at, stop, dropped, dictionary)
	if ok {
		c = c.refill()
	}
	return c, reached, ok
}

//go:noescape
func decodeAMD64(m *model, c *rangeDecoder, out []byte, at, stop int, dropped, dictionary uint32) (reached int, ok bool)
