package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

func (a *app) attrsCommand() *cobra.Command {
	var f attrsFlags
	cmd := &cobra.Command{
		Use:   "attrs [ATTRIBUTES... | FILE...]",
		Short: "Lower kernel attributes as Clang does, or read them back from a file",
		Long: `Print the LLVM IR that Clang 22 makes of a kernel's attributes and, with --gpu, the
registers and occupancy that they leave it. Give them as they stand in source.

For a file (LLVM IR text, SPIR-V, a code object, or anything that holds them), print each
kernel's attributes. - reads attributes or a file from standard input.

Clang's flags can be written as Clang takes them, with one dash. What Clang refuses exits 2.`,
		Example: `  gfxkit attrs '__launch_bounds__(256, 4)' --gpu MI300X,gfx1100
  gfxkit attrs -D a=32 'amdgpu_max_num_work_groups(a, 2 * a)' -fno-offload-uniform-block
  gfxkit attrs --lang opencl -cl-std=CL2.0 '__attribute__((reqd_work_group_size(8, 8, 1)))'
  gfxkit attrs --triple spirv64-amd-amdhsa '[[clang::amdgpu_flat_work_group_size(32, 64)]]'
  gfxkit attrs libfoo.so --name gemm
  gfxkit attrs in.spv --set-max add=256 -o out.spv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.parse(cmd); err != nil {
				return err
			}
			return a.attrs(cmd.Context(), args, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) attrs(ctx context.Context, args []string, f *attrsFlags) error {
	if len(f.maxima) > 0 || f.output != "" {
		return a.setSPIRVMaxima(ctx, args, f)
	}
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !namesFile(arg) })
	switch {
	case len(paths) == 0:
		return a.lowerAttributes(strings.Join(args, " "), f)
	case len(paths) < len(args):
		return fmt.Errorf("give attributes or files, not both; %q names a file, and another argument does not", redact.URL(paths[0]))
	}
	return a.readAttributes(ctx, paths, f)
}

// namesFile also takes what looks like a path, so that a missing file is reported as one.
func namesFile(arg string) bool {
	if _, err := os.Lstat(arg); err == nil || arg == "-" || redact.IsURL(arg) {
		return true
	}
	if !strings.Contains(arg, "(") {
		return strings.ContainsAny(arg, `./\`)
	}
	extension := filepath.Ext(arg)
	return len(extension) > 1 && !strings.Contains(arg, "// ") && !strings.ContainsFunc(extension[1:], func(r rune) bool { return !unicode.IsLetter(r) })
}

func (a *app) lowerAttributes(source string, f *attrsFlags) error {
	if f.fileFlag != "" {
		return fmt.Errorf("--%s picks among the kernels of a file, and no file is named", f.fileFlag)
	}
	lowered, err := launch.LowerSource(f.options, source, f.bindings...)
	if err != nil {
		return withExcerpt(err, source)
	}
	if len(f.gpus) > 0 && !isForAMD(lowered.Triple) {
		return fmt.Errorf("--gpu names an AMD GPU, and the triple is %s; use --triple %s", lowered.Triple, launch.AMDGCN)
	}
	limits, err := limitsOn(f.gpus, f.mode, lowered.IR)
	if err != nil {
		return err
	}
	if len(f.gpus) > 0 {
		lowered.Warnings = append(lowered.Warnings, lowered.Lost...) // there they are requests that are dropped
	}
	limits.Warnings = append(append([]string{}, lowered.Warnings...), limits.Warnings...)
	object := text.Lowering{Schema: text.Schema, Triple: lowered.Triple, KernelLimits: limits, Lost: append([]string{}, lowered.Lost...)}
	return answer(a, object, func(p *text.Printer) { p.Lowering(object) })
}

// isForAMD takes IR with no triple too, as tests of LLVM leave it to the command line.
func isForAMD(triple launch.Triple) bool {
	return triple == "" || strings.HasPrefix(string(triple), "amdgcn") || strings.HasPrefix(string(triple), "spirv")
}

// limitsOn adds to ir what it means on each GPU.
func limitsOn(gpus []target.ID, mode launch.Mode, ir launch.IR) (text.KernelLimits, error) {
	limits := text.KernelLimits{Attributes: ir.Attributes, Metadata: ir.Metadata, Warnings: []string{}}
	for _, gpu := range gpus {
		b, err := ir.Budget(gpu, mode)
		if err != nil {
			return limits, err
		}
		limits.Budgets = append(limits.Budgets, text.Budget{
			Target: gpu, WaveSize: b.WaveSize, MinBlock: b.MinBlock, MaxBlock: b.MaxBlock,
			VGPRs: b.VGPRs, SGPRs: b.SGPRs, MinWaves: b.MinWaves, MaxWaves: b.MaxWaves,
		})
		for _, line := range b.Unmet {
			limits.Warnings = append(limits.Warnings, fmt.Sprintf("on %s, %s", gpu, line))
		}
	}
	return limits, nil
}

// withExcerpt shows the place of a fault in its line, as a compiler does.
func withExcerpt(err error, source string) error {
	fault, ok := errors.AsType[*launch.AttributeError](err)
	if !ok || fault.Line == 0 {
		return err
	}
	for range fault.Line - 1 {
		_, source, _ = strings.Cut(source, "\n")
	}
	source, _, _ = strings.Cut(source, "\n")
	line := []rune(strings.TrimSuffix(source, "\r"))
	const reach = 60
	at := min(fault.Column-1, len(line))
	shown := func(runes []rune) string { return text.Safe(strings.ReplaceAll(string(runes), "\t", " ")) }
	before, after := shown(line[max(at-reach, 0):at]), shown(line[at:min(at+reach, len(line))])
	hint := ""
	if errors.Is(err, launch.ErrUnboundName) {
		hint = "; give it one with -D NAME=VALUE"
	} else if errors.Is(err, launch.ErrDefinition) {
		hint = " with -D NAME=VALUE"
	}
	return fmt.Errorf("%w%s\n  %s%s\n  %s^", err, hint, before, after, strings.Repeat(" ", len([]rune(before))))
}
