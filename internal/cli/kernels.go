package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/csv"
	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

type kernelsFlags struct {
	filter       filterFlags
	html         htmlFlag
	block        kernels.Block
	sort         string
	top          uint
	csv, verbose bool
}

func (a *app) kernelsCommand() *cobra.Command {
	var f kernelsFlags
	cmd := &cobra.Command{
		Use:   "kernels PATH...",
		Short: "List kernels with their registers, spills and occupancy",
		Long: `List the kernels (functions that run on the GPU) in built files, with the resources that they
use. The text shows a summary and the worst kernels; --json, --csv and --html list them all.

  VGPR, AGPR, SGPR  vector registers (AGPRs included), accumulation and scalar registers
  LDS               bytes of local data share (shared memory) for each block
  SCRATCH           bytes of private memory for each thread; + means more at run time
  SPILL V/S         VGPRs and SGPRs that did not fit in registers, which costs time
  WAVE              threads in a wave (wavefront): 32 or 64
  BLOCK             the largest block (work-group) that the kernel allows, or its fixed shape
  WAVES             occupancy: waves that fit on one SIMD unit at once, out of the maximum
  LIMIT             the resource that limits occupancy
  ADVICE            the cause of the spills and its cure, or what to save for one more wave

It exits 2 if something could not be read, or if a path is source code, which must be compiled first.`,
		Example: `  gfxkit kernels libfoo.so --spills
  gfxkit kernels libfoo.so --gpu MI300X --sort occupancy
  gfxkit kernels libfoo.so --name 'gemm.*half' --block 256 -v
  gfxkit kernels libfoo.so --json > baseline.json
  gfxkit kernels foo.whl --html kernels.html`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			req, err := f.request(cmd, paths, a.json)
			if err != nil {
				return err
			}
			return a.kernels(cmd.Context(), req, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func (f *kernelsFlags) register(cmd *cobra.Command) {
	f.filter.register(cmd)
	f.html.register(cmd)
	registerBlockFlags(cmd, &f.block)
	flags := cmd.Flags()
	flags.StringVar(&f.filter.spills, "spills", "",
		"only kernels that spill; --spills=vgpr or --spills=sgpr for one `KIND` of register")
	flags.Lookup("spills").NoOptDefVal = string(kernels.AnySpills)
	flags.StringVar(&f.sort, "sort", "",
		"sort by `KEY`s, worst first (-KEY for best first): vgprs, lds, occupancy, name or another column")
	flags.UintVar(&f.top, "top", defaultTop, "show only the first `N` kernels, or all for 0")
	flags.BoolVar(&f.csv, "csv", false, "print CSV")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show all details and the full name of each kernel")
	completeValues(cmd, "spills", string(kernels.AnySpills), string(kernels.VGPRSpills), string(kernels.SGPRSpills))
	completeValues(cmd, "sort", kernels.SortKeys()...)
	completeNothing(cmd, "top")
}

func (f *kernelsFlags) request(cmd *cobra.Command, paths []string, asJSON bool) (report.KernelsRequest, error) {
	req := report.KernelsRequest{Paths: paths, Top: rowLimit(f.top), Block: f.block}
	if cmd.Flags().Changed("dynamic-lds") && f.block.Size == 0 {
		return req, errors.New("--dynamic-lds needs --block")
	}
	if asJSON && f.csv {
		return req, errors.New("give --json or --csv, not both")
	}
	order, err := kernels.ParseOrder(cmp.Or(f.sort, "worst"))
	if err != nil {
		return req, fmt.Errorf("--sort: %w", err)
	}
	// By default a program gets all kernels in the order of their files, which a change of figures does not upset.
	forProgram := asJSON || f.csv
	if forProgram && !cmd.Flags().Changed("top") {
		req.Top = 0
	}
	if !forProgram || req.Top > 0 || f.sort != "" {
		req.Order = &order
	}
	if err := f.rejectDetachedSpillKind(paths); err != nil {
		return req, err
	}
	if req.Filter, err = f.filter.parse(); err != nil {
		return req, err
	}
	return req, f.html.validate(paths)
}

// rejectDetachedSpillKind catches "--spills vgpr". A flag whose value is optional cannot take the next argument.
func (f *kernelsFlags) rejectDetachedSpillKind(paths []string) error {
	if f.filter.spills != string(kernels.AnySpills) {
		return nil
	}
	for _, path := range paths {
		if _, isKind := kernels.ParseSpills(path); !isKind {
			continue
		}
		if _, err := os.Lstat(path); err != nil {
			return fmt.Errorf("there is no file %s; for that kind of spill, write --spills=%[1]s", path)
		}
	}
	return nil
}

func (a *app) kernels(ctx context.Context, req report.KernelsRequest, f *kernelsFlags) error {
	result, err := a.runner().Kernels(ctx, req)
	if err != nil {
		return err
	}
	switch {
	case a.json:
		err = json.WriteKernels(ctx, a.Stdout, result)
	case f.csv:
		err = csv.WriteKernels(ctx, a.Stdout, result)
	default:
		opts := text.KernelsOptions{SortedBy: f.sort, Verbose: f.verbose}
		err = a.printText(a.Stdout, func(p *text.Printer) { p.Kernels(result, opts) })
	}
	if err != nil {
		return err
	}
	a.warnOfProblems(result.Table.Problems)
	page := func() *html.Page { return html.Kernels(redact.URLs(req.Paths), result) }
	if err := a.writePage(ctx, f.html, page); err != nil {
		return err
	}
	return exitWith(result.Outcome())
}
