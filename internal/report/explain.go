package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/explain"
	"github.com/gfxkit/gfxkit/internal/util/escape"
)

// Explanation is the answer of the explain command.
type Explanation struct {
	Schema int `json:"schema"`
	*explain.Report
}

// Outcome is No for a fault that was diagnosed, and NoAnswer for an error that is not known.
func (e *Explanation) Outcome() Outcome {
	switch e.Result {
	case explain.NoError:
		return Yes
	case explain.Diagnosed:
		return No
	}
	return NoAnswer
}

// Explain reads a log. The arguments are its file, "-" or nothing for standard input, or the words of the text itself.
func (r *Runner) Explain(ctx context.Context, args []string) (*Explanation, error) {
	log, name, err := r.openLog(args)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	report, err := readUntilCancelled(ctx, func() (*explain.Report, error) { return explain.Read(log) })
	switch {
	case errors.Is(err, explain.ErrBinary):
		return nil, fmt.Errorf("%w. Unpack a compressed log first. To see whether software runs: %s",
			err, checkOf(name))
	case errors.Is(err, explain.ErrEmpty) && name == "":
		return nil, fmt.Errorf("%w. Errors go to standard error, so pipe that too: COMMAND 2>&1 | gfxkit explain", err)
	case err != nil:
		return nil, err
	}
	return &Explanation{Schema: Schema, Report: report}, nil
}

// openLog returns the log, and the name of its file if it has one.
func (r *Runner) openLog(args []string) (log io.ReadCloser, name string, err error) {
	if len(args) == 0 || len(args) == 1 && args[0] == "-" {
		return io.NopCloser(r.Stdin), "", nil
	}
	text := strings.Join(args, " ")
	info, err := os.Stat(text)
	switch {
	case err == nil && info.IsDir():
		return nil, "", fmt.Errorf("%s is a directory, not a log. To see whether software runs: %s",
			escape.Text(text), checkOf(text))
	case len(args) > 1 && !slices.ContainsFunc(args, func(arg string) bool { return !looksLikeFile(arg) }):
		return nil, "", errors.New("explain reads one file. To read several as one log: cat FILE... | gfxkit explain")
	case err == nil || looksLikeFile(text):
		file, err := os.Open(text)
		return file, text, err
	}
	return io.NopCloser(strings.NewReader(text)), "", nil
}

// looksLikeFile tells the name of a file from a message, such as hipErrorNoDevice or torch.OutOfMemoryError.
func looksLikeFile(text string) bool {
	const longestExtension = len(".jsonl")
	extension := filepath.Ext(text)
	if strings.ContainsAny(text, " \n") {
		return (extension == ".log" || extension == ".txt") && !strings.Contains(text, ": ")
	}
	return strings.ContainsAny(text, `/\`) || len(extension) > 1 && len(extension) <= longestExtension
}

func checkOf(name string) string { return escape.Text(commandLine("check", cmp.Or(name, "PATH"))) }
