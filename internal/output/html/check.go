package html

import (
	"encoding/json"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// checkDataBytes is the room for a check's data. With the scripts and the styles, the page stays under 200 kB,
// which can be attached to a bug report.
const checkDataBytes = 140_000

// CheckOptions say how much a check's page holds. Each lifts the limit on its size.
type CheckOptions struct {
	// Verbose leaves nothing out.
	Verbose bool
	// Kernels adds the table of kernels. The check must have read them.
	Kernels bool
}

// Check returns the page of a check: all that the text says, and a grid of the parts and the GPUs.
func Check(subject string, c *report.Check, opts CheckOptions) *Page {
	p := &Page{
		Command: "check",
		Subject: subject,
		Verdict: newBadge(report.VerdictLabel(c.Verdict), ""),
		Summary: c.Summary(),
	}
	if opts.Verbose {
		p.Details = text.CheckBlocks(c, true, text.Limits{})
		p.Grid = checkGrid(c, gridLimits{})
	} else {
		p.Details = detailsWithin(c, (checkDataBytes-encodedSize(p))*2/3)
		p.Grid = gridWithin(c, checkDataBytes-encodedSize(p))
	}
	if opts.Kernels {
		table, problems := c.Kernels()
		p.Problems = problems
		p.addKernels(table, kernels.Block{})
		p.Notes = append(p.Notes, report.DescribeJudgedKernels(table))
	}
	return p
}

// detailsWithin returns the fullest account of a check that fits a size. It drops the best verdicts first.
func detailsWithin(c *report.Check, size int) []text.Block {
	var blocks []text.Block
	for _, limits := range []text.Limits{
		{Explained: 24, Installs: 100},
		{Explained: 8, Installs: 30},
		{Explained: 3, Installs: 8},
		{Explained: 1, Installs: 2},
	} {
		blocks = text.CheckBlocks(c, false, limits)
		if encodedSize(blocks) <= size {
			return blocks
		}
	}
	return truncateBlocks(blocks, size)
}

// truncateBlocks cuts the tables, and then the list of blocks, and says that it did.
func truncateBlocks(blocks []text.Block, size int) []text.Block {
	const maxRows = 50
	notice := func(sentence string) text.Block {
		return text.Block{Kind: text.LineBlock, Spans: []text.Span{{Text: sentence, Style: string(caution)}}}
	}
	var kept []text.Block
	for _, block := range blocks {
		next := []text.Block{block}
		if len(block.Rows) > maxRows {
			next[0].Rows = block.Rows[:maxRows]
			next = append(next, notice("The table is truncated to keep the page small; -v shows all."))
		}
		size -= encodedSize(next)
		if size < 0 {
			return append(kept, notice("The rest is left out to keep the page small; -v shows all."))
		}
		kept = append(kept, next...)
	}
	return kept
}

// gridWithin returns the largest grid that fits a size, or nil if none does.
func gridWithin(c *report.Check, size int) *grid {
	for _, limits := range []gridLimits{
		{rows: 400, columns: 60}, {rows: 100, columns: 60}, {rows: 40, columns: 24}, {rows: 12, columns: 8},
	} {
		if g := checkGrid(c, limits); encodedSize(g) <= size {
			return g
		}
	}
	return nil
}

func encodedSize[T any](value T) int {
	encoded, _ := json.Marshal(value) // the page's types always encode
	return len(encoded)
}
