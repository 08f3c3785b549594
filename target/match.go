package target

import (
	"slices"
	"strings"
)

// matchProducts returns one product for each processor that a lower-case name may mean.
func matchProducts(name string) []Product {
	const maxNameLength = 256
	if len(name) > maxNameLength {
		return nil
	}
	if matches := matchWholeName(name); len(matches) > 0 {
		return matches
	}
	return matchParts(name)
}

// matchWholeName returns what a name with no extra words means, as a product or as a code name.
func matchWholeName(name string) []Product {
	key, digits := productKey(name), digitsOf(name)
	candidates := keyedProducts(func(known string) bool { return digitsOf(known) == digits })
	var exact, abbreviated []Product
	for _, c := range candidates {
		switch {
		case c.key == key:
			exact = append(exact, *c.product)
		// A product line may be left out, and RX added, but none exchanged: an HD 6800 is no RX 6800.
		case trimProductLine(c.key) == key, "rx"+c.key == key:
			abbreviated = append(abbreviated, *c.product)
		}
	}
	// A name can be both: "Vega 10" is a chip's code name and also an iGPU.
	exact = append(exact, matchCodeName(name)...)
	if len(exact) > 0 {
		return onePerProcessor(exact)
	}
	return onePerProcessor(abbreviated)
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
