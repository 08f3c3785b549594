package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// AttrsRequest asks for kernel attributes as LLVM IR: lowered from source, or read from files.
type AttrsRequest struct {
	// Args are attributes as they are written in source, or else paths.
	Args []string
	// Options and Bindings say how to lower source.
	Options  launch.Options
	Bindings []launch.Binding
	// GPUs asks for the register budget on each, in Mode. Of machine code, it selects the code for them.
	GPUs []target.ID
	Mode launch.Mode
	// Name, if set, selects among the kernels of files.
	Name *regexp.Regexp
	// SourceOnlyFlag and FileOnlyFlag name a flag that was given and that suits only that kind of input.
	// Which kind the input is shows only when it is read.
	SourceOnlyFlag, FileOnlyFlag string
}

// Attrs is the answer of the attrs command. Exactly one field is set.
type Attrs struct {
	Source *SourceAttrs
	Files  *FileAttrs
}

// LaunchAttrs is one function's attributes in LLVM IR, and what they mean on the GPUs that were named.
type LaunchAttrs struct {
	Attributes map[string]string   `json:"attributes"`
	Metadata   map[string][]uint32 `json:"metadata"`
	Budgets    []Budget            `json:"budgets,omitempty"`
	Warnings   []string            `json:"warnings"`
}

// IR returns the attributes and the metadata.
func (a *LaunchAttrs) IR() launch.IR {
	return launch.IR{Attributes: a.Attributes, Metadata: a.Metadata}
}

// Budget is the JSON of a [launch.Budget] for one target.
type Budget struct {
	Target   target.ID `json:"target"`
	WaveSize int       `json:"wave_size"`
	MinBlock int       `json:"min_flat_workgroup_size"`
	MaxBlock int       `json:"max_flat_workgroup_size"`
	VGPRs    int       `json:"vgprs"`
	SGPRs    int       `json:"sgprs"`
	MinWaves int       `json:"min_waves_per_simd"`
	MaxWaves int       `json:"max_waves_per_simd"`
}

// SourceAttrs is the answer for attributes that are given as source.
type SourceAttrs struct {
	Schema int           `json:"schema"`
	Triple launch.Triple `json:"triple"`
	LaunchAttrs
	// Lost is what Clang drops without a warning.
	Lost []string `json:"lost"`
}

// SourceError is an error at a known position in attributes that are given as source.
type SourceError struct {
	Err error
	// Line is the text of the line, and Column the position in it, in characters from 1.
	Line   string
	Column int
}

func (e *SourceError) Error() string { return e.Err.Error() }
func (e *SourceError) Unwrap() error { return e.Err }

// Attrs lowers the attributes in the arguments, or reads those of the files that the arguments name.
func (r *Runner) Attrs(ctx context.Context, req AttrsRequest) (Attrs, error) {
	firstPath := slices.IndexFunc(req.Args, looksLikePath)
	if firstPath < 0 {
		return lowerSource(strings.Join(req.Args, " "), req)
	}
	if slices.ContainsFunc(req.Args, func(arg string) bool { return !looksLikePath(arg) }) {
		return Attrs{}, fmt.Errorf("give attributes or files, not both; %q names a file, and another argument does not",
			redact.URL(req.Args[firstPath]))
	}
	return r.readAttrs(ctx, req)
}

// looksLikePath is true for more than existing files, so that a missing file is reported as one.
func looksLikePath(arg string) bool {
	if _, err := os.Lstat(arg); err == nil {
		return true
	}
	if arg == stdinPath || redact.IsURL(arg) {
		return true
	}
	if !strings.Contains(arg, "(") {
		return strings.ContainsAny(arg, `./\`)
	}
	// With parentheses it is source, unless it ends like "copy (1).ll" and that is not in a comment.
	extension := strings.TrimPrefix(filepath.Ext(arg), ".")
	onlyLetters := !strings.ContainsFunc(extension, func(r rune) bool { return !unicode.IsLetter(r) })
	return extension != "" && onlyLetters && !strings.Contains(arg, "// ")
}

func lowerSource(source string, req AttrsRequest) (Attrs, error) {
	if req.FileOnlyFlag != "" {
		return Attrs{}, fmt.Errorf("--%s selects kernels in a file, but no file was given", req.FileOnlyFlag)
	}
	lowered, err := launch.LowerSource(req.Options, source, req.Bindings...)
	if err != nil {
		return Attrs{}, locateError(err, source)
	}
	if len(req.GPUs) > 0 && !canRunOnAMD(lowered.Triple) {
		return Attrs{}, fmt.Errorf("--gpu names an AMD GPU, and the triple is %s; use --triple %s",
			lowered.Triple, launch.AMDGCN)
	}
	attrs, err := newLaunchAttrs(lowered.IR, req.GPUs, req.Mode)
	if err != nil {
		return Attrs{}, err
	}
	var dropped []string
	if len(req.GPUs) > 0 {
		dropped = lowered.Lost // for a particular GPU, a request that is lost deserves a warning
	}
	attrs.Warnings = sliceutil.NonNil(slices.Concat(lowered.Warnings, dropped, attrs.Warnings))
	return Attrs{Source: &SourceAttrs{
		Schema:      Schema,
		Triple:      lowered.Triple,
		LaunchAttrs: attrs,
		Lost:        sliceutil.NonNil(lowered.Lost),
	}}, nil
}

// locateError returns a [*SourceError] if err has a position.
func locateError(err error, source string) error {
	attrErr, ok := errors.AsType[*launch.AttributeError](err)
	if !ok || attrErr.Line == 0 {
		return err
	}
	for range attrErr.Line - 1 {
		_, source, _ = strings.Cut(source, "\n")
	}
	line, _, _ := strings.Cut(source, "\n")
	return &SourceError{Err: err, Line: strings.TrimSuffix(line, "\r"), Column: attrErr.Column}
}

// isAMDGCN is also true for IR with no triple, as LLVM's tests leave that to the command line.
func isAMDGCN(t launch.Triple) bool { return t == "" || triple.IsAMDGCN(string(t)) }

func canRunOnAMD(t launch.Triple) bool { return isAMDGCN(t) || strings.HasPrefix(string(t), "spirv") }

// newLaunchAttrs computes the budget of ir on each GPU. With an error, it returns those computed so far.
func newLaunchAttrs(ir launch.IR, gpus []target.ID, mode launch.Mode) (LaunchAttrs, error) {
	attrs := LaunchAttrs{Attributes: ir.Attributes, Metadata: ir.Metadata, Warnings: []string{}}
	for _, gpu := range gpus {
		budget, err := ir.Budget(gpu, mode)
		if err != nil {
			return attrs, err
		}
		attrs.Budgets = append(attrs.Budgets, Budget{
			Target:   gpu,
			WaveSize: budget.WaveSize,
			MinBlock: budget.MinBlock,
			MaxBlock: budget.MaxBlock,
			VGPRs:    budget.VGPRs,
			SGPRs:    budget.SGPRs,
			MinWaves: budget.MinWaves,
			MaxWaves: budget.MaxWaves,
		})
		for _, unmet := range budget.Unmet {
			attrs.Warnings = append(attrs.Warnings, fmt.Sprintf("on %s, %s", gpu, unmet))
		}
	}
	return attrs, nil
}
