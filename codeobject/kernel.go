package codeobject

import (
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/launch"
)

// Kernel is one entry point of a code object. A kernel of a SPIR-V module has only a
// name and launch limits, as its registers are not yet assigned. Package launch defines the
// terms; a block is a work-group.
type Kernel struct {
	// Name is the name in the file, which for C++ is mangled.
	Name string
	launch.Resources
	// AGPRs is the number of accumulation registers in use. VGPRs includes them.
	AGPRs int
	// ScratchBytes is the private memory of one work-item, spilled registers included.
	ScratchBytes int
	// VGPRSpills and SGPRSpills count the registers that did not fit, and were spilled.
	VGPRSpills, SGPRSpills int
	// MaxGrid is the largest number of work-groups of a launch in each dimension; 0 is no limit.
	MaxGrid [3]uint32
	// MaxBlockShape is SPIR-V's MaxWorkgroupSizeINTEL, or zero. MaxBlock is its first number,
	// as Clang puts the maximum flat work-group size there.
	MaxBlockShape [3]uint32
	// DynamicStack is set if the kernel may need more scratch memory than the compiler could compute.
	DynamicStack bool
	// UniformBlock is set if all work-groups of a launch must have the same size. Before code
	// object v5 it is not recorded.
	UniformBlock bool
	// HostCall is set if the kernel declares a buffer for calls to the host, which printf, assert and
	// malloc make. On Linux such a kernel starts only on a GPU that has PCIe atomics.
	HostCall bool
}

// ReadKernels lists the kernels of the code object that is the first size bytes of r,
// in the order of its metadata. It reads the tables, notes and kernel descriptors, and
// none of the machine code. For a SPIR-V module it lists the entry points. For a code object
// without kernels the list is empty, and not nil. It is safe to call from several goroutines.
func ReadKernels(r io.ReaderAt, size int64) ([]Kernel, error) {
	if _, isSPIRV := spirvByteOrder(r); isSPIRV {
		return readSPIRVKernels(r, size)
	}
	e := elfReaders.Get().(*elfReader)
	defer e.release()
	if err := e.open(r, size); err != nil {
		return nil, err
	}
	list, err := e.readMetadata()
	if err != nil {
		return nil, fmt.Errorf("kernel metadata: %w", err)
	}
	descriptorCount, err := e.readDescriptors(list)
	if err != nil && !e.isStripped() { // there the symbols are inferred, and the metadata holds without them
		return nil, fmt.Errorf("kernel descriptors: %w", err)
	}
	if len(list.kernels) == 0 && descriptorCount > 0 {
		return nil, errors.New("it has kernels but no metadata that describes them")
	}
	return list.kernels, nil
}

// kernelList holds the kernels that the metadata describes.
type kernelList struct {
	kernels []Kernel
	// symbols has the symbol of each kernel's descriptor, without descriptorSuffix.
	symbols []string
}

func (l *kernelList) add(kernel Kernel, symbol string) {
	l.kernels = append(l.kernels, kernel)
	l.symbols = append(l.symbols, symbol)
}
