package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

type occupancyJSON struct {
	Schema       int              `json:"schema"`
	Processor    target.Processor `json:"processor"`
	VGPRs        int              `json:"vgprs"`
	AGPRs        int              `json:"agprs"`
	SGPRs        int              `json:"sgprs"`
	LDSBytes     int              `json:"lds_bytes"`
	WaveSize     int              `json:"wave_size"`
	CUMode       bool             `json:"cu_mode"`
	MaxBlock     int              `json:"max_flat_workgroup_size"`
	WavesPerSIMD int              `json:"waves_per_simd"`
	MostWaves    int              `json:"max_waves_per_simd"`
	LimitedBy    launch.Limiter   `json:"limited_by"`
	ToGain       launch.Savings   `json:"to_gain,omitzero"`
	Launch       *kernels.Launch  `json:"launch,omitzero"`
	// Launches lists the usual block sizes, if none was given.
	Launches []*kernels.Launch `json:"launches,omitempty"`
}

func (a *app) occupancyCommand() *cobra.Command {
	var gpus []string
	var kernel codeobject.Kernel
	var block blockFlags
	cmd := &cobra.Command{
		Use:   "occupancy --gpu GPU --vgprs N",
		Short: "Work out occupancy from registers, LDS and block size",
		Long: `Give the occupancy that the compiler would print, and beside it that of a launch, which
counts whole blocks and the steps in which LDS is handed out. It exits 1 if the launch
cannot happen. For the kernels of a built file, use 'gfxkit kernels --block'.`,
		Example: `  gfxkit occupancy --gpu MI250X --vgprs 72
  gfxkit occupancy --gpu gfx1100 --vgprs 100 --lds 16K --block 16x16
  gfxkit occupancy --gpu gfx942 --vgprs 128 --agprs 64 --block 256 --dynamic-lds 32K`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("occupancy reads no file; try 'gfxkit kernels %s --block 256'", args[0])
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(gpus) == 0 || !cmd.Flags().Changed("vgprs") {
				return errors.New("occupancy needs --gpu and --vgprs, as in 'gfxkit occupancy --gpu gfx90a --vgprs 72'")
			}
			ids, err := flagTargets("--gpu", gpus)
			if err != nil {
				return err
			}
			if len(ids) != 1 {
				return errors.New("occupancy takes one GPU at a time, as each gets its own registers from the compiler")
			}
			return a.occupancy(ids[0].Processor, &kernel, block.Block)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&gpus, "gpu", nil, "the `GPU`: processor, target ID, product or PCI id")
	flags.Var((*countValue)(&kernel.VGPRs), "vgprs", "`N` vector registers; a count from 'gfxkit kernels' already includes the AGPRs")
	flags.Var((*countValue)(&kernel.AGPRs), "agprs", "`N` accumulation registers besides those")
	flags.Var((*countValue)(&kernel.SGPRs), "sgprs", "`N` scalar registers, VCC and the like included")
	flags.Var((*bytesValue)(&kernel.LDSBytes), "lds", "static LDS in `BYTES`, such as 4096 or 4K")
	flags.Var((*blockValue)(&kernel.MaxBlock), "max-block", "the largest `SIZE` that the kernel allows, as in __launch_bounds__ (default: --block, or 1024)")
	flags.Var((*countValue)(&kernel.WaveSize), "wave", "the wave `SIZE`, 32 or 64 (default: the compiler's for that GPU)")
	flags.BoolVar(&kernel.CUMode, "cu-mode", false, "the kernel is built with -mcumode")
	block.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("gpu", completeGPU)
	_ = cmd.RegisterFlagCompletionFunc("wave", cobra.FixedCompletions([]string{"32", "64"}, cobra.ShellCompDirectiveNoFileComp))
	completeNothing(cmd, "vgprs", "agprs", "sgprs", "lds", "max-block")
	return cmd
}

func (a *app) occupancy(p target.Processor, k *codeobject.Kernel, block kernels.Block) error {
	row, err := kernels.Suppose(p, k, block.Size)
	if err != nil {
		return err
	}
	object := occupancyJSON{
		Schema: text.Schema, Processor: p, VGPRs: row.VGPRs, AGPRs: row.AGPRs, SGPRs: row.SGPRs, LDSBytes: row.LDSBytes,
		WaveSize: row.WaveSize, CUMode: row.CUMode, MaxBlock: row.MaxBlock, MostWaves: p.Limits().WavesPerSIMD,
		WavesPerSIMD: row.Compiler.WavesPerSIMD, LimitedBy: row.Compiler.LimitedBy, ToGain: row.Compiler.ToGain, Launch: row.Launch(block),
	}
	for size := row.WaveSize; block.Size == 0 && size < 2*max(row.MaxBlock, row.WaveSize); size *= 2 {
		object.Launches = append(object.Launches, row.Launch(kernels.Block{Size: min(size, row.MaxBlock), DynamicLDS: block.DynamicLDS}))
	}
	err = answer(a, object, func(out *text.Printer) { out.Occupancy(row, block, object.Launches) })
	if object.Launch != nil && object.Launch.Refusal != "" {
		return cmp.Or(err, error(exitNo))
	}
	return err
}
