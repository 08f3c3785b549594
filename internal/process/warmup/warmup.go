// Package warmup shortens the command's start, which is most of the time of checking one library.
//
// It is imported for its init function alone. It depends on so little that this runs before those of nearly all other
// packages. The library does not import it.
package warmup

func init() {
	growStack(0)
	go faultInHeap()
}

// growStack makes the main goroutine's stack as large as a check needs. Each later growth would
// adjust every frame on the stack, and read the tables of their functions from the binary for that.
//
//go:noinline
func growStack(i int) byte {
	var frame [40 << 10]byte
	frame[len(frame)-1-i]++
	return frame[i]
}
