package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

type attrsFlags struct {
	options  launch.Options
	bindings []launch.Binding
	gpus     []target.ID
	mode     launch.Mode
	name     *regexp.Regexp
	top      uint
	maxima   []string
	output   string
	// sourceFlag and fileFlag name a flag that was given and suits only attributes, or only files.
	sourceFlag, fileFlag string

	gpuLists, archLists []string
}

// clangSpellings lists the flags that Clang writes with one dash, each with our name for it.
var clangSpellings = [...][2]string{
	{"foffload-uniform-block", ""}, {"fno-offload-uniform-block", ""}, {"cl-std", ""},
	{"cl-uniform-work-group-size", "foffload-uniform-block"},
	{"mwavefrontsize64", ""}, {"mno-wavefrontsize64", ""}, {"mcumode", ""}, {"mno-cumode", ""},
	{"triple", ""}, {"target", "triple"}, {"target-cpu", "offload-arch"}, {"mcpu", "offload-arch"},
}

// withClangSpellings gives Clang's flags a second dash in the arguments of attrs, as
// the flag parser would take "-mcumode" for a row of one-letter flags.
func withClangSpellings(args []string) []string {
	args = append([]string{}, args...) // cobra reads os.Args in place of a nil list
	command := slices.IndexFunc(args, func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, cobra.ShellCompRequestCmd)
	})
	if command < 0 || args[command] != "attrs" {
		return args
	}
	for i := command; i < len(args) && args[i] != "--"; i++ {
		flag, _, _ := strings.Cut(args[i], "=")
		for _, spelling := range clangSpellings {
			if flag == "-"+spelling[0] || flag == "--"+spelling[0] {
				args[i] = "--" + cmp.Or(spelling[1], spelling[0]) + args[i][len(flag):]
			}
		}
	}
	return args
}

func (f *attrsFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	// As in Clang, the last of two opposite flags wins.
	toggle := func(name, usage string, set func()) {
		flags.BoolFunc(name, usage, func(value string) error {
			if value != "true" {
				return errors.New("it takes no value")
			}
			set()
			return nil
		})
	}
	complete := func(name string, values ...string) {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
	flags.StringArrayVar(&f.gpuLists, "gpu", nil, "add what the attributes mean on this `GPU` (repeat it, or use commas)")
	flags.FuncP("lang", "x", "the `LANGUAGE`: hip (the default), cuda or opencl", f.setLanguage)
	flags.StringVar((*string)(&f.options.Triple), "triple", "", "the target's `TRIPLE` (default "+string(launch.AMDGCN)+", and "+string(launch.NVPTX)+" for cuda)")
	flags.FuncP("define", "D", "bind `NAME=VALUE`, as a template's parameter is bound", func(text string) error {
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue {
			value = "1"
		}
		f.bindings = append(f.bindings, launch.Binding{Name: name, Value: value})
		return nil
	})
	flags.BoolVar(&f.options.DeviceFunction, "device", false, "the function is not a kernel")
	flags.Func("gpu-max-threads-per-block", "HIP's default for the largest block, `N` (default 1024)", func(text string) error {
		n, err := parseBlockMaximum(text)
		f.options.MaxThreadsPerBlock = &n
		return err
	})
	toggle("foffload-uniform-block", "the grid is whole blocks", func() { f.options.UniformBlock = new(true) })
	toggle("fno-offload-uniform-block", "the grid need not be whole blocks", func() { f.options.UniformBlock = new(false) })
	flags.StringVar(&f.options.OpenCLStandard, "cl-std", "", "the `VERSION` of OpenCL (default CL1.2)")
	flags.StringArrayVar(&f.archLists, "offload-arch", nil, "the `PROCESSOR`: AMD's as for --gpu, amdgcnspirv, or NVIDIA's such as sm_90")
	toggle("mwavefrontsize64", "budget for waves of 64", func() { f.mode.WaveSize = 64 })
	toggle("mno-wavefrontsize64", "budget for the GPU's default waves", func() { f.mode.WaveSize = 0 })
	toggle("mcumode", "budget for CU mode", func() { f.mode.CUMode = true })
	toggle("mno-cumode", "budget for WGP mode, the default where there is one", func() { f.mode.CUMode = false })
	flags.Func("name", "in a file, only kernels whose name, mangled or not, matches `REGEXP`", func(text string) (err error) {
		f.name, err = regexp.Compile(text)
		return err
	})
	flags.UintVar(&f.top, "top", rowsOnAScreen, "show only the first `N` kernels of the files as text, or all for 0")
	flags.StringArrayVar(&f.maxima, "set-max", nil, "in a SPIR-V module, set the largest block: `[KERNEL=]N`, for every kernel if none is named")
	flags.StringVarP(&f.output, "output", "o", "", "the new `FILE` that --set-max writes")

	_ = cmd.RegisterFlagCompletionFunc("gpu", completeGPU)
	_ = cmd.RegisterFlagCompletionFunc("offload-arch", completeGPU)
	complete("lang", string(launch.HIP), string(launch.CUDA), string(launch.OpenCL))
	complete("triple", string(launch.AMDGCN), string(launch.SPIRV), string(launch.NVPTX), "x86_64-unknown-linux-gnu")
	complete("cl-std", "CL1.2", "CL2.0", "CL3.0", "CLC++2021")
	completeNothing(cmd, "define", "gpu-max-threads-per-block", "name", "top", "set-max")
}

func (f *attrsFlags) setLanguage(name string) error {
	switch name = strings.ToLower(name); name {
	case "cl": // as Clang's -x has it
		name = string(launch.OpenCL)
	case "cu":
		name = string(launch.CUDA)
	}
	f.options.Language = launch.Language(name)
	return nil
}

// parseBlockMaximum reads a number as Clang's driver does, where 010 is 8.
func parseBlockMaximum(text string) (uint32, error) {
	n, err := strconv.ParseUint(text, 0, 32)
	if err != nil || strings.Contains(text, "_") {
		return 0, errors.New("it is not a whole number from 0 to 4294967295")
	}
	return uint32(n), nil
}

func (f *attrsFlags) parse(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "lang", "triple", "define", "device", "gpu-max-threads-per-block", "foffload-uniform-block", "fno-offload-uniform-block", "cl-std":
			f.sourceFlag = flag.Name
		case "name", "top":
			f.fileFlag = flag.Name
		}
	})
	for _, list := range f.archLists {
		if strings.HasPrefix(list, "sm_") {
			f.options.NVIDIAArch, f.options.Triple = list, cmp.Or(f.options.Triple, launch.NVPTX)
		} else {
			f.gpuLists = append(f.gpuLists, list)
		}
	}
	ids, err := flagTargets("--gpu", f.gpuLists)
	for _, id := range ids {
		switch {
		case id.Processor == target.SPIRV:
			f.options.Triple, f.sourceFlag = cmp.Or(f.options.Triple, launch.SPIRV), "offload-arch=amdgcnspirv"
		case !id.Processor.Known():
			return fmt.Errorf("--gpu: %s is not a known processor; if it is a new one, use a newer gfxkit", id)
		case id.Processor.Arch() != target.AMDGCN:
			return fmt.Errorf("--gpu: %s has no budgets; they are known from gfx600 on", id)
		case !slices.Contains(f.gpus, id):
			f.gpus = append(f.gpus, id)
		}
	}
	return err
}
