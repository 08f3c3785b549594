package manual_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// markdown is a page of the manual, or a piece of one.
type markdown string

func referencePage(t *testing.T, name string) markdown {
	t.Helper()
	return markdown(hiptest.ReadFile(t, testenv.Repo(t, "docs", name)))
}

// under returns the text below a heading such as "## Roles", with its subsections.
func (m markdown) under(t *testing.T, heading string) markdown {
	t.Helper()
	_, text, found := strings.Cut(string(m), "\n"+heading+"\n")
	if !found {
		t.Fatalf("the page has no heading %q", heading)
	}
	for level := strings.Count(heading, "#"); level > 1; level-- {
		text, _, _ = strings.Cut(text, "\n"+strings.Repeat("#", level)+" ")
	}
	return markdown(text)
}

// rows returns the cells of the first table, without its header.
func (m markdown) rows(t *testing.T) [][]markdown {
	t.Helper()
	table := regexp.MustCompile(`(?m)^\|---.*\n((?:\|.*\n)+)`).FindStringSubmatch(string(m))
	if table == nil {
		t.Fatalf("there is no table in %.60q", m)
	}
	var rows [][]markdown
	for line := range strings.Lines(table[1]) {
		cells := strings.Split(line, "|")
		var row []markdown
		for _, cell := range cells[1 : len(cells)-1] {
			row = append(row, markdown(strings.TrimSpace(cell)))
		}
		rows = append(rows, row)
	}
	return rows
}

// keys returns the code spans in the first column of the first table.
func (m markdown) keys(t *testing.T) []string {
	t.Helper()
	var keys []string
	for _, row := range m.rows(t) {
		keys = append(keys, row[0].spans()...)
	}
	return keys
}

// withoutBlocks removes the fenced code blocks.
func (m markdown) withoutBlocks() markdown {
	return markdown(regexp.MustCompile("(?ms)^ *```.*?^ *```$").ReplaceAllString(string(m), ""))
}

// spans returns the text of each code span.
func (m markdown) spans() []string {
	return m.withoutBlocks().captures("`([^`]+)`")
}

// captures returns the first group of each match of a pattern.
func (m markdown) captures(pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(m), -1) {
		found = append(found, match[1])
	}
	return found
}

// expectSameSet fails the test unless a page lists exactly what the code has.
func expectSameSet(t *testing.T, onPage, inCode []string) {
	t.Helper()
	for _, name := range inCode {
		if !slices.Contains(onPage, name) {
			t.Errorf("the page lacks %s", name)
		}
	}
	for _, name := range onPage {
		if !slices.Contains(inCode, name) {
			t.Errorf("the page has %s, and the code does not", name)
		}
	}
}
