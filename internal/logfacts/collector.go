package logfacts

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

// The limits that keep memory constant, and the cost of a line low, whatever the log holds.
const (
	maxLineLength = 8 << 10
	// maxValueLength bounds a path, or a variable.
	maxValueLength = 500
	// maxItems bounds every list of facts.
	maxItems = 64
	// maxTries is how many lines a rule's pattern is run on. A log says in a thousand what it says in a million.
	maxTries = 2000
)

// Collector gathers the facts of a text. The zero value is ready for use.
type Collector struct {
	facts Facts
	// tries counts, for each rule, the lines that had its keyword.
	tries []int
	gpus  gpuLines

	// seen has the targets that the runtime reported, and numbered those of them that came with HIP's index.
	seen     []target.ID
	numbered map[int]target.Processor
	// overrideCameFirst is set if the override was set before the runtime reported any target.
	overrideCameFirst bool
	// compilesAtRunTime is set once hipRTC has spoken. A compiler's target is then a GPU's.
	compilesAtRunTime bool
	// failedDevice is HIP's index of the GPU that failed, if hasFailed is set.
	failedDevice int
	hasFailed    bool

	// program is one more than the index in programs of the outermost one so far.
	program int
	// unlisted has rocBLAS's files that came without the heading of its list.
	unlisted Holding
	// bundles counts HIP's lists of a bundle's entries.
	bundles int
	// environmentHasTorch is set if torch's files are in facts.Environment.
	environmentHasTorch bool
	// engineLibrary is the path from which the engine's GPU code was loaded.
	engineLibrary string
}

// Keywords returns literals, one of which is in every line of a program's log that holds a fact.
// The output of tools such as rocminfo has lines without any.
func Keywords() []string {
	const minRareKeyword = 8
	keywords := pasted.Keywords()
	// A reader that gives up on a keyword which keeps coming thus still sees another processor.
	for _, processor := range target.Processors() {
		keywords = append(keywords, string(processor))
	}
	for i := range rules {
		// The first list has "gfx", which stands in for the common words of a rule that needs a target.
		isOwn := func(keyword string) bool { return !rules[i].needsTarget || len(keyword) >= minRareKeyword }
		keywords = sliceutil.AppendUnique(keywords, sliceutil.Filter(rules[i].keywords, isOwn)...)
	}
	return keywords
}

var patterns = sync.OnceValue(func() *[len(rules)]lazy.Regexp {
	list := new([len(rules)]lazy.Regexp)
	for i := range rules {
		list[i].Pattern = rules[i].pattern
	}
	return list
})

// Add reads the next line, which [pasted.Clean] has cleaned. It may be many lines that lost their breaks.
func (c *Collector) Add(line string) {
	for ; len(line) > maxLineLength; line = line[maxLineLength:] {
		c.Add(line[:maxLineLength])
	}
	if c.tries == nil {
		c.tries = make([]int, len(rules))
	}
	hasTarget, isConsumed := strings.Contains(line, "gfx"), false
	for i := range rules {
		r := &rules[i]
		applies := c.tries[i] < maxTries && (hasTarget || !r.needsTarget)
		if !applies || !strutil.ContainsOneOf(line, r.keywords...) {
			continue
		}
		c.tries[i]++
		for _, at := range patterns()[i].Get().FindAllStringSubmatchIndex(line, maxItems) {
			r.read(c, match{line, at})
			isConsumed = isConsumed || r.consumes
		}
	}
	if !isConsumed {
		c.gpus.add(line)
	}
}

// Facts returns what the lines so far show.
func (c *Collector) Facts() *Facts {
	f := c.facts
	f.Held = slices.Clone(f.Held)
	if listed := f.Holding(RocBLAS); listed == nil && len(c.unlisted.Targets) >= minUnlabeled {
		f.Held = append(f.Held, c.unlisted)
	}
	if c.program > 0 {
		f.Program, f.Engine = programs[c.program-1].name, programs[c.program-1].engine
	}
	f.Library = c.failedLibrary()
	for _, path := range [...]string{f.Library, f.Environment} {
		if hasDrive(path) {
			f.Machine.OS = target.Windows
		}
		f.Machine.OS = cmp.Or(f.Machine.OS, pasted.OS(path))
	}
	c.describeMachine(&f)
	return &f
}

func (c *Collector) failedLibrary() string {
	for _, lack := range c.facts.Lacks {
		if lack.Path != "" && lack.By != HipBLASLt { // its errors are often harmless
			return lack.Path
		}
	}
	return c.engineLibrary
}

// match is one match of a rule's pattern in a line.
type match struct {
	line string
	at   []int
}

// group returns a copy of a group's text, so that a fact does not keep its whole line in memory.
func (m match) group(n int) string {
	if m.at[2*n] < 0 {
		return ""
	}
	return strings.Clone(m.line[m.at[2*n]:m.at[2*n+1]])
}

func (m match) before() string { return m.line[:m.at[0]] }

// appendFew is [sliceutil.AppendUnique] up to maxItems.
func appendFew[T comparable](list []T, items ...T) []T {
	list = sliceutil.AppendUnique(list, items...)
	return list[:min(len(list), maxItems)]
}
