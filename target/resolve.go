package target

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// resolve returns the processors that all of the names agree on or, if they disagree, those of any.
// It returns none, and may add to pn.unknownWords, if a word is not accounted for.
func (pn *parsedName) resolve() match {
	var names []match
	var cpuWithoutIGPU string
	for _, name := range pn.names {
		if len(name.products) == 0 {
			cpuWithoutIGPU = name.cpuWithoutIGPU
		} else if qualified := pn.qualify(name); len(qualified.products) > 0 {
			names = append(names, qualified)
		}
	}
	switch {
	case !pn.isComplete():
		return match{}
	case len(names) == 0 && cpuWithoutIGPU == "" && pn.hasBrand && len(pn.contextWords) == 0:
		return match{products: unnamedIGPUs()}
	case len(names) == 0:
		return match{cpuWithoutIGPU: cpuWithoutIGPU}
	case len(names) == 1 && !pn.hasUnknownCPU:
		return pn.asDriversMeanIt(names[0])
	}
	agreed, all := names[0].products, slices.Clone(names[0].products)
	for _, name := range names[1:] {
		agreed = intersect(agreed, name.products)
		all = append(all, name.products...)
	}
	// Beside a card, the unknown CPU may have a second GPU.
	if pn.hasUnknownCPU && !slices.ContainsFunc(all, func(p Product) bool { return p.Integrated }) {
		return match{}
	}
	if len(agreed) == 0 && pn.mayBeList {
		return match{}
	}
	if len(agreed) == 0 {
		return match{products: onePerProcessor(all)}
	}
	return match{products: agreed}
}

// asDriversMeanIt takes "AMD Radeon Vega 8 Graphics" for gfx902: drivers give gfx90c no model in its name.
func (pn *parsedName) asDriversMeanIt(name match) match {
	if pn.hasDriverForm && len(name.products) > 1 {
		name.products = slices.DeleteFunc(name.products, hasReusedName)
	}
	return name
}

// qualify applies the words that describe the GPU to one of the names. A word that cannot apply is an unknown one.
func (pn *parsedName) qualify(name match) match {
	for _, size := range pn.gibibytes {
		if sized := matchProduct(name.name + " " + strconv.Itoa(size) + "gb"); len(sized) > 0 {
			name.products = sized
		} else if len(name.products) == 1 {
			name.products = withSize(name.products[0], size)
		}
	}
	if len(pn.contextWords) > 0 && slices.ContainsFunc(name.products, pn.contextMayChange) {
		pn.unknownWords = sliceutil.AppendUnique(pn.unknownWords, strings.Join(pn.contextWords, " "))
	}
	if pn.iGPUWord != "" {
		// The MI300A is an APU.
		mayBeIGPU := func(p Product) bool { return p.Integrated || p.Processor.Integrated() || p.Processor.Has(AGPRs) }
		name.products = sliceutil.Filter(name.products, mayBeIGPU)
		if len(name.products) == 0 {
			pn.unknownWords = append(pn.unknownWords, pn.iGPUWord)
			return match{}
		}
	}
	if pn.laptopWord != "" {
		name.products = inLaptops(name)
		if len(name.products) == 0 {
			pn.unknownWords = append(pn.unknownWords, pn.laptopWord)
		}
	}
	return name
}

// withSize returns p with a size of memory. If p is not sold with that size, the size may be the sign of
// a product with the same number and another processor, which is returned too: an RX 6800 with 12 GB is an RX 6800M.
func withSize(p Product, gibibytes int) []Product {
	if p.isSoldWith(gibibytes) {
		p.MemoryBytes = int64(gibibytes) << 30
		return []Product{p}
	}
	if p.Integrated {
		return []Product{p}
	}
	mayDiffer := func(q Product) bool { return q.Processor != p.Processor || q.dependsOnSystem() }
	others := sliceutil.Filter(sameNumbered(p), mayDiffer)
	sized := sliceutil.Filter(others, func(q Product) bool { return q.isSoldWith(gibibytes) })
	if len(sized) > 0 || p.MemoryBytes == 0 {
		others = sized
	}
	return mergePerProcessor(append(others, p))
}

// inLaptops returns what a name may mean if the GPU is in a laptop, or nothing if no laptop has such a GPU.
// A desktop card stays a candidate beside laptop GPUs with another processor, so that the name is refused.
func inLaptops(name match) []Product {
	if name.isDesktopCPU {
		return nil
	}
	var candidates []Product
	for _, p := range name.products {
		if p.isInLaptops() {
			candidates = append(candidates, p)
			continue
		}
		laptops := sliceutil.Filter(sameNumbered(p), Product.isInLaptops)
		hasOtherProcessor := slices.ContainsFunc(laptops, func(q Product) bool { return q.Processor != p.Processor })
		isChip := p.Name == "" || len(matchCodeName(p.Name)) > 0
		if hasOtherProcessor || len(name.products) > 1 || isChip {
			candidates = append(candidates, p)
		}
		candidates = append(candidates, laptops...)
	}
	return mergePerProcessor(candidates)
}

// contextMayChange reports whether the context may select a product with p's number and another processor.
// Any word may name a laptop, whose GPU people call by the desktop card's name: RX 6800 for RX 6800M.
// Otherwise the word must be in the other product's name, as Pro is in "MacBook Pro RX 5600M".
func (pn *parsedName) contextMayChange(p Product) bool {
	number := modelNumber(p.Name)
	for _, q := range productsNumbered(number) {
		if q.Processor == p.Processor {
			continue
		}
		desktopName := strings.Replace(q.Name, " M"+number, " "+number, 1) // R9 M380
		if q.isInLaptops() && !p.isInLaptops() && strings.Contains(desktopName, p.Name) {
			return true
		}
		selects := func(word string) bool {
			return slices.Contains(splitWords(q.Name), word) && !slices.Contains(splitWords(p.Name), word)
		}
		if slices.ContainsFunc(pn.contextWords, selects) {
			return true
		}
	}
	return false
}

// sameNumbered returns the products of p's generation that have its model number.
func sameNumbered(p Product) []Product {
	return sliceutil.Filter(productsNumbered(modelNumber(p.Name)), func(q Product) bool {
		return q.Processor.ISA().Major == p.Processor.ISA().Major
	})
}

// intersect keeps the processors that both lists have, each with the more specific of the two products.
func intersect(first, second []Product) []Product {
	var both []Product
	for _, p := range first {
		i := slices.IndexFunc(second, func(q Product) bool { return q.Processor == p.Processor })
		if i < 0 {
			continue
		}
		onlySecondHasSize := p.ComputeUnits == 0 && second[i].ComputeUnits > 0
		if p.Name == "" || onlySecondHasSize || second[i].dependsOnSystem() {
			p = second[i]
		}
		both = append(both, p)
	}
	return both
}

// unnamedIGPUs returns the chips that call themselves "AMD Radeon Graphics": the iGPUs from gfx9 on.
func unnamedIGPUs() []Product {
	var iGPUs []Product
	for _, chip := range chipRows() {
		if chip.integrated && chip.processor.ISA().Major >= 9 {
			iGPUs = append(iGPUs, chip.product(chip.codeNames[0]))
		}
	}
	return iGPUs
}
