package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/target"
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
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, p := range target.Processors() {
				names = append(names, cobra.CompletionWithDesc(string(p), string(p.Family())))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, names []string) error { return a.targets(names, products) },
	}
	cmd.Flags().BoolVar(&products, "products", false, "list the products of each processor")
	return cmd
}

func (a *app) targets(names []string, products bool) error {
	found, errs := findTargets(names)
	// A product's name that was typed without quotes arrives in pieces.
	if len(errs) > 0 && len(names) > 1 {
		if whole, wholeErrs := findTargets([]string{strings.Join(names, " ")}); len(wholeErrs) == 0 && isOneName(names, whole[0]) {
			found, errs = whole, nil
		}
	}
	if len(names) == 0 {
		for _, p := range target.Processors() {
			found = append(found, text.FoundTarget{Processor: p})
		}
	}
	if len(found) > 0 {
		if err := answer(a, text.TargetsJSON(found, products), func(p *text.Printer) { p.Targets(found, products) }); err != nil {
			return err
		}
	}
	for _, err := range errs {
		a.warn(err.Error())
	}
	if len(errs) > 0 {
		return exitUnknown
	}
	return nil
}

// isOneName reports whether no piece names something other than the whole does.
func isOneName(pieces []string, whole text.FoundTarget) bool {
	return whole.Product.Name != "" && !slices.ContainsFunc(pieces, func(piece string) bool {
		id, product, err := target.Find(piece)
		return err == nil && product.Name == "" && id.Processor != whole.Processor
	})
}

func findTargets(names []string) (found []text.FoundTarget, errs []error) {
	for _, name := range names {
		if members := familyMembers(name); len(members) > 0 {
			found = append(found, members...)
			continue
		}
		id, product, err := target.Find(name)
		// Which processor a product has is no doubt, even where ROCm takes it for another.
		var onLinux target.Processor
		if doubt, ok := errors.AsType[*target.AmbiguousError](err); ok && doubt.BySystem {
			product, onLinux = doubt.Candidates[0], doubt.Candidates[1].Processor
			id, err = target.ID{Processor: product.Processor}, nil
		}
		switch {
		case err != nil && target.ISAOf(name) != target.ISA{}: // generic and generic-hsa
			found = append(found, text.FoundTarget{Asked: name, Processor: target.Processor(name)})
		case err != nil:
			errs = append(errs, err)
		case id.Processor == target.SPIRV:
			errs = append(errs, fmt.Errorf("%s is not a processor: it is SPIR-V code, which the runtime compiles for the GPU that it finds", id))
		case !id.Processor.Known():
			errs = append(errs, fmt.Errorf("%s is not a known processor; if it is a new one, use a newer gfxkit", id.Processor))
		default:
			found = append(found, text.FoundTarget{Asked: name, Processor: id.Processor, Product: product, OnLinux: onLinux})
		}
	}
	return found, errs
}

func familyMembers(name string) (members []text.FoundTarget) {
	for _, p := range target.Processors() {
		if !p.IsGeneric() && strings.EqualFold(string(p.Family()), strings.ReplaceAll(name, " ", "")) {
			members = append(members, text.FoundTarget{Processor: p})
		}
	}
	return members
}
