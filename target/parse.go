package target

import (
	"slices"
	"strings"
)

const (
	maxNameLength = 256
	// maxNameWords is the most that a name with no extra words has: "AMD Ryzen AI 9 HX PRO 370".
	maxNameWords = 8
)

// parsedName accounts for every word of a name that shops or drivers have added to, such as "Sapphire Pulse
// Radeon RX 6700 XT 12GB", "AMD Radeon Graphics (RADV NAVI22)" or "Navi 22 [Radeon RX 6700/6700 XT]".
type parsedName struct {
	// names are the known names in it. They must agree on the processor.
	names []match
	// unknownWords are neither part of a name nor known to be harmless.
	unknownWords []string
	// contextWords are unknown words that cannot be part of the model, because they stand before its brand or
	// apart from it: "Framework 16 RX 7700S", "MI300X (CPX)". They count only if they could select another product.
	contextWords []string
	// gibibytes are the sizes of memory that it states.
	gibibytes []int
	// laptopWord and iGPUWord are the words, if any, that say where the GPU is.
	laptopWord, iGPUWord string
	// targetID is set if one of the names is a target ID.
	targetID ID
	// statesChip is set if a tool has put the chip in it. A product that the table lacks cannot change that.
	statesChip bool
	// hasUnrelatedWords is set if some unknown words are not in a product's name or in brackets.
	hasUnrelatedWords bool
	// hasUnknownCPU is set if it starts with a CPU that the table lacks.
	hasUnknownCPU bool
	// hasBrand is set if it has the word Radeon outside a name.
	hasBrand bool
	// hasDriverForm is set if it is written as drivers write an iGPU's: "AMD Radeon ... Graphics".
	hasDriverForm bool
	// mayBeList is set if a name follows another outside brackets, with no word that joins them.
	mayBeList bool
}

// parseName sorts the words of a lower-case name into known names, words that describe them, and unknown words.
func parseName(name string) *parsedName {
	pn := &parsedName{}
	if len(name) > maxNameLength {
		return pn
	}
	key := normalize(name)
	pn.hasDriverForm = strings.Contains(key, "amdradeon") && strings.Contains(key, "graphics")
	if whole := matchName(name); whole.isKnown() {
		pn.names = []match{whole}
		return pn
	}
	name = withoutDetails(pn.cutPCIIDs(stripTrademarks(name)))
	// A CPU's name goes on with its iGPU's.
	name = strings.NewReplacer(" w/", ",", " with ", ",").Replace(name) + ","

	depth := 0
	followsName := len(pn.names) > 0 && name[0] == '(' // a PCI ID came first
	for name != "" {
		end := strings.IndexAny(name, "()[],")
		part, delimiter := strings.TrimSpace(name[:end]), name[end]
		name = name[end+1:]

		before := len(pn.names)
		pn.readPart(part, depth > 0, delimiter)
		added := len(pn.names) - before
		startsName := added > 0 || strings.Contains(part, "radeon")
		hasSeveralNames := added > 1 && !strings.Contains(part, "/")
		isNextName := startsName && followsName
		if depth == 0 && (hasSeveralNames || isNextName) {
			pn.mayBeList = true
		}
		followsName = (followsName || added > 0) && (delimiter != ',' || depth > 0)
		switch delimiter {
		case '(', '[':
			depth++
		case ')', ']':
			depth = max(depth-1, 0)
		}
	}
	return pn
}

// isComplete reports whether every word is accounted for.
func (pn *parsedName) isComplete() bool {
	return len(pn.unknownWords) == 0 || pn.statesChip && !pn.hasUnrelatedWords
}

// readPart reads the text between two brackets or commas. delimiter is the one after it.
func (pn *parsedName) readPart(part string, inBrackets bool, delimiter byte) {
	words := splitWords(part)
	isLspciChip := delimiter == '[' && pn.readLeadingChip(words)
	if len(words) == 0 || isLspciChip {
		return
	}
	if inBrackets && pn.readChip(part) {
		return
	}
	if (inBrackets || len(pn.names) > 0) && pn.readFamily(part) {
		return
	}
	namesBefore, unknownBefore := len(pn.names), len(pn.unknownWords)
	switch {
	case isRemark(part, words):
		for _, word := range words {
			pn.readLocation(word)
		}
	case isThreadripper(words):
		pn.names = append(pn.names, match{cpuWithoutIGPU: "Ryzen Threadripper"})
	case delimiter == ',' && len(pn.names) == 0 && isUnknownCPU(words):
		pn.hasUnknownCPU = true
	case !strings.Contains(part, "/"):
		pn.names = append(pn.names, pn.readWords(words)...)
	default:
		pn.readAlternatives(strings.Split(part, "/"))
	}
	// Unknown words may also be the chip before lspci's brackets, or a second GPU after a CPU.
	followsCPU := slices.ContainsFunc(pn.names, func(m match) bool { return m.isCPU })
	mayBeGPU := delimiter == '[' && namesBefore == 0 || followsCPU
	if len(pn.names) == namesBefore && !mayBeGPU {
		pn.takeAsContext(unknownBefore)
	}
	isProduct := delimiter != ',' && (brandWords.has(words[0]) || makers.has(words[0]))
	if len(pn.unknownWords) > unknownBefore && !inBrackets && !isProduct {
		pn.hasUnrelatedWords = true
	}
}

// takeAsContext moves the unknown words from an index on to contextWords, unless one may be part of a GPU's name.
func (pn *parsedName) takeAsContext(from int) {
	if words := pn.unknownWords[from:]; !slices.ContainsFunc(words, mayNameGPU) {
		pn.contextWords = append(pn.contextWords, words...)
		pn.unknownWords = pn.unknownWords[:from]
	}
}

// readLeadingChip reads "Navi 23 WKS-XM" and "Aldebaran/MI200". It returns false if words start with no code name.
func (pn *parsedName) readLeadingChip(words []string) bool {
	for n := min(len(words), maxNameWords); n > 0; n-- {
		if chips := matchCodeName(strings.Join(words[:n], " ")); len(chips) > 0 {
			pn.names = append(pn.names, match{products: chips})
			pn.statesChip = true
			// The other words are variants of the chip. A product among them must still agree with it.
			pn.names = append(pn.names, pn.readWords(words[n:])...)
			return true
		}
	}
	return false
}

// readChip reads a part that is only a code name or a target ID: "RADV NAVI22", "gfx90a:xnack-".
func (pn *parsedName) readChip(part string) bool {
	part = strings.TrimPrefix(part, "radv ")
	chips := matchCodeName(part)
	if id, ok := parseGfxName(part); ok {
		pn.targetID = id
		chips = []Product{{Processor: id.Processor}}
	}
	// "Vega 20" may be short for a product that has another chip.
	if len(chips) == 0 || strings.HasPrefix(part, "vega ") {
		return false
	}
	pn.names = append(pn.names, match{products: chips})
	pn.statesChip = true
	return true
}

// readFamily reads a part that is only a family's name: "RDNA 3".
func (pn *parsedName) readFamily(part string) bool {
	var family match
	for _, member := range FindFamily(part) {
		family.products = append(family.products, Product{Processor: member})
	}
	if family.isKnown() {
		pn.names = append(pn.names, family)
	}
	return family.isKnown()
}

// parseGfxName parses a GPU's target ID, which may have Mesa's revision: "gfx1103_r1".
func parseGfxName(text string) (ID, bool) {
	text = strings.TrimSuffix(strings.TrimSuffix(text, "_r1"), "_r2")
	processor, _, _ := strings.Cut(text, ":")
	if !isGfxName(processor) {
		return ID{}, false
	}
	id, err := findTargetID(text, processor)
	return id, err == nil
}

// isRemark reports whether a part is a driver's remark: "LLVM 21.1.6", "6.1.0-13-amd64", "16000 MiB free".
func isRemark(part string, words []string) bool {
	if strings.Contains(part, "radeon") || strings.Contains(part, "rx ") {
		return false
	}
	isVersion := isNumber(words[0]) && strings.HasPrefix(part, words[0]+".") && strings.Count(part, ".") > 1
	return isVersion || remarkWords.has(words[0]) || words[len(words)-1] == "free"
}

// isThreadripper reports whether words are the name of a Threadripper, and of nothing else.
func isThreadripper(words []string) bool {
	return slices.Contains(words, "threadripper") && isOneCPU(words)
}

// isUnknownCPU reports whether words are the name of one CPU that the table lacks.
func isUnknownCPU(words []string) bool {
	isKnownCPU := func(m match) bool { return isCPUName(m.name) }
	return isCPUName(strings.Join(words, " ")) && isOneCPU(words) &&
		!slices.ContainsFunc(new(parsedName).readWords(words), isKnownCPU)
}

// isOneCPU reports whether words have no Radeon, and no model but in the last word.
func isOneCPU(words []string) bool {
	return !slices.ContainsFunc(words[:len(words)-1], func(word string) bool {
		return word == "radeon" || word == "rx" || len(modelNumber(word)) > 1
	})
}
