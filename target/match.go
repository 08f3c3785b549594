package target

import (
	"slices"
	"strings"
	"unicode"
)

// words splits a name into lower-case words, without trade marks.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(unmarked(name)), partsWords)
}

// letters is the words with nothing between them. It takes one pass, as a search applies it to every product.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if partsWords(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, unmarked(name))
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func unmarked(name string) string {
	if !strings.Contains(name, "(") {
		return name
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "(tm)", " "), "(r)", " ")
}

// productKey is what is left of a name without the words that tell no product from another.
func productKey(name string) string {
	key := letters(name)
	for _, brand := range []string{"amd", "ati", "radeon", "instinct", "embedded"} {
		key = strings.TrimPrefix(key, brand)
	}
	for _, filler := range []string{"series", "graphics", "graphic"} {
		key = strings.TrimSuffix(key, filler)
	}
	return key
}

// shortKey also drops the product line, as people do: "6700xt".
func shortKey(key string) string {
	for _, line := range []string{"rx", "aipro", "pro", "firepro", "hd"} {
		if short, ok := strings.CutPrefix(key, line); ok {
			return short
		}
	}
	return key
}

type keyed struct {
	key     string
	product *Product
}

// productKeys returns the keys of the products' names that pass a test.
func productKeys(pass func(name string) bool) (keys []keyed) {
	rows := productRows()
	for i := range rows {
		if pass(rows[i].Name) {
			keys = append(keys, keyed{productKey(rows[i].Name), &rows[i].Product})
		}
		for name := range strings.SplitSeq(rows[i].otherNames, "; ") {
			if name != "" && pass(name) {
				keys = append(keys, keyed{productKey(name), &rows[i].Product})
			}
		}
	}
	return keys
}

// digitsOf returns the number that all of a name's digits make. It rules out most products at little cost.
func digitsOf(name string) (number uint64) {
	for i := range len(name) {
		if digit := name[i] - '0'; digit < 10 {
			number = 10*number + uint64(digit)
		}
	}
	return number
}

// fitting returns one product for each processor that a lower-case name may mean.
func fitting(name string) []Product {
	const longestName = 256
	if len(name) > longestName {
		return nil
	}
	if fits := exactly(name); len(fits) > 0 {
		return fits
	}
	// Drivers add to a name, as in "AMD Radeon Graphics (RADV NAVI22)" and "Navi 22 [Radeon RX 6700]".
	// All the parts that are known must agree.
	name = strings.NewReplacer("(tm)", " ", "(r)", " ", " w/ ", ",", " with ", ",").Replace(name)
	var agreed, all []Product
	unnamed := false
	for i, part := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("()[],", r) }) {
		var fits []Product
		if i == 0 && strings.Contains(name, "[") {
			fits = leadingCodeName(part)
		}
		if len(fits) == 0 {
			fits = anyOf(strings.Split(part, "/"))
		}
		unnamed = unnamed || productKey(part) == "" && strings.Contains(part, "radeon")
		switch {
		case len(fits) == 0:
			continue
		case len(all) == 0:
			agreed = fits
		default:
			agreed = common(agreed, fits)
		}
		all = append(all, fits...)
	}
	switch {
	case len(agreed) > 0:
		return agreed
	case len(all) == 0 && unnamed:
		return unnamedAPUs()
	}
	return onePerProcessor(all)
}

// common keeps the processors that both lists have, under the name that says more.
func common(first, second []Product) []Product {
	var both []Product
	for _, p := range first {
		if i := slices.IndexFunc(second, func(q Product) bool { return q.Processor == p.Processor }); i >= 0 {
			if p.Name == "" || p.ComputeUnits == 0 && second[i].ComputeUnits > 0 {
				p = second[i]
			}
			both = append(both, p)
		}
	}
	return both
}

// unnamedAPUs returns the chips that call themselves "AMD Radeon Graphics".
func unnamedAPUs() []Product {
	var apus []Product
	for _, c := range chipRows() {
		if c.integrated && c.processor.ISA().Major >= 9 {
			apus = append(apus, c.product())
		}
	}
	return apus
}

// exactly returns what a whole name means, as a product or as a code name.
func exactly(name string) []Product {
	var fits []Product
	key, digits := productKey(name), digitsOf(name)
	candidates := productKeys(func(known string) bool { return digitsOf(known) == digits })
	for _, matches := range []func(known string) bool{
		func(known string) bool { return known == key },
		// A product line may be left out, and RX added, but none exchanged: an HD 6800 is no RX 6800.
		func(known string) bool { return shortKey(known) == key || "rx"+known == key },
	} {
		for _, k := range candidates {
			if matches(k.key) {
				fits = append(fits, *k.product)
			}
		}
		// "Vega 10" is a chip and also an APU's graphics.
		if fits = append(fits, byCodeName(name)...); len(fits) > 0 {
			break
		}
	}
	return onePerProcessor(fits)
}

func byCodeName(name string) []Product {
	var fits []Product
	key := strings.TrimPrefix(strings.TrimPrefix(letters(name), "amd"), "radv")
	if key == "" {
		return nil
	}
	for _, c := range chipRows() {
		for _, codeName := range c.codeNames {
			if strings.EqualFold(codeName[:1], key[:1]) && letters(codeName) == key {
				fits = append(fits, Product{Name: codeName, Processor: c.processor, Integrated: c.integrated})
			}
		}
	}
	return fits
}

// leadingCodeName finds the chip in "Navi 23 WKS-XM" and "Aldebaran/MI200".
func leadingCodeName(part string) []Product {
	for w := words(part); len(w) > 0; w = w[:len(w)-1] {
		if fits := byCodeName(strings.Join(w, " ")); len(fits) > 0 {
			return fits
		}
	}
	return nil
}

// anyOf returns what a list such as "MI60 / MI50" may mean.
func anyOf(names []string) []Product {
	var fits []Product
	for _, name := range names {
		fits = append(fits, decorated(words(name))...)
	}
	var merged []Product
	for _, p := range onePerProcessor(slices.Clone(fits)) {
		merged = append(merged, oneOf(slices.DeleteFunc(slices.Clone(fits), func(q Product) bool { return q.Processor != p.Processor })))
	}
	return merged
}

// decorated finds the product in "Sapphire Pulse Radeon RX 6700 XT 12GB OC". It drops only words that
// are known to be harmless from the end: "RX 6800 MT" may be an RX 6800M, whose processor is another.
func decorated(w []string) []Product {
	if len(w) > 0 && w[0] == "radv" {
		w = w[1:]
	}
	// Mesa has added a revision: "GFX1103_R1".
	if (len(w) == 1 || len(w) == 2 && (w[1] == "r1" || w[1] == "r2")) && wellFormed(w[0]) {
		return []Product{{Processor: Processor(w[0])}}
	}
	if start := slices.IndexFunc(w, func(word string) bool {
		return word == "radeon" || word == "instinct" || word == "firepro" || strings.HasPrefix(word, "rx")
	}); start > 0 {
		w = w[start:]
	}
	for len(w) > 0 {
		if fits := exactly(strings.Join(w, " ")); len(fits) > 0 {
			return fits
		}
		switch last := w[len(w)-1]; {
		case last == "gb" && len(w) > 2:
			w = w[:len(w)-2]
		case harmless(last):
			w = w[:len(w)-1]
		default:
			return nil
		}
	}
	return nil
}

func harmless(word string) bool {
	switch word {
	case "gpu", "igpu", "apu", "graphics", "card", "oam", "pcie", "mxgpu", "vf", "accelerator",
		"ws", "oc", "gaming", "edition", "mobile", "laptop", "gddr5", "gddr6", "hbm2":
		return true
	}
	unit := strings.TrimLeft(word, "0123456789")
	return unit != word && (unit == "gb" || unit == "g")
}
