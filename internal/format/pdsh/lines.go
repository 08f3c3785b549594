package pdsh

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// The forms are those of pdsh 2.34 with its dshbak, and of ClusterShell 1.9's clush and clubak.
var (
	// shellMessage is a line from pdsh or clush itself.
	shellMessage = lazy.Regexp{Pattern: `^(pdsh|clush)(?:@[\w.-]+)?: (.*)`}
	// hostFailure is such a message about some hosts, which clush may count.
	hostFailure = lazy.Regexp{Pattern: `^([\w.,\[\]-]+)(?: \(\d+\))?: (.*)`}
	// hostHeading is the line between two rules, above what some hosts printed.
	hostHeading = lazy.Regexp{Pattern: `^([\w.,@\[\]-]+)(?: \(\d+\))?$`}
	// interruption is what clush says after Ctrl-C.
	interruption = lazy.Regexp{Pattern: `^Keyboard interrupt \((\S+) did not complete\)`}
	// shellProgress is a message that reports no failure. clush writes its counter even into a file.
	shellProgress = lazy.Regexp{Pattern: `^(?:clush: (?:(?:\[tree\] )?in progress| *\d+/\d+)|sending signal \d+ to )`}
	colorCode     = lazy.Regexp{Pattern: `\x1b\[[0-9;]*m`}
	// shellCommand is a prompt with the command, which a paste may start with.
	shellCommand = lazy.Regexp{Pattern: `(?:^|[$#%] )(?:sudo )?(?:pdsh|clush) +-`}
)

// block is the lines under one label, which names one host or several.
type block struct {
	label string
	lines []numberedLine
	// hasHeading is set if the label stood above the lines, and not before each.
	hasHeading bool
	// failure is the first message of pdsh or clush about these hosts.
	failure string
}

type numberedLine struct {
	number int
	text   string
	// isBare is set for a line without a label, such as the rest of one that was wrapped.
	isBare bool
}

// labelledText is text whose lines have been sorted by their labels. It need not be the output of hosts.
type labelledText struct {
	blocks  []*block
	byLabel map[string]*block
	// preamble is the lines without a label before the first that may name a host.
	preamble []string
	// failures are the messages of pdsh or clush that name no host in the usual place.
	failures []string
	// lines counts those that are not blank, and messages those from pdsh or clush.
	lines, messages int
}

// sortByLabel reads "label: line", and sections under a heading.
func sortByLabel(text string) *labelledText {
	t := &labelledText{byLabel: map[string]*block{}}
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	lines := strings.Split(text, "\n")
	var current *block
	section := "" // the heading in force
	for i := 0; i < len(lines); i++ {
		line := bareLine(lines[i])
		if label := headingAt(lines[i:]); label != "" {
			section, i = label, i+2
			if !strings.Contains(section, "@") {
				current = t.block(label)
				current.hasHeading = true
			}
			continue
		}
		if line != "" && strings.Contains(section, "@") { // dshbak takes "pdsh@login" for a host
			line = section + ": " + line
		}
		if t.readMessage(line) || line == "" {
			continue
		}
		t.lines++
		label, rest := cutLabel(line)
		switch {
		case section != "" && current != nil:
			current.lines = append(current.lines, numberedLine{number: i, text: lines[i]})
		case label != "":
			b := t.block(label)
			b.lines = append(b.lines, numberedLine{number: i, text: rest})
			if current != nil || !isField(label) {
				current = b
			}
		case current == nil:
			t.preamble = append(t.preamble, line)
		default:
			current.lines = append(current.lines, numberedLine{number: i, text: line, isBare: true})
		}
	}
	t.separateJoinedLines()
	return t
}

// bareLine returns a line without color codes, quoting and log prefixes. JSON in it stays intact.
func bareLine(line string) string {
	if strings.Contains(line, "\x1b") {
		line = colorCode.Get().ReplaceAllString(line, "")
	}
	line = strings.ReplaceAll(line, "\u00a0", " ")
	// The search for prefixes is slow, and a line that starts with a label has none.
	if label, _ := cutLabel(line); strings.TrimFunc(label, unicode.IsDigit) == "" {
		line = pasted.TrimPrefixes(line)
	}
	if strings.HasPrefix(line, "```") {
		return ""
	}
	return line
}

// headingAt returns the label of the heading that lines start with, or "".
func headingAt(lines []string) string {
	const clushRule, dshbakRule = "---------------", "----------------"
	if len(lines) < 3 || !strings.Contains(lines[0], clushRule) {
		return ""
	}
	rule := strings.TrimSpace(bareLine(lines[0]))
	if rule != clushRule && rule != dshbakRule || strings.TrimSpace(bareLine(lines[2])) != rule {
		return ""
	}
	if match := hostHeading.Get().FindStringSubmatch(strings.TrimSpace(bareLine(lines[1]))); match != nil {
		return match[1]
	}
	return ""
}

// cutLabel splits "gpu01: text". The label is "" if the line has none.
func cutLabel(line string) (label, rest string) {
	label, rest, found := strings.Cut(line, ":")
	rest, hasSpace := strings.CutPrefix(rest, " ")
	isOther := func(r rune) bool {
		isAlphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !isAlphanumeric && !strings.ContainsRune("._-,[]", r)
	}
	isSetOff := hasSpace || rest == ""
	if !found || !isSetOff || strings.ContainsFunc(label, isOther) || strings.HasPrefix(label, "[") {
		return "", line
	}
	return label, rest
}

func (t *labelledText) block(label string) *block {
	b := t.byLabel[label]
	if b == nil {
		b = &block{label: label}
		t.byLabel[label] = b
		t.blocks = append(t.blocks, b)
	}
	return b
}

// readMessage records a line from pdsh or clush itself, and reports whether it is one.
func (t *labelledText) readMessage(line string) bool {
	if match := interruption.Get().FindStringSubmatch(line); match != nil {
		line = "clush: " + match[1] + ": interrupted"
	}
	if shellProgress.Get().MatchString(line) {
		return true
	}
	message := shellMessage.Get().FindStringSubmatch(line)
	if message == nil {
		return false
	}
	t.messages++
	shell, text := message[1], strings.TrimSpace(message[2])
	switch failure := hostFailure.Get().FindStringSubmatch(text); {
	case failure != nil:
		if b := t.block(failure[1]); b.failure == "" {
			b.failure = shell + " reports: " + failure[2]
		}
	case text != "":
		t.failures = append(t.failures, shell+" reports: "+text)
	}
	return true
}

// separateJoinedLines gives a line back to its host. If a host's output ends without a line break,
// pdsh puts the next label on the same line: "gpu01: gfx90agpu02: gfx1100".
func (t *labelledText) separateJoinedLines() {
	for _, b := range slices.Clone(t.blocks) {
		if len(b.lines) == 0 || b.hasHeading || isField(b.label) {
			continue
		}
		line := slices.MaxFunc(b.lines, compareLines)
		for i := slices.Index(b.lines, line); ; i = len(b.lines) - 1 {
			start := t.joinedLabel(b.label, line.text)
			if start <= 0 {
				break
			}
			b.lines[i].text = line.text[:start]
			label, rest := cutLabel(line.text[start:])
			b, line.text = t.block(label), rest
			b.lines = append(b.lines, line)
		}
	}
}

// joinedLabel returns where the label of another host starts in the last line of a host, or -1.
// It knows one by the text before its number, as the host may have printed nothing else.
func (t *labelledText) joinedLabel(own, line string) int {
	const digits = "0123456789"
	stem := strings.TrimRight(own, digits)
	for offset := 0; stem != own && hostlist.IsName(stem); {
		i := strings.Index(line[offset:], stem)
		if i < 0 {
			break
		}
		start := offset + i
		offset = start + len(stem)
		after := strings.TrimLeft(line[offset:], digits)
		label := line[start : len(line)-len(after)]
		isHost := label != own && hostlist.IsName(label) && (len(label) == len(own) || t.byLabel[label] != nil)
		if start > 0 && line[start-1] != ' ' && isHost && strings.HasPrefix(after, ": ") {
			return start
		}
	}
	return -1
}

func compareLines(a, b numberedLine) int { return a.number - b.number }

// joinLines returns the text of some lines, in the order in which they were printed. A warning from ssh or
// the host can arrive among the lines of a JSON object, and is moved before it.
func joinLines(lines []numberedLine) string {
	slices.SortStableFunc(lines, compareLines)
	var text, intruders strings.Builder
	closing := "" // the line that ends the object, while inside one
	for _, line := range lines {
		content := strings.TrimRight(line.text, " \t")
		switch trimmed := strings.TrimSpace(content); {
		case closing == "" && (content == "{" || content == " {"): // clubak indents by a space
			closing = strings.Replace(content, "{", "}", 1)
		case content == closing:
			closing = ""
		case closing != "" && !line.isBare && trimmed != "" && unicode.IsLetter(rune(trimmed[0])):
			intruders.WriteString(line.text + "\n")
			continue
		}
		text.WriteString(line.text)
		text.WriteByte('\n')
	}
	return intruders.String() + text.String()
}
