package target

import (
	"slices"
	"strings"
)

// readWords returns the names among words, each as long as possible, and notes what the other words say.
func (pn *parsedName) readWords(words []string) []match {
	var names []match
	unknownBefore := len(pn.unknownWords)
	afterMaker := false // and before any name
	for i := 0; i < len(words); {
		word := words[i]
		if afterMaker && mayBeCardLine(word) && !isLocation(word) {
			if !isNeutral(word) && !codeNameLines.has(word) {
				pn.contextWords = append(pn.contextWords, word)
			}
			i++
			continue
		}
		if startsStrixLaptop(words[i:]) {
			pn.contextWords = append(pn.contextWords, words[i+1])
			afterMaker = afterMaker || len(names) == 0
			i += 2
			continue
		}
		found, length := leadingName(words[i:])
		// A CPU is no Radeon, so "Radeon 7900X" is a mistyped card.
		isMistyped := found.isCPU && i > 0 && words[i-1] == "radeon"
		// The "R5" of "Alienware m17 R5" is no Radeon R5.
		isRevision := len(found.name) == len("r5") && len(pn.unknownWords) > unknownBefore
		if length > 0 && !isMistyped && !isRevision {
			if len(names) == 0 && (afterMaker || startsWithBrand(found.name)) {
				pn.takeAsContext(unknownBefore)
			}
			names = append(names, found)
			afterMaker = false
			i += length
			continue
		}
		if size, length := cutSize(words[i:]); length > 0 {
			pn.gibibytes = append(pn.gibibytes, size)
			i += length
			continue
		}
		if !pn.readLocation(word) && !isNeutral(word) {
			pn.unknownWords = append(pn.unknownWords, word)
		}
		pn.hasBrand = pn.hasBrand || word == "radeon"
		if len(names) > 0 && (word == "radeon" || makers.has(word)) {
			pn.mayBeList = true
		}
		afterMaker = afterMaker || makers.has(word) && len(names) == 0
		i++
	}
	if len(pn.unknownWords) > unknownBefore {
		// A short name beside an unknown word is there by chance, as is "Radeon R5" in "Radeon R5 M999".
		const minDigits = 3
		names = slices.DeleteFunc(names, func(m match) bool {
			isShort := len(modelNumber(m.name)) < minDigits || isNumber(m.name)
			return isShort && !isGfxName(m.name) && len(matchCodeName(m.name)) == 0
		})
	}
	return names
}

// startsStrixLaptop reports whether words start with one of ASUS's laptops, "Strix G15", and not with the code name.
func startsStrixLaptop(words []string) bool {
	if len(words) < 2 || words[0] != "strix" {
		return false
	}
	model, isG := strings.CutPrefix(words[1], "g")
	return words[1] == "scar" || isG && strings.TrimLeft(model, digits) != model
}

// readLocation notes a word that says where the GPU is, and reports whether it is one.
func (pn *parsedName) readLocation(word string) bool {
	switch {
	case laptopWords.has(word):
		pn.laptopWord = word
	case iGPUWords.has(word):
		pn.iGPUWord = word
	default:
		return false
	}
	return true
}

// leadingName returns the longest name that words start with, and its number of words, or 0.
func leadingName(words []string) (match, int) {
	if isGfxName(words[0]) {
		length := 1
		if len(words) > 1 && (words[1] == "r1" || words[1] == "r2") { // Mesa's revision
			length++
		}
		return match{name: words[0], products: []Product{{Processor: Processor(words[0])}}}, length
	}
	for n := min(len(words), maxNameWords); n > 0; n-- {
		if found := matchName(strings.Join(words[:n], " ")); found.isKnown() {
			return found, n
		}
	}
	return match{}, 0
}
