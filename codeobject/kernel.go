package codeobject

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/gfxkit/gfxkit/launch"
)

// Kernel is one entry point of a code object. A kernel of a SPIR-V module has only a
// name and launch limits, as its registers are not yet assigned.
type Kernel struct {
	// Name is the name in the file, which for C++ is mangled.
	Name string
	launch.Resources
	// AGPRs is the accumulation registers in use. VGPRs already counts them.
	AGPRs int
	// ScratchBytes is the private memory of one work-item, spilled registers included.
	ScratchBytes int
	// VGPRSpills and SGPRSpills count the registers that did not fit.
	VGPRSpills, SGPRSpills int
	// MaxGrid is the most blocks that a launch may have in each dimension; 0 is no limit.
	MaxGrid [3]uint32
	// MaxBlockShape is SPIR-V's MaxWorkgroupSizeINTEL, or zero. MaxBlock is its first number,
	// as Clang puts the flat maximum there.
	MaxBlockShape [3]uint32
	// DynamicStack is set if the kernel needs more scratch than the compiler could tell.
	DynamicStack bool
	// UniformBlock is set if the grid must be whole blocks. Before code object v5 it is not recorded.
	UniformBlock bool
}

// ReadKernels lists the kernels of the code object that is the first size bytes of r,
// in the order of its metadata. It reads the tables, notes and kernel descriptors, and
// none of the machine code; of a SPIR-V module it lists the entry points. It is safe
// to call from several goroutines.
func ReadKernels(r io.ReaderAt, size int64) ([]Kernel, error) {
	if _, isSPIRV := spirvOrder(r); isSPIRV {
		return readSPIRVKernels(r, size)
	}
	object := kernelReaders.Get().(*kernelReader)
	defer object.release()
	if err := object.open(r, size); err != nil {
		return nil, err
	}
	list, err := object.readMetadata()
	if err != nil {
		return nil, fmt.Errorf("kernel metadata: %w", err)
	}
	descriptors, err := object.readDescriptors(list)
	switch {
	case err != nil:
		return nil, fmt.Errorf("kernel descriptors: %w", err)
	case len(list.kernels) == 0 && descriptors > 0:
		return nil, errors.New("it has kernels but no metadata that describes them")
	}
	return list.kernels, nil
}

// kernelReaders keeps the buffers: a large library has hundreds of megabytes of notes.
var kernelReaders = sync.Pool{New: func() any { return &kernelReader{firstUse: map[string]int{}} }}

// kernelList is what the metadata says.
type kernelList struct {
	kernels []Kernel
	// symbols names the descriptor of each kernel, without the ".kd".
	symbols []string
}

func (l *kernelList) add(kernel Kernel, symbol string) {
	l.kernels, l.symbols = append(l.kernels, kernel), append(l.symbols, symbol)
}
