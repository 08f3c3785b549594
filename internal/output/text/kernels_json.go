package text

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// KernelsJSON streams the rows, one kernel a line, so that a committed copy diffs well.
func KernelsJSON(ctx context.Context, w io.Writer, l KernelListing) error {
	t := l.Table
	var head bytes.Buffer
	if err := JSON(&head, kernels.Head{
		Schema: Schema, Targets: t.Targets(), Files: t.Files, Filter: t.Filter, LeftOut: len(t.Rows) - len(l.Rows), Problems: t.Problems,
	}); err != nil {
		return err
	}
	if _, err := w.Write(append(bytes.TrimSuffix(head.Bytes(), []byte("\n}\n")), ",\n  \"kernels\": ["...)); err != nil {
		return err
	}
	// Each core encodes a batch of rows, and the batches are written in order.
	const batchRows = 1024
	batches := make([]bytes.Buffer, min(runtime.GOMAXPROCS(0), 8))
	for next := 0; next < len(l.Rows); {
		var encoders errgroup.Group
		for i := range batches {
			from, to := next, min(next+batchRows, len(l.Rows))
			encoders.Go(func() error { return l.encode(&batches[i], from, to) })
			next = to
		}
		if err := cmp.Or(encoders.Wait(), ctx.Err()); err != nil {
			return err
		}
		for i := range batches {
			if _, err := w.Write(safeJSON(batches[i].Bytes())); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, "\n  ]\n}\n")
	return err
}

// encode replaces text with a stretch of the rows.
func (l *KernelListing) encode(text *bytes.Buffer, from, to int) error {
	text.Reset()
	encoder := newEncoder(text)
	var record kernels.Record
	for i := from; i < to; i++ {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n    ")
		record.Set(&l.Rows[i], l.Block)
		if err := encoder.Encode(&record); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
	}
	return nil
}
