package cli

import (
	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
)

func (a *app) targetsCommand() *cobra.Command {
	var products bool
	cmd := &cobra.Command{
		Use:   "targets [NAME...]",
		Short: "Look up processors and products",
		Long: `Lists AMD's GPU processors, or describes those named. A name is a processor, alias,
generic target, target ID, family, product, code name or PCI id.`,
		Example: `  gfxkit targets                    every processor
  gfxkit targets 780M "RX 6700 XT"  which processor a product has
  gfxkit targets gfx11-generic      what a generic target covers
  gfxkit targets RDNA4 --products   the products of a family`,
		ValidArgsFunction: completeProcessor,
		RunE:              func(_ *cobra.Command, names []string) error { return a.targets(names, products) },
	}
	cmd.Flags().BoolVar(&products, "products", false, "list the products of each processor")
	return cmd
}

func (a *app) targets(names []string, products bool) error {
	result := report.FindTargets(names, products)
	if len(result.Processors) > 0 {
		if err := a.printAnswer(result, func(p *text.Printer) { p.Targets(result) }); err != nil {
			return err
		}
	}
	for _, err := range result.Errors {
		a.warn(err.Error())
	}
	return exitWith(result.Outcome())
}
