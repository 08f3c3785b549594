package target

// Product is a GPU as it is sold.
type Product struct {
	Name         string
	Processor    Processor
	ComputeUnits int
	Integrated   bool
}

// Find returns the target that a name stands for.
func Find(name string) (ID, Product, error) {
	id, err := ParseID(name)
	return id, Product{}, err
}

// RuntimeProcessor returns the processor that ROCm gives this chip.
func (id PCIID) RuntimeProcessor() (Processor, bool) { return "", false }
