package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"
)

// table prints results as Markdown.
type table struct {
	out          io.Writer
	withBaseline bool
}

func (t table) printHeading() {
	_, _ = fmt.Fprintf(t.out, "%s, %d cores, %s/%s, %s.\n\n",
		cpuName(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	titles := []string{"Command", "Input", "Time", "Memory", "Peer", "Speed-up", "Floor", "Over floor"}
	alignments := []string{"---", "---", "--:", "--:", "---", "--:", "---", "--:"}
	if t.withBaseline {
		titles = append(titles, "Baseline", "Over baseline")
		alignments = append(alignments, "--:", "--:")
	}
	t.printRow(titles)
	t.printRow(alignments)
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name only labels the table
	for line := range strings.Lines(string(info)) {
		key, name, _ := strings.Cut(line, ":")
		if strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return "Unknown CPU"
}

func (t table) printRow(cells []string) {
	_, _ = fmt.Fprintf(t.out, "| %s |\n", strings.Join(cells, " | "))
}

func (t table) printRows(b *benchmark, scale int) {
	input := b.input
	if scale > 1 {
		input = fmt.Sprintf("%d × %s", scale, input)
	}
	for _, c := range b.subjects {
		cells := []string{
			c.name, input, duration(c.median()), b.footprint(c),
			describe(b.peers...), factor(ratio(b.fastestPeer(), c.median())),
			describe(b.floor, b.control, c.tenth), factor(ratio(c.median(), cmp.Or(b.floor, c.tenth).median())),
		}
		switch {
		case c.baseline != nil:
			baseline := duration(c.baseline.median()) + ", " + b.footprint(c.baseline)
			cells = append(cells, baseline, factor(ratio(c.median(), c.baseline.median())))
		case t.withBaseline:
			cells = append(cells, "", "")
		}
		t.printRow(cells)
	}
}

// footprint gives a command's peak memory and, where that matters, what it wrote.
func (b *benchmark) footprint(c *command) string {
	text := megabytes(c.peakKB * 1024)
	if b.showsWrites {
		text += ", writes " + megabytes(c.writtenBlocks*512)
	}
	return text
}

func megabytes(bytes int) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// describe gives the name and time of each command that is not nil.
func describe(commands ...*command) string {
	var lines []string
	for _, c := range commands {
		switch {
		case c == nil:
		case !c.skipped:
			lines = append(lines, c.name+": "+duration(c.median()))
		case c.median() == 0:
			lines = append(lines, c.name+": not run")
		default:
			lines = append(lines, fmt.Sprintf("%s: not run; %s in proportion", c.name, duration(c.median())))
		}
	}
	return strings.Join(lines, "<br>")
}

func ratio(a, b time.Duration) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func duration(d time.Duration) string {
	if d >= time.Second {
		return figure(d.Seconds()) + " s"
	}
	return figure(1000*d.Seconds()) + " ms"
}

func factor(value float64) string {
	if value == 0 {
		return ""
	}
	return figure(value) + "×"
}

// figure gives three significant digits, or all those before the point.
func figure(value float64) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}
