package target

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// seriesDigits is the length of the model numbers that the HD line, the RX line from 5000 on and Ryzen CPUs share.
const seriesDigits = 4

// match is what one name, with no extra words, may stand for.
type match struct {
	// name is in lower case.
	name string
	// products has one element for each processor.
	products []Product
	// cpuWithoutIGPU is set if the name is, or may also be, that of such a CPU.
	cpuWithoutIGPU string
	// isCPU is set if the name can only be a CPU's.
	isCPU, isDesktopCPU bool
}

func (m match) isKnown() bool { return len(m.products) > 0 || m.cpuWithoutIGPU != "" }

// matchName returns what a lower-case name with no extra words means: a product, a code name or a CPU.
func matchName(name string) match {
	found := match{products: matchProduct(name)}
	key := productKey(name)
	isBareNumber := isNumber(key) && strings.TrimPrefix(normalize(name), "amd") == key
	hasOnlyOldProducts := !slices.ContainsFunc(found.products, isPolarisOrLater)
	switch {
	case isBareNumber:
		found = matchNumber(key, found.products)
	case strings.HasPrefix(name, "amd radeon ") && strings.HasSuffix(name, "m series"): // the old driver's name
	case hasOnlyOldProducts && len(modelNumber(key)) == seriesDigits && isNumber(key[:1]):
		found.products = withRXCards(key, found.products)
	}
	if !found.isKnown() && !isBareNumber && hasDigit(name) {
		found = matchCPU(name)
	}
	found.name = name
	return found
}

// matchProduct returns the products and chips that have a lower-case name, one for each processor.
func matchProduct(name string) []Product {
	key, number := productKey(name), digitsOf(name)
	candidates := keyedProducts(func(known string) bool { return digitsOf(known) == number })
	var exact, abbreviated []Product
	for _, c := range candidates {
		switch {
		case strings.Contains(name, "instinct") && !strings.HasPrefix(c.product.Name, "Instinct"):
		case c.key == key, reusesName(*c.product, key):
			exact = append(exact, *c.product)
		// A product line may be left out, and RX added, but none exchanged: an HD 6800 is no RX 6800.
		case trimProductLine(c.key) == key, "rx"+c.key == key && isPolarisOrLater(*c.product):
			abbreviated = append(abbreviated, *c.product)
		}
	}
	// A name can be both: "Vega 10" is a chip's code name and also an iGPU.
	exact = append(exact, matchCodeName(name)...)
	if slices.ContainsFunc(exact, hasReusedName) { // "RX Vega 8" is still gfx902's name too
		exact = append(exact, abbreviated...)
	}
	if len(exact) > 0 {
		return onePerProcessor(withLinuxProcessors(exact))
	}
	return onePerProcessor(withLinuxProcessors(abbreviated))
}

// reusedNameSuffix tells the iGPUs of gfx90c from those of gfx902, whose names people also use for them.
const reusedNameSuffix = " (Renoir/Cezanne)"

func hasReusedName(p Product) bool { return strings.HasSuffix(p.Name, reusedNameSuffix) }

// reusesName reports whether a key, with or without RX, is that of p's name before reusedNameSuffix.
func reusesName(p Product, key string) bool {
	name, isReused := strings.CutSuffix(p.Name, reusedNameSuffix)
	return isReused && productKey(name) == strings.TrimPrefix(key, "rx")
}

// isPolarisOrLater reports whether p is from the time of the RX line, which reuses the numbers of the HD line.
func isPolarisOrLater(p Product) bool { return p.Processor.ISA().Major >= 8 }

// withRXCards adds to the old products that a name without a product line matches, such as "7900", the
// RX cards with that number. If there are no old products, the name stays unknown.
func withRXCards(key string, old []Product) []Product {
	if len(old) == 0 {
		return nil
	}
	isRX := func(p Product) bool { // "7800M" is no desktop card
		return strings.HasPrefix(p.Name, "Radeon RX") && (isNumber(key) || p.isInLaptops())
	}
	return mergePerProcessor(append(old, sliceutil.Filter(productsNumbered(modelNumber(key)), isRX)...))
}

// matchNumber returns what a number with no brand means. named are the products that it is the whole model of.
func matchNumber(number string, named []Product) match {
	const minDigits = 3
	if len(number) < minDigits {
		return match{}
	}
	numbered := cpusNumbered(number)
	rivals := sliceutil.Filter(numbered, func(c cpu) bool { return c.model == number })
	if len(rivals) == 0 && slices.ContainsFunc(named, isPolarisOrLater) {
		return match{products: named}
	}
	if len(rivals) == 0 {
		rivals = numbered
	}
	found := match{products: append(sliceutil.Filter(productsNumbered(number), isPolarisOrLater), named...)}
	if len(found.products) == 0 {
		return match{}
	}
	var iGPUs []Product
	for _, c := range rivals {
		switch iGPU := c.product(); {
		case c.iGPU.Name != "":
			iGPU.Name = c.name
			iGPUs = append(iGPUs, iGPU)
		case c.model == number:
			found.cpuWithoutIGPU = c.name
		}
	}
	found.products = mergePerProcessor(append(found.products, onePerProcessor(iGPUs)...))
	if len(found.products) == 1 && found.cpuWithoutIGPU == "" { // only the whole model counts
		return match{products: named}
	}
	return found
}

// productsNumbered returns the products whose model has this number, whatever their line and their letters.
func productsNumbered(number string) []Product {
	var products []Product
	for _, row := range productRows() {
		if number != "" && strings.Contains(row.Name, number) && modelNumber(row.Name) == number {
			products = append(products, row.Product)
		}
	}
	return products
}

// keyedProduct is a product with the productKey of one of its names.
type keyedProduct struct {
	key     string
	product *Product
}

// keyedProducts returns an element for each name of each product, if include accepts the name.
func keyedProducts(include func(name string) bool) []keyedProduct {
	var keyed []keyedProduct
	rows := productRows()
	for i := range rows {
		product := &rows[i].Product
		if include(product.Name) {
			keyed = append(keyed, keyedProduct{key: productKey(product.Name), product: product})
		}
		for name := range strings.SplitSeq(rows[i].otherNames, nameSeparator) {
			if name != "" && include(name) {
				keyed = append(keyed, keyedProduct{key: productKey(name), product: product})
			}
		}
	}
	return keyed
}

// matchCodeName returns the chips that have a code name, such as "Navi 22" or "RADV NAVI22".
func matchCodeName(name string) []Product {
	key := strings.TrimPrefix(strings.TrimPrefix(normalize(name), "amd"), "radv")
	if key == "" {
		return nil
	}
	var matches []Product
	for _, chip := range chipRows() {
		for _, codeName := range chip.codeNames {
			// Comparing the first letters saves normalizing most names.
			if strings.EqualFold(codeName[:1], key[:1]) && normalize(codeName) == key {
				matches = append(matches, chip.product(codeName))
			}
		}
	}
	return matches
}

// onePerProcessor sorts products by processor in place, and keeps the first of each.
func onePerProcessor(products []Product) []Product {
	slices.SortStableFunc(products, func(a, b Product) int { return a.Processor.Compare(b.Processor) })
	return slices.CompactFunc(products, func(a, b Product) bool { return a.Processor == b.Processor })
}

// mergePerProcessor sorts products by processor, and merges those that share one.
func mergePerProcessor(products []Product) []Product {
	products = withLinuxProcessors(products)
	var merged []Product
	for _, first := range onePerProcessor(slices.Clone(products)) {
		var same []Product
		for _, p := range products {
			if p.Processor == first.Processor {
				same = sliceutil.AppendUnique(same, p)
			}
		}
		// A merged name would hide that the processor is not certain.
		if i := slices.IndexFunc(same, Product.dependsOnSystem); i >= 0 {
			same = same[i : i+1]
		}
		merged = append(merged, mergeProducts(same))
	}
	return merged
}

// withLinuxProcessors adds to a choice of several products each one that Linux takes for another processor,
// with that processor. One product alone is left to [resolveProduct].
func withLinuxProcessors(products []Product) []Product {
	if !slices.ContainsFunc(products, func(p Product) bool { return p != products[0] }) {
		return products
	}
	for _, p := range products {
		if p.dependsOnSystem() {
			products = append(products, p.onLinux())
		}
	}
	return products
}
