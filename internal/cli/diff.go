package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

type diffFlags struct {
	filter  filterFlags
	html    htmlFlag
	allow   kernels.Allowance
	lost    []string
	top     countValue
	verbose bool
}

func (a *app) diffCommand() *cobra.Command {
	f := diffFlags{top: rowsOnAScreen}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changed between two builds",
		Long: `Compare two builds: targets gained and lost, the size of each, and kernels whose spills,
scratch or occupancy changed. Either side may be saved 'gfxkit kernels --json' output, or -
to read that from standard input.

It exits 1 if a target is lost or something is worse than the --allow flags permit, and 2 if
either side could not be read in full. An allowance of -1 permits any amount.`,
		Example: `  gfxkit diff old/libfoo.so new/libfoo.so
  gfxkit diff baseline.json build/ --allow-spills 4 --allow-waves 1
  gfxkit diff foo-1.0.whl foo-1.1.whl --allow-lost gfx803 --html diff.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "-" && args[1] == "-" {
				return errors.New("diff needs two builds, the old and then the new; see 'gfxkit diff --help'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("allow-sgpr-spills") {
				f.allow.SGPRSpills = f.allow.VGPRSpills
			}
			return a.diff(cmd.Context(), args, &f)
		},
	}
	f.filter.register(cmd)
	f.html.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.allow.VGPRSpills, "allow-spills", 0, "let a kernel spill `N` more registers")
	flags.IntVar(&f.allow.SGPRSpills, "allow-sgpr-spills", 0, "let a kernel spill `N` more SGPRs (default: --allow-spills)")
	flags.IntVar(&f.allow.ScratchBytes, "allow-scratch", 0, "let a kernel use this many more `BYTES` of scratch, besides that of allowed spills")
	flags.IntVar(&f.allow.Waves, "allow-waves", 0, "let a kernel lose `N` waves per SIMD")
	flags.Float64Var(&f.allow.GrowthPercent, "allow-growth", -1, "let a target's code grow by `PERCENT`")
	flags.StringArrayVar(&f.lost, "allow-lost", nil, "let this `TARGET` go (repeat it, or use commas)")
	flags.Var(&f.top, "top", "show only the first `N` kernels in the text, or all for 0")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show whole names and every file")
	_ = cmd.RegisterFlagCompletionFunc("allow-lost", completeGPU)
	completeNothing(cmd, "allow-spills", "allow-sgpr-spills", "allow-scratch", "allow-waves", "allow-growth", "top")
	return cmd
}

func (a *app) diff(ctx context.Context, paths []string, f *diffFlags) error {
	filter, err := f.filter.parse()
	if err != nil {
		return err
	}
	if f.allow.Lost, err = flagTargets("--allow-lost", f.lost); err != nil {
		return err
	}
	if err := f.html.check(paths); err != nil {
		return err
	}
	var sides [2]*kernels.Table
	for i, path := range paths {
		if sides[i], err = a.readBuild(ctx, path, filter); err != nil {
			return err
		}
		if len(sides[i].Files) == 0 && len(sides[i].Problems) > 0 {
			return sides[i].Problems[0]
		}
	}
	oldName, newName := redact.URL(paths[0]), redact.URL(paths[1])
	d := kernels.Compare(sides[0], sides[1], filter, f.allow)
	if len(d.Sizes) == 0 {
		return fmt.Errorf("there is nothing to compare: neither %s nor %s has %s", oldName, newName,
			strings.TrimSuffix("AMD GPU code for "+strings.Join(f.filter.gpus, " or "), " for "))
	}
	if a.json {
		err = text.DiffJSON(a.Stdout, d)
	} else {
		p := a.printer(a.Stdout)
		p.Diff(d, int(f.top), f.verbose)
		err = p.Flush()
	}
	if err != nil {
		return err
	}
	// What seems lost may only be unread, so a problem outranks a regression.
	status := a.reportProblems(d.Problems)
	if status == nil && d.Regressions().Any() {
		status = exitNo
	}
	return cmp.Or(a.writePage(ctx, f.html, func() *html.Page { return html.Diff(oldName+" → "+newName, d) }), status)
}

// readBuild reads one side of a diff.
func (a *app) readBuild(ctx context.Context, path string, filter kernels.Filter) (*kernels.Table, error) {
	if redact.IsURL(path) || path != "-" && !isSaved(path) {
		table, err := a.readKernels(ctx, []string{path}, filter)
		if err == nil && len(table.Files)+len(table.Builds)+len(table.Problems) == 0 {
			// As a build with no code, it would let anything pass.
			err = fmt.Errorf("%s: it is neither software with GPU code nor the output of 'gfxkit kernels --json'", redact.URL(path))
		}
		return table, err
	}
	defer a.busy("reading " + path)()
	var table *kernels.Table
	// Opening or reading a pipe cannot be cancelled, and Ctrl-C must still end the wait.
	done := make(chan error, 1)
	go func() {
		var err error
		table, err = a.readSaved(path)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		err = pathutil.UnwrapPathError(err)
		if path == "-" {
			path = standardInput
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return table, nil
	}
}

func (a *app) readSaved(path string) (*kernels.Table, error) {
	r := a.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // it was only read
		r = file
	}
	return kernels.ReadSaved(transform.NewReader(r, anyUnicode()))
}

// anyUnicode decodes what PowerShell writes for ">", which is UTF-16 or has a byte order mark.
func anyUnicode() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// isSaved reports whether a path is to be read as JSON. An empty file is, since a failed
// "gfxkit kernels --json >" leaves one, and that must not pass for a build with no code.
func isSaved(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir():
		return false
	case info.Mode()&fs.ModeNamedPipe != 0 || info.Size() == 0 || strings.EqualFold(filepath.Ext(path), ".json"):
		return true
	}
	start, _, _ := transform.Bytes(anyUnicode(), readStart(path))
	return bytes.HasPrefix(bytes.TrimSpace(start), []byte("{"))
}
