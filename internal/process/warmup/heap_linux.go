package warmup

import (
	"syscall"
	"unsafe"
)

// heapStart is allocated where the heap is about to grow.
var heapStart *[pageSize]byte

const pageSize = 4096

// faultInHeap has the kernel supply the heap's next pages, so that the main goroutine finds them there.
// It changes no byte. A failure, as before Linux 5.14, only leaves the pages to be faulted in one by one.
func faultInHeap() {
	const (
		populateWrite = 23 // MADV_POPULATE_WRITE
		size          = 1792 << 10
		// step is small, because the runtime's own calls of mmap wait for each.
		step = 256 << 10
	)
	heapStart = new([pageSize]byte)
	start := uintptr(unsafe.Pointer(heapStart)) &^ uintptr(syscall.Getpagesize()-1)
	for offset := uintptr(0); offset < size; offset += step {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start+offset, step, populateWrite)
	}
}
