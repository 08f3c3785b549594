package target

import (
	_ "embed" // for the table
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

//go:embed cpus.tsv
var cpuTable string

// The columns of cpus.tsv.
const (
	cpuProcessor = iota
	cpuIGPU
	cpuComputeUnits
	_ // the source
	cpuNames
)

// cpu is one of the CPUs of cpus.tsv.
type cpu struct {
	// name is like "Ryzen 9 7950X".
	name string
	// model is the normalized end of the name: "7950x", "z1extreme".
	model string
	// iGPU is zero if the CPU has none. Its ComputeUnits are 0 unless they differ from the product's.
	iGPU Product
}

var cpus = sync.OnceValue(func() []cpu {
	all := make([]cpu, 0, strings.Count(cpuTable, nameSeparator)+strings.Count(cpuTable, "\n"))
	for cells := range tableRows(cpuTable) {
		var iGPU Product
		if cells[cpuProcessor] != "-" {
			iGPU = Product{Name: cells[cpuIGPU], Processor: Processor(cells[cpuProcessor]), Integrated: true}
			iGPU.ComputeUnits, _ = strconv.Atoi(cells[cpuComputeUnits]) // a test checks the table
		}
		for name := range strings.SplitSeq(cells[cpuNames], nameSeparator) {
			modelStart := strings.LastIndex(name[:strings.LastIndexAny(name, digits)], " ")
			all = append(all, cpu{name: name, model: normalize(name[modelStart:]), iGPU: iGPU})
		}
	}
	return all
})

// isCPUName reports whether a lower-case name has the brand of one of AMD's CPUs.
func isCPUName(name string) bool {
	return strutil.ContainsOneOf(name, "ryzen", "athlon", "threadripper", "epyc")
}

// matchCPU returns what a lower-case name with no extra words means as a CPU.
func matchCPU(name string) match {
	key := strings.TrimPrefix(normalize(name), "amd")
	found := match{isCPU: true}
	for _, c := range cpus() {
		// Only its spacing tells the 7445 from the AI 7 445.
		isShortNumber := len(c.model) < seriesDigits && isNumber(c.model)
		if !c.hasKey(key) || isShortNumber && modelNumber(name) != c.model {
			continue
		}
		if c.iGPU.Name == "" {
			found.cpuWithoutIGPU = c.name
		} else {
			found.products = append(found.products, c.product())
			found.isDesktopCPU = c.isDesktop()
		}
	}
	found.products = onePerProcessor(found.products)
	return found
}

// hasKey reports whether a normalized name is c's model with only such other words as fit c, in any order.
func (c cpu) hasKey(key string) bool {
	at := strings.LastIndex(key, c.model)
	if at < 0 {
		return false
	}
	before, after := key[:at], key[at+len(c.model):]
	words := splitWords(c.name)
	isModel := func(word string) bool { return len(word) > 1 && strings.HasPrefix(c.model, word) }
	words = words[:slices.IndexFunc(words, isModel)]

	// A number alone can also be a Radeon's, or the start of several models.
	if isNumber(c.model) {
		if slices.Contains(words, "pro") && !strings.Contains(key, "pro") {
			return false
		}
		if !c.isMarkedAsCPU(before + after) {
			return false
		}
	}
	// Every CPU's PRO model has its iGPU, and so has the H model that is sold in China.
	words = append(words, "pro", "plus")
	if tier := slices.IndexFunc(words, isNumber); tier >= 0 {
		words = append(words, "r"+words[tier], "h")
	}
	return consistsOf(before, words) && consistsOf(after, sliceutil.Filter(words, mayFollowModel))
}

func mayFollowModel(word string) bool { return word == "pro" || word == "plus" || word == "hx" }

// isMarkedAsCPU reports whether the normalized words around c's model number rule out a Radeon.
func (c cpu) isMarkedAsCPU(words string) bool {
	// An R7 7700 is a CPU, but an R7 260 is a Radeon.
	if len(c.model) == seriesDigits && strings.HasPrefix(words, "r") {
		return true
	}
	return isCPUName(words) || strings.HasPrefix(words, "ai") || strutil.ContainsOneOf(words, "max", "hx")
}

// consistsOf reports whether text is some of the words, each at most once, with nothing between them.
func consistsOf(text string, words []string) bool {
	for i, word := range words {
		rest, ok := strings.CutPrefix(text, word)
		if ok && consistsOf(rest, slices.Delete(slices.Clone(words), i, i+1)) {
			return true
		}
	}
	return text == ""
}

// isDesktop reports whether no laptop has c. A laptop's model has three digits, or a letter such as U or H.
func (c cpu) isDesktop() bool {
	return len(modelNumber(c.model)) == seriesDigits && !strings.ContainsAny(c.model, "uhcz")
}

// product returns c's iGPU.
func (c cpu) product() Product {
	iGPU := c.iGPU
	if iGPU.ComputeUnits == 0 {
		iGPU.ComputeUnits = iGPU.row().ComputeUnits
	}
	return iGPU
}

// cpusNumbered returns the CPUs whose model has this number, with or without letters.
func cpusNumbered(number string) []cpu {
	return sliceutil.Filter(cpus(), func(c cpu) bool { return modelNumber(c.model) == number })
}
