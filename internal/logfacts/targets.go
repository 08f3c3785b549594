package logfacts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/target"
)

// minUnlabeled is how many distinct targets make a list of held ones, where no label says what it is.
const minUnlabeled = 3

var (
	anyTarget = lazy.Regexp{Pattern: `\b` + idPattern}
	// failedToOpen matches the text before the path of a file that a library could not open.
	failedToOpen = lazy.Regexp{
		Pattern: `(?i)(blaslt|blas)? ?(?:error|warning): (Cannot read|Could not load) "?([^"]*)$`,
	}
)

// targetsIn returns the targets in some text. Two that run together, as in "gfx1030gfx1100", are neither.
func targetsIn(text string) []target.ID {
	var ids []target.ID
	for _, name := range anyTarget.Get().FindAllString(text, maxItems) {
		if id, err := target.ParseID(strings.Clone(name)); err == nil {
			ids = appendFew(ids, id)
		}
	}
	return ids
}

// target returns the target in a group, or the zero ID.
func (m match) target(group int) target.ID {
	id, _ := target.ParseID(m.group(group))
	return id
}

// lacks returns the reader of a line whose groups are a path and a target.
func lacks(by Holder) func(*Collector, match) {
	return func(c *Collector, m match) { c.addLack(by, m.group(1), m.target(2)) }
}

func (c *Collector) addLack(by Holder, path string, id target.ID) {
	lack := Lack{By: by, Path: cleanPath(path), Target: id}
	// HIP names dozens of libraries for one GPU, and they must not crowd out another holder.
	isRepeat := func(l Lack) bool { return l.By == by && l.Target == id }
	if !slices.ContainsFunc(c.facts.Lacks, isRepeat) {
		c.facts.Lacks = appendFew(c.facts.Lacks, lack)
	}
	c.seen = appendFew(c.seen, id)
}

// holds returns the reader of a line whose group is a whole list. A later list replaces an earlier one.
func holds(by Holder) func(*Collector, match) {
	return func(c *Collector, m match) {
		if ids := targetsIn(m.group(1)); len(ids) > 0 {
			c.holding(by).Targets = ids
		}
	}
}

// holding returns a holder's list, which it starts if there is none.
func (c *Collector) holding(by Holder) *Holding {
	if c.facts.Holding(by) == nil {
		held := Holding{By: by}
		if i := slices.IndexFunc(c.facts.Lacks, func(l Lack) bool { return l.By == by }); i >= 0 {
			held.Path = c.facts.Lacks[i].Path
		}
		c.facts.Held = append(c.facts.Held, held)
	}
	return c.facts.Holding(by)
}

func startRocBLASList(c *Collector, _ match) { c.holding(RocBLAS) }

// readTensileIndex reads the name of one processor's index: a file that could not be opened, or an item of a list.
func readTensileIndex(c *Collector, m match) {
	id, before := m.target(1), m.before()
	if i := strings.LastIndex(before, "TensileLibrary"); i >= 0 {
		before = before[i:]
	}
	isLt := strings.Contains(strings.ToLower(before), "blaslt")
	switch failure := failedToOpen.Get().FindStringSubmatch(before); {
	case failure != nil && isLt:
		c.addLack(HipBLASLt, strings.Clone(failure[3]), id)
	case failure != nil:
		c.seen = appendFew(c.seen, id)
	case isLt:
	case c.facts.Holding(RocBLAS) != nil:
		held := c.holding(RocBLAS)
		held.Targets = appendFew(held.Targets, id)
	default:
		c.unlisted = Holding{By: RocBLAS, Targets: appendFew(c.unlisted.Targets, id)}
	}
}

func readBundleDevice(c *Collector, m match) {
	c.seen = appendFew(c.seen, m.target(1))
	if m.group(2) != "" {
		c.addLack(Binary, "", m.target(1))
	}
}

func startBundle(c *Collector, _ match) { c.bundles++ }

// readBundleEntry keeps the entries of the first bundle. Later ones can be another library's.
func readBundleEntry(c *Collector, m match) {
	if c.bundles <= 1 {
		held := c.holding(Binary)
		held.Targets = appendFew(held.Targets, m.target(1))
	}
}

func readOldOllamaRefusal(c *Collector, m match) { c.addLack(Ollama, m.group(2), m.target(1)) }

func readOllamaRefusal(c *Collector, m match) {
	if strings.Contains(m.before(), "not supported") || strings.Contains(m.before(), "no rocblas support") {
		c.addLack(Ollama, m.group(2), m.target(1))
	}
}

// readPythonList takes a list without a label for torch's, unless it could be one of the machine's GPUs.
func readPythonList(c *Collector, m match) {
	before := strings.TrimSpace(m.before())
	isLabeled := before != "" && !strings.Contains(strings.ToLower(before), "torch") && !strings.HasSuffix(before, ")")
	if ids := targetsIn(m.group(1)); len(ids) >= minUnlabeled && !isLabeled {
		c.holding(PyTorch).Targets = ids
	}
}

func readSeen(c *Collector, m match) { c.seen = appendFew(c.seen, m.target(1)) }

func readNumberedDevice(c *Collector, m match) {
	c.seen = appendFew(c.seen, m.target(2))
	index, err := strconv.Atoi(m.group(1))
	if err != nil || index >= maxItems {
		return
	}
	if index == 0 || c.numbered == nil { // another run starts
		c.numbered = map[int]target.Processor{}
	}
	c.numbered[index] = m.target(2).Processor
}

func readFailedDevice(c *Collector, m match) {
	if index, err := strconv.Atoi(m.group(1)); err == nil {
		c.failedDevice, c.hasFailed = index, true
	}
}

func readCompilerTarget(c *Collector, m match) {
	if c.compilesAtRunTime {
		readSeen(c, m)
	}
}

func readRunTimeCompiler(c *Collector, _ match) { c.compilesAtRunTime = true }
