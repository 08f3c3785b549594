package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"
)

func printHeading(w io.Writer) {
	_, _ = fmt.Fprintf(w, "%s, %d cores, %s/%s, %s.\n\n", cpuName(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	printRow(w, "Command", "Input", "Time", "Runs", "Peak", "Peers", "Speed-up", "Floor", "Over floor", "Goals")
	printRow(w, "---", "---", "--:", "--:", "--:", "---", "--:", "---", "--:", "---")
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name only labels the table
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return "Unknown CPU"
}

func printRow(w io.Writer, cells ...string) {
	_, _ = fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

func printRows(w io.Writer, t *trial, scale int) {
	input := t.input
	if scale > 1 {
		input = fmt.Sprintf("%d × %s", scale, input)
	}
	var peers []string
	for _, peer := range t.peers {
		peers = append(peers, describe(peer))
	}
	floor := describe(t.floor)
	if t.base != nil {
		floor += "<br>" + describe(t.base)
	}
	for _, c := range t.subjects {
		var goals []string
		for _, judge := range c.goals {
			goals = append(goals, judge(t, c).String())
		}
		printRow(w, c.name, input, duration(c.median()), fmt.Sprint(len(c.times)), fmt.Sprintf("%.0f MB", c.peakMB()),
			strings.Join(peers, "<br>"), factor(ratio(t.fastestPeer(), c.median())),
			floor, factor(ratio(c.median(), t.floor.median())), strings.Join(goals, "<br>"))
	}
}

func describe(c *command) string {
	switch {
	case !c.skipped:
		return fmt.Sprintf("%s: %s, %.0f MB", c.name, duration(c.median()), c.peakMB())
	case c.median() == 0:
		return c.name + ": not run"
	}
	return fmt.Sprintf("%s: not run; %s in proportion", c.name, duration(c.median()))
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
