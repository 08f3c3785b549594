package json

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// WriteKernels streams a list of kernels, one on each line, so that a committed copy diffs well.
func WriteKernels(ctx context.Context, w io.Writer, k *report.Kernels) error {
	fields, err := fieldsOf(k.Header(), topDepth)
	if err != nil {
		return err
	}
	var start []byte
	for i, f := range fields {
		start = append(start, fieldStart(i, f.name)...)
		start = append(start, f.value...)
	}
	start = append(start, fieldStart(len(fields), "kernels")+"["...)
	if _, err := w.Write(start); err != nil {
		return err
	}
	if err := writeRows(ctx, w, k); err != nil {
		return err
	}
	_, err = io.WriteString(w, newline(listDepth)+"]"+objectEnd+"\n")
	return err
}

// writeRows encodes batches of rows in parallel, and writes them in order.
func writeRows(ctx context.Context, w io.Writer, k *report.Kernels) error {
	const batchRows, maxWorkers = 256, 8
	batches := make([]bytes.Buffer, min(runtime.GOMAXPROCS(0), maxWorkers))
	for next := 0; next < len(k.Rows); {
		var workers errgroup.Group
		for i := range batches {
			from, to := next, min(next+batchRows, len(k.Rows))
			workers.Go(func() error { return encodeRows(&batches[i], k, from, to) })
			next = to
		}
		if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
			return err
		}
		for i := range batches {
			if _, err := w.Write(escape.JSON(batches[i].Bytes())); err != nil {
				return err
			}
		}
	}
	return nil
}

// encodeRows replaces the contents of text with k.Rows[from:to].
func encodeRows(text *bytes.Buffer, k *report.Kernels, from, to int) error {
	text.Reset()
	encoder := newEncoder(text)
	indent := newline(elementDepth)
	var record kernels.Record
	for i := from; i < to; i++ {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(indent)
		record.Set(&k.Rows[i], k.Block)
		if err := encoder.Encode(&record); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n")) // a comma may have to follow
	}
	return nil
}
