package target

import (
	"slices"
	"strings"
)

// readAlternatives reads a list such as "MI60 / MI50" or "RX 6700/6700 XT" as one name.
func (pn *parsedName) readAlternatives(list []string) {
	var either match
	var previous []string
	unknownBefore := len(pn.unknownWords)
	hasNewModel := false
	for _, text := range list {
		words := completeAlternative(splitWords(text), previous)
		names := pn.readWords(words)
		pn.mayBeList = pn.mayBeList || len(names) > 1
		for _, found := range names {
			either.products = append(either.products, found.products...)
			if found.cpuWithoutIGPU != "" {
				either.cpuWithoutIGPU = found.cpuWithoutIGPU
			}
		}
		hasNewModel = hasNewModel || mayBeAfterPolaris(words)
		previous = words
	}
	either.products = mergePerProcessor(either.products)
	if !either.isKnown() {
		return
	}
	pn.names = append(pn.names, either)
	// The list of PCI IDs gives the chips up to Polaris many more names than the table has.
	if len(either.products) == 1 && either.products[0].Processor.ISA().Major <= 8 && !hasNewModel {
		pn.unknownWords = pn.unknownWords[:unknownBefore]
	}
}

// mayBeAfterPolaris reports whether words may name a GPU that is newer than the RX 500 series, or not AMD's.
func mayBeAfterPolaris(words []string) bool {
	name := strings.Join(words, " ")
	isNewRX := strings.Contains(name, "rx") && len(modelNumber(name)) >= seriesDigits
	return isNewRX || slices.ContainsFunc(words, otherVendors.has)
}

// completeAlternative gives an alternative the words that it shares with the one before it: the second of
// "HD 6630M/6650M" is no RX 6650M, and that of "RX 7900 XT/XTX" is an RX 7900 XTX.
func completeAlternative(words, previous []string) []string {
	number := modelNumber(strings.Join(previous, " "))
	if len(words) == 0 || number == "" {
		return words
	}
	model := slices.IndexFunc(previous, func(word string) bool { return modelNumber(word) == number })
	shared := slices.Clone(previous[:model])
	line, _, _ := strings.Cut(previous[model], number) // as in "rx550" and "m260"
	switch nextLine, _, _ := strings.Cut(words[0], modelNumber(words[0])); {
	case !hasDigit(words[0]) && len(words) == 1:
		return append(shared, line+number, words[0])
	case !hasDigit(words[0]):
		return words
	case nextLine == "":
		return slices.Concat(shared, []string{line + words[0]}, words[1:])
	case nextLine == line:
		return append(shared, words...)
	}
	return words
}
