package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

type inspectFlags struct {
	html          htmlFlag
	format        string
	deep, verbose bool
}

func (a *app) inspectCommand() *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "List the GPU code in files, by target",
		Long: `List the GPU code in libraries, programs, object files, directories, packages and container
images. File types are detected by content, and linked libraries are not followed.

  target       the kind of GPU that code was compiled for, such as gfx1030
  code object  one compiled GPU binary, for one target; its size is given uncompressed
  bundle       an offload bundle, which packs the code objects for several targets together
  part         a library, program or directory of kernels that holds GPU code

It exits 2 if something could not be read.`,
		Example: `  gfxkit inspect /opt/rocm/lib/librocsparse.so
  gfxkit inspect ~/venv -v
  gfxkit inspect torch.whl --json
  gfxkit inspect libfoo.so --format targets`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.inspect(cmd.Context(), paths, &f) },
	}
	f.html.register(cmd)
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "list every part, with all its targets")
	cmd.Flags().BoolVar(&f.deep, "deep", false, "decompress offload bundles to check every code object's header")
	cmd.Flags().StringVar(&f.format, "format", "",
		"print in a `FORMAT` for another program: targets (one list, with commas)")
	completeValues(cmd, "format", string(report.TargetsFormat))
	return cmd
}

func (a *app) inspect(ctx context.Context, paths []string, f *inspectFlags) error {
	switch {
	case f.format != "" && f.format != string(report.TargetsFormat):
		return fmt.Errorf("unknown --format %s; the only format is %s", f.format, report.TargetsFormat)
	case f.format != "" && a.json:
		return errJSONAndFormat
	}
	if err := f.html.validate(paths); err != nil {
		return err
	}
	result, err := a.runner().Inspect(ctx, report.InspectRequest{Paths: paths, Deep: f.deep, Kernels: f.html.isSet()})
	if err != nil {
		return err
	}
	printErr := a.printInspect(result, f)
	if printErr == nil {
		a.warnOfProblems(result.Problems)
	}
	pageErr := a.writePage(ctx, f.html, func() *html.Page { return html.Inspect(redact.URLs(paths), result) })
	return cmp.Or(pageErr, printErr, exitWith(result.Outcome()))
}

func (a *app) printInspect(result *report.Inspect, f *inspectFlags) error {
	if f.format == "" {
		return a.printAnswer(result, func(p *text.Printer) { p.Inspect(result, f.verbose) })
	}
	list, warnings := result.TargetList()
	a.warn(warnings...)
	_, err := io.WriteString(a.Stdout, list)
	return err
}
