package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

const maxSuggestions = 4

// unknownError explains why the name that was parsed means no GPU.
func (pn *parsedName) unknownError(name string, found match) *UnknownError {
	err := &UnknownError{Name: name, cpuWithoutIGPU: found.cpuWithoutIGPU}
	lower, _, _ := strings.Cut(triple.TrimHSA(strings.ToLower(name)), ":")
	if found.cpuWithoutIGPU != "" || slices.ContainsFunc(pn.unknownWords, otherVendors.has) {
		return err
	}
	isCPU := isCPUName(lower)
	if !isCPU {
		err.Suggestions = suggest(lower)
	}
	// CPUs whose numbers differ by one digit often have different iGPUs, so only the same number counts.
	if isCPU || isNumber(lower) && !isGfxName("gfx"+lower) {
		var models []string
		for _, c := range cpusNumbered(modelNumber(lower)) {
			models = sliceutil.AppendUnique(models, c.name)
		}
		err.Suggestions = append(models, err.Suggestions...)
	}
	if len(err.Suggestions) == 0 && !isCPU {
		err.Suggestions = pn.productNames()
	}
	if len(err.Suggestions) == 0 && pn.laptopWord != "" {
		for _, p := range productsNumbered(modelNumber(lower)) {
			if p.isInLaptops() && isPolarisOrLater(p) {
				err.Suggestions = append(err.Suggestions, p.Name)
			}
		}
	}
	if len(pn.names) > 0 {
		err.unknownWords = pn.unknownWords
	}
	err.Suggestions = err.Suggestions[:min(len(err.Suggestions), maxSuggestions)]
	return err
}

// productNames returns the names of all that the known names may mean.
func (pn *parsedName) productNames() []string {
	var names []string
	for _, known := range pn.names {
		for _, product := range known.products {
			names = sliceutil.AppendUnique(names, cmp.Or(product.Name, string(product.Processor)))
		}
	}
	return names
}

// suggest returns the few known names that are most like a lower-case name, if any is similar.
func suggest(name string) []string {
	const minKeyLength, maxKeyLength = 3, 40
	key := productKey(name)
	if len(key) < minKeyLength || len(key) > maxKeyLength {
		return nil
	}
	s := newSuggester(key)
	// The tables are searched backward, as the newest GPUs are the likeliest to be meant.
	for _, info := range slices.Backward(processorTable) {
		for _, known := range append([]string{string(info.name)}, info.aliases...) {
			if strings.TrimPrefix(known, "gfx") == key { // "1030" can only mean gfx1030
				return []string{known}
			}
			s.consider(normalize(known), known)
		}
	}
	for _, k := range slices.Backward(keyedProducts(func(string) bool { return true })) {
		s.consider(k.key, k.product.Name)
		s.consider(trimProductLine(k.key), k.product.Name)
	}
	for _, chip := range slices.Backward(chipRows()) {
		s.consider(normalize(chip.codeNames[0]), chip.codeNames[0])
	}
	return s.best
}

// The cost of turning a key into a known one. An unfinished name is likelier than a typo.
const (
	completionCost = 1
	editCost       = 2
)

// suggester collects the names whose keys are the cheapest to reach from one key.
type suggester struct {
	key      string
	best     []string
	bestCost int
}

func newSuggester(key string) suggester {
	const minLengthForTwoEdits = 6
	maxEdits := 1
	if len(key) >= minLengthForTwoEdits {
		maxEdits = 2
	}
	return suggester{key: key, bestCost: maxEdits * editCost}
}

func (s *suggester) consider(knownKey, name string) {
	cost := completionCost
	if !strings.HasPrefix(knownKey, s.key) {
		cost = editCost * strutil.EditDistance(s.key, knownKey)
	}
	if cost < s.bestCost {
		s.best, s.bestCost = nil, cost
	}
	if cost == s.bestCost && !slices.Contains(s.best, name) {
		s.best = append(s.best, name)
	}
}
