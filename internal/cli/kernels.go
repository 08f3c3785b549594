package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/html"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// rowsOnAScreen is how many kernels the text shows unless --top says otherwise.
const rowsOnAScreen = 20

type kernelsFlags struct {
	filter       filterFlags
	block        blockFlags
	html         htmlFlag
	sort         string
	top          uint
	csv, verbose bool
}

func (a *app) kernelsCommand() *cobra.Command {
	var f kernelsFlags
	cmd := &cobra.Command{
		Use:   "kernels PATH...",
		Short: "List kernels with their registers, spills and occupancy",
		Long: `List the kernels in built files, with their registers, LDS, scratch, spills, launch
limits and occupancy. The text is a summary and the worst few; --json, --csv and --html
give all. It exits 2 if something could not be read.`,
		Example: `  gfxkit kernels libfoo.so --spills
  gfxkit kernels libfoo.so --gpu MI300X --sort occupancy
  gfxkit kernels libfoo.so --name 'gemm.*half' --block 256 -v
  gfxkit kernels libfoo.so --json > baseline.json
  gfxkit kernels foo.whl --html kernels.html`,
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !cmd.Flags().Changed("top") && (a.json || f.csv) {
				f.top = 0
			}
			if err := f.block.check(cmd); err != nil {
				return err
			}
			return a.kernels(cmd.Context(), paths, &f)
		},
	}
	f.filter.register(cmd)
	f.block.register(cmd)
	f.html.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.filter.spills, "spills", "", "only kernels that spill; --spills=vgpr or --spills=sgpr for one `KIND` of register")
	flags.Lookup("spills").NoOptDefVal = string(kernels.AnySpills)
	flags.StringVar(&f.sort, "sort", "", "sort by `KEY`s, worst first, or best first after a minus: vgprs, lds, occupancy, name and the other columns")
	flags.UintVar(&f.top, "top", rowsOnAScreen, "show only the first `N` kernels, or all for 0")
	flags.BoolVar(&f.csv, "csv", false, "print CSV")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every fact and the whole name of each kernel")
	_ = cmd.RegisterFlagCompletionFunc("spills", cobra.FixedCompletions([]string{"any", "vgpr", "sgpr"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("sort", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return kernels.SortKeys(), cobra.ShellCompDirectiveNoFileComp
	})
	completeNothing(cmd, "top")
	return cmd
}

func completeNothing(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.NoFileCompletions) // fails only for a flag that does not exist
	}
}

func (a *app) kernels(ctx context.Context, paths []string, f *kernelsFlags) error {
	if a.json && f.csv {
		return errors.New("give --json or --csv, not both")
	}
	order, err := kernels.ParseOrder(cmp.Or(f.sort, "worst"))
	if err != nil {
		return fmt.Errorf("--sort: %w", err)
	}
	for _, path := range paths {
		// A flag whose value may be left out cannot take the next word.
		if _, isKind := parseSpills(path); isKind && f.filter.spills == string(kernels.AnySpills) {
			if _, err := os.Lstat(path); err != nil {
				return fmt.Errorf("there is no file %s; for that kind of spill, write --spills=%[1]s", path)
			}
		}
	}
	filter, err := f.filter.parse()
	if err != nil {
		return err
	}
	if err := f.html.check(paths); err != nil {
		return err
	}
	table, err := a.readKernels(ctx, paths, filter)
	if err != nil {
		return err
	}
	done := a.busy("demangling")
	listing := text.KernelListing{Table: table, Rows: table.Rows, SortedBy: f.sort, Block: f.block.Block, Verbose: f.verbose}
	if f.top == 0 && f.sort == "" && (a.json || f.csv) {
		kernels.Demangle(listing.Rows) // the order of the files, which a change of figures does not upset
	} else {
		listing.Rows = table.First(int(min(f.top, uint(len(table.Rows)))), order)
	}
	done()
	switch {
	case a.json:
		err = text.KernelsJSON(ctx, a.Stdout, listing)
	case f.csv:
		err = text.KernelsCSV(ctx, a.Stdout, listing)
	default:
		p := a.printer(a.Stdout)
		p.Kernels(listing)
		err = p.Flush()
	}
	if err != nil {
		return err
	}
	status := a.reportProblems(table.Problems)
	return cmp.Or(a.writePage(ctx, f.html, func() *html.Page {
		return html.Kernels("kernels", redact.URLs(paths), table, f.block.Block)
	}), status)
}

// readKernels reads the files that inspect would list, with the kernels that the filter may pick.
func (a *app) readKernels(ctx context.Context, paths []string, filter kernels.Filter) (*kernels.Table, error) {
	opts, done := a.scanOptions()
	defer done()
	opts.Kernels, opts.NoDeps, opts.AllFiles, opts.AllTargets = true, true, true, len(filter.GPUs) == 0
	for _, gpu := range filter.GPUs {
		opts.Targets = append(opts.Targets, gpu.Processor)
		if generic := gpu.Processor.Generic(); generic != "" {
			opts.Targets = append(opts.Targets, generic)
		}
	}
	inv, err := scan.Scan(ctx, paths, opts)
	if err != nil {
		return nil, err
	}
	table := kernels.New(inv, filter)
	if table.Total > manyKernels {
		a.setGC(frugalGC)
	}
	return table, nil
}

// filterFlags are the flags that pick kernels.
type filterFlags struct {
	gpus         []string
	name, spills string
}

// register adds --gpu and --name.
func (f *filterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.gpus, "gpu", nil, "only code for this `GPU`: processor, target ID, product or PCI id (repeat it, or use commas)")
	cmd.Flags().StringVar(&f.name, "name", "", "only kernels whose name, mangled or not, matches `REGEXP`")
	_ = cmd.RegisterFlagCompletionFunc("gpu", completeGPU)
	completeNothing(cmd, "name")
}

func (f *filterFlags) parse() (filter kernels.Filter, err error) {
	var known bool
	if filter.Spills, known = parseSpills(f.spills); !known && f.spills != "" {
		return filter, fmt.Errorf("--spills=%s: the kinds are any, vgpr and sgpr", f.spills)
	}
	if f.name != "" {
		if filter.Name, err = regexp.Compile(f.name); err != nil {
			return filter, fmt.Errorf("--name: %w", err)
		}
	}
	filter.GPUs, err = flagTargets("--gpu", f.gpus)
	return filter, err
}

func parseSpills(text string) (kind kernels.Spills, known bool) {
	kind = kernels.Spills(strings.TrimSuffix(strings.ToLower(text), "s"))
	return kind, slices.Contains([]kernels.Spills{kernels.AnySpills, kernels.VGPRSpills, kernels.SGPRSpills}, kind)
}

// flagTargets reads lists of GPUs. Unlike a GPU to judge, one may be a generic target or SPIR-V.
func flagTargets(flag string, lists []string) ([]target.ID, error) {
	var ids []target.ID
	for _, list := range lists {
		names, err := splitGPUs(flag, list)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			id, _, err := target.Find(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// blockFlags are the flags that describe a launch.
type blockFlags struct{ kernels.Block }

func (f *blockFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var((*blockValue)(&f.Size), "block", "also give the occupancy of a launch with blocks of this `SIZE`, such as 256 or 16x16")
	cmd.Flags().Var((*bytesValue)(&f.DynamicLDS), "dynamic-lds", "the launch's dynamic LDS in `BYTES`, such as 4096 or 4K")
	completeNothing(cmd, "block", "dynamic-lds")
}

func (f *blockFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("dynamic-lds") && f.Size == 0 {
		return errors.New("--dynamic-lds belongs to a launch; give --block too")
	}
	return nil
}
