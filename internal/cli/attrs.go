package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
	"github.com/gfxkit/gfxkit/launch"
)

func (a *app) attrsCommand() *cobra.Command {
	var f attrsFlags
	cmd := &cobra.Command{
		Use:   "attrs [ATTRIBUTES... | FILE...]",
		Short: "Show the LLVM IR for kernel attributes, or read them from a built file",
		Long: `Print the LLVM IR that Clang 22 generates for a kernel's attributes, such as __launch_bounds__.
Write them as in source code. With --gpu, also print the limits that they set:

  WAVE            threads in a wave (wavefront): 32 or 64
  BLOCK           the block (work-group) sizes that the kernel allows
  VGPRS, SGPRS    the most vector and scalar registers that the compiler may use
  WAVES PER SIMD  the range of occupancy: waves that fit on one SIMD unit at once

For a file (LLVM IR text, SPIR-V, a code object, or anything that contains them), print each
kernel's attributes. - reads attributes or a file from standard input.

Clang's flags also work with one dash, as in Clang. It exits 2 if Clang would reject the input.`,
		Example: `  gfxkit attrs '__launch_bounds__(256, 4)' --gpu MI300X,gfx1100
  gfxkit attrs -D a=32 'amdgpu_max_num_work_groups(a, 2 * a)' -fno-offload-uniform-block
  gfxkit attrs --lang opencl -cl-std=CL2.0 '__attribute__((reqd_work_group_size(8, 8, 1)))'
  gfxkit attrs --triple spirv64-amd-amdhsa '[[clang::amdgpu_flat_work_group_size(32, 64)]]'
  gfxkit attrs libfoo.so --name gemm
  gfxkit attrs in.spv --set-max add=256 -o out.spv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := f.request(cmd, args)
			if err != nil {
				return err
			}
			if len(f.maxima) > 0 || f.output != "" {
				return a.setMaxima(cmd.Context(), req, &f)
			}
			return a.attrs(cmd.Context(), req, &f)
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) attrs(ctx context.Context, req report.AttrsRequest, f *attrsFlags) error {
	result, err := a.runner().Attrs(ctx, req)
	if err != nil {
		return withExcerpt(err)
	}
	if result.Source != nil {
		return a.printAnswer(result.Source, func(p *text.Printer) { p.SourceAttrs(result.Source) })
	}
	return a.printFileAttrs(result.Files, f)
}

func (a *app) printFileAttrs(result *report.FileAttrs, f *attrsFlags) error {
	err := a.printAnswer(result, func(p *text.Printer) { p.FileAttrs(result, rowLimit(f.top)) })
	a.warnOfProblems(result.Problems)
	return cmp.Or(err, exitWith(result.Outcome()))
}

// withExcerpt adds the line of source to an error in it, and names the flag that would help.
func withExcerpt(err error) error {
	sourceErr, ok := errors.AsType[*report.SourceError](err)
	if !ok {
		return err
	}
	var hint string
	switch {
	case errors.Is(err, launch.ErrUnboundName):
		hint = "; give it one with -D NAME=VALUE"
	case errors.Is(err, launch.ErrDefinition):
		hint = " with -D NAME=VALUE"
	}
	return multiline.Add(fmt.Errorf("%w%s", err, hint), text.Excerpt(sourceErr)...)
}

// setMaxima is attrs with --set-max. It writes a changed copy of a SPIR-V module, and prints the copy's attributes.
func (a *app) setMaxima(ctx context.Context, req report.AttrsRequest, f *attrsFlags) error {
	if len(req.Args) != 1 || len(f.maxima) == 0 || f.output == "" {
		return errors.New("to set a maximum, give one module, --set-max and -o: " +
			"gfxkit attrs in.spv --set-max 256 -o out.spv")
	}
	if req.SourceOnlyFlag != "" {
		return fmt.Errorf("--%s applies only to attributes in source code, not to --set-max", req.SourceOnlyFlag)
	}
	edit, err := report.OpenSPIRVEdit(req.Args[0], f.output, f.maxima)
	if err != nil {
		return err
	}
	defer edit.Close()
	if f.output == "-" {
		out := bufio.NewWriter(a.Stdout)
		return cmp.Or(edit.Write(out), out.Flush())
	}
	if err := atomicfile.Write(ctx, f.output, edit.Write); err != nil {
		return err
	}
	result, err := edit.ReadOutput(req)
	if err != nil || result == nil {
		return err
	}
	return a.printFileAttrs(result, f)
}
