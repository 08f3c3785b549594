package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
)

func (a *app) inspectCommand() *cobra.Command {
	var verbose, deep bool
	var htmlFile htmlFlag
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "List the GPU code in files, by target",
		Long: `List the GPU code in libraries, programs, objects, folders, packages and images:
for each target, its code objects, their uncompressed bytes, and its share of them.
Files are told by their contents. What they link is not followed.

The exit status is 2 if anything could not be read.`,
		Example: `  gfxkit inspect /opt/rocm/lib/librocsparse.so
  gfxkit inspect ~/venv -v
  gfxkit inspect torch.whl --json`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := htmlFile.check(paths); err != nil {
				return err
			}
			opts, done := a.scanOptions()
			opts.NoDeps, opts.AllFiles, opts.AllTargets, opts.Kernels = true, true, deep || htmlFile != "", htmlFile != ""
			inv, err := scan.Scan(cmd.Context(), paths, opts)
			done()
			if err != nil {
				return err
			}
			status := a.showListing(listing.New(inv), verbose)
			return cmp.Or(a.writePage(cmd.Context(), htmlFile, func() *html.Page {
				return html.Kernels("inspect", redact.URLs(paths), kernels.New(inv, kernels.Filter{}), kernels.Block{})
			}), status)
		},
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "list every part, with all its targets")
	cmd.Flags().BoolVar(&deep, "deep", false, "inflate compressed bundles to check the header of every code object")
	htmlFile.register(cmd)
	return cmd
}

func (a *app) showListing(l *listing.Listing, verbose bool) error {
	object := struct {
		Schema int `json:"schema"`
		*listing.Listing
	}{text.Schema, l}
	if err := answer(a, object, func(p *text.Printer) { p.Listing(l, verbose) }); err != nil {
		return err
	}
	return a.reportProblems(l.Problems)
}

// problemsOnScreen keeps a folder of damaged kernels from burying the answer.
const problemsOnScreen = 20

// reportProblems prints the problems, unless the JSON has them, and returns exitUnknown if there are any.
func (a *app) reportProblems(problems []inventory.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	if !a.json {
		shown := problems[:min(len(problems), problemsOnScreen)]
		for _, problem := range shown {
			a.warn(text.Safe(problem.Error()))
		}
		if more := len(problems) - len(shown); more > 0 {
			a.warn("and " + english.Number(more) + " more; --json lists all")
		}
	}
	return exitUnknown
}
