// Package explain says what went wrong from the text that a GPU program printed.
//
// [Read] takes a log as people paste it, of any size, and returns the likeliest causes, each with the line that
// shows it and its fixes. It looks at nothing but the text, so the log can come from another machine.
//
// Most of ROCm's messages have several causes. A diagnosis is [Certain] only where the text proves it.
// Otherwise the report lists those that remain, and [Report.Next] is the command that decides between them.
//
// The message of the highest rank leads, wherever it is in the log. These rules limit what is claimed:
//
//   - With two unrelated failures in a log, neither is certain.
//   - A message that any program can print is only possible, unless the log mentions GPU software.
//     So is one that Go source or gfxkit's own output quotes.
//   - A log from Windows gets no override, since none works there.
//   - A line with a word such as "error" is an unknown error, unless it is marked as a warning or as information.
//     Softer words, such as "failed", count only on the last three lines.
//
// Every line is searched for errors. The [Facts] come from the start and the end of the log, the lines near
// a message, and a limited number of other lines. No path in the text is opened.
//
// To add a message, add a row to one of internal/rocm/messages_*.go. To score a directory of labelled logs,
// whose expected.tsv has the columns file, gpu_targets, kind and sure:
//
//	go test ./explain -run Score -v -logs DIRECTORY
package explain

import (
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/logscan"
	"github.com/gfxkit/gfxkit/target"
)

// Report is what a log shows.
type Report struct {
	Result Result `json:"result"`
	// Diagnoses has at most four, the likeliest first. They are all of kind [fault.Harmless], or none is.
	Diagnoses []Diagnosis `json:"diagnoses"`
	// Unrecognized is a line that looks like an error and is not known. It is set if Result is [Unrecognized],
	// and beside diagnoses that rest only on how the program ended.
	Unrecognized string `json:"unrecognized,omitempty"`
	// Processors are those of the GPUs that the text shows.
	Processors []target.Processor `json:"processors"`
	Facts      Facts              `json:"facts"`
	// Next is the command that would decide between the diagnoses, or "" if none is needed or known.
	// In it, COMMAND stands for the program that failed.
	Next string `json:"next"`
}

// Result says whether a log has an error, and whether that is understood.
type Result string

// The results.
const (
	// NoError means that the text has no error, or only harmless ones.
	NoError Result = "no_error"
	// Diagnosed means that it has an error whose causes are known.
	Diagnosed Result = "diagnosed"
	// Unrecognized means that it has something like an error, and no known one.
	Unrecognized Result = "unrecognized"
)

// Diagnosis is one cause of a failure.
type Diagnosis struct {
	Kind      fault.Kind `json:"kind"`
	Certainty Certainty  `json:"certainty"`
	// Message states the cause.
	Message string `json:"message"`
	// Evidence is the line that shows it, without colors and log prefixes. It can hold control characters.
	Evidence string `json:"evidence"`
	// Line is the number of that line, from 1.
	Line int `json:"line"`
	// PrintedBy names what prints such a line.
	PrintedBy string `json:"printed_by"`
	// Fixes come with the best first.
	Fixes []compat.Fix `json:"fixes"`
}

// Certainty says how sure a diagnosis is.
type Certainty string

// The certainties.
const (
	// Certain means that the text proves it.
	Certain Certainty = "certain"
	// Likely means that it is the usual cause of such a text.
	Likely Certainty = "likely"
	// Possible means that it is one of the causes that have been seen with such a text.
	Possible Certainty = "possible"
)

// The errors for input that is no log.
var (
	ErrBinary = errors.New("the input is a binary file, not a log")
	ErrEmpty  = errors.New("the input is empty")
)

// Read reads a log to its end, in constant memory, and explains it.
// The text is UTF-8, or UTF-16 with a byte order mark.
func Read(r io.Reader) (*Report, error) {
	log, err := logscan.Scan(r)
	switch {
	case errors.Is(err, logscan.ErrBinary):
		return nil, ErrBinary
	case err != nil:
		return nil, fmt.Errorf("reading the log: %w", err)
	case log.Empty:
		return nil, ErrEmpty
	}
	report := &Report{
		Result:     NoError,
		Diagnoses:  []Diagnosis{},
		Processors: append([]target.Processor{}, log.Facts.Processors()...),
		Facts:      describeFacts(log.Facts),
	}
	newDiagnoser(log).fill(report)
	return report, nil
}
