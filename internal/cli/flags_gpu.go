package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// The kinds of name that --gpu takes, for its help.
const (
	gpuUsage     = "a target (gfx1030), product, CPU or PCI ID"
	gpuListUsage = "a target (gfx1030), family (RDNA3), product, CPU or PCI ID (repeat it, or give a list)"
)

// gpuFlags are the flags that say which GPUs a command is about.
type gpuFlags struct {
	gpus, machines, env, unset []string
}

// register adds --gpu, --machine, --env and --unset.
func (f *gpuFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.gpus, "gpu", nil, "assume this `GPU`, as the only one: "+gpuListUsage)
	completeWith(cmd, completeGPU, "gpu")
	f.registerMachine(cmd)
}

// registerMachine adds all but --gpu.
func (f *gpuFlags) registerMachine(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.machines, "machine", nil, "read the GPUs from `PATH`: output of 'detect --json', "+
		"a tool such as rocminfo, a program's log, a KFD topology directory, or - for standard input; "+
		"for a fleet, a directory of those, or the output of pdsh or clush")
	flags.StringArrayVar(&f.env, "env", nil,
		"assume an environment variable, as `NAME=VALUE`, such as HSA_OVERRIDE_GFX_VERSION=10.3.0")
	flags.StringArrayVar(&f.unset, "unset", nil, "assume that the environment variable `NAME` is not set")

	names := []string{
		device.EnvOverride, device.EnvXNACK, device.EnvROCrVisible, device.EnvHIPVisible, device.EnvCUDAVisible,
	}
	assignments := make([]string, len(names))
	for i, name := range names {
		assignments[i] = name + "="
	}
	const awaitValue = cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	completeWith(cmd, cobra.FixedCompletions(assignments, awaitValue), "env")
	completeValues(cmd, "unset", names...)
}

func (f *gpuFlags) parse() (report.MachineSelection, error) {
	env, err := f.parseEnv()
	if err != nil {
		return report.MachineSelection{}, err
	}
	named, err := parseNamedGPUs(f.gpus)
	return report.MachineSelection{Named: named, Paths: f.machines, Env: env}, err
}

func (f *gpuFlags) parseEnv() (report.EnvChanges, error) {
	for _, entry := range f.env {
		if name, _, ok := environ.Split(entry); !ok || name == "" {
			return report.EnvChanges{},
				fmt.Errorf("--env %s: write NAME=VALUE, such as %s=10.3.0", entry, device.EnvOverride)
		}
	}
	return report.EnvChanges{Set: environ.Map(f.env), Unset: f.unset}, nil
}

// parseNamedGPUs returns a machine for each distinct GPU in the values of --gpu.
func parseNamedGPUs(lists []string) ([]device.Machine, error) {
	all, err := parseEachGPU(lists)
	var machines []device.Machine
	for _, m := range all {
		if !slices.ContainsFunc(machines, func(other device.Machine) bool { return other.Name == m.Name }) {
			machines = append(machines, m)
		}
	}
	return machines, err
}

// parseEachGPU returns a machine for each name in the values of --gpu, in order.
func parseEachGPU(lists []string) ([]device.Machine, error) {
	return parseGPULists("--gpu", lists, soldMembers, device.ForGPU)
}

// parseTargets reads a flag's lists of GPUs. Unlike a GPU to judge, one may be a generic target or SPIR-V.
func parseTargets(flag string, lists []string) ([]target.ID, error) {
	return parseGPULists(flag, lists, soldMembers, findTarget)
}

// parseTargetFilter is parseTargets for a flag that selects code, where a family includes its retired processors.
func parseTargetFilter(flag string, lists []string) ([]target.ID, error) {
	return parseGPULists(flag, lists, target.FindFamily, findTarget)
}

func findTarget(name string) (target.ID, error) {
	id, _, err := target.Find(name)
	return id, err
}

// parseGPULists parses each name in a flag's lists. A family stands for the processors that members returns.
func parseGPULists[T any](
	flag string, lists []string, members func(family string) []target.Processor, parse func(name string) (T, error),
) ([]T, error) {
	var names []string
	for _, list := range lists {
		items := target.SplitList(list)
		if len(items) == 0 {
			return nil, fmt.Errorf(`%s is empty; give a name such as gfx1100 or "RX 6700 XT"`, flag)
		}
		for _, name := range items {
			family := members(name)
			if len(family) == 0 {
				names = append(names, name)
			}
			for _, p := range family {
				names = append(names, string(p))
			}
		}
	}
	var parsed []T
	for _, name := range names {
		gpu, err := parse(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		parsed = append(parsed, gpu)
	}
	return parsed, nil
}

// soldMembers returns a family's processors without those that are in no product, unless all are:
// software that lacks the retired gfx940 still runs on CDNA3.
func soldMembers(family string) []target.Processor {
	members := target.FindFamily(family)
	isSold := func(p target.Processor) bool { return len(p.Products()) > 0 }
	if sold := sliceutil.Filter(members, isSold); len(sold) > 0 {
		return sold
	}
	return members
}

// refuseFamilies returns an error if a value of --gpu is a family of several processors,
// for a command that needs to know which GPU is meant.
func refuseFamilies(command string, lists []string) error {
	for _, list := range lists {
		for _, name := range target.SplitList(list) {
			if members := soldMembers(name); len(members) > 1 {
				return fmt.Errorf("--gpu: %q is a family, and %s needs a GPU; name one of its members: %s",
					name, command, english.Join(members, ", "))
			}
		}
	}
	return nil
}

// parseRuntime reads the value of --rocm: a version, or the path of a runtime.
// A bare version wins over a file of the same name, and a file over a version such as "rocm-6.3".
func parseRuntime(value string) (inventory.Runtime, error) {
	if value == "" {
		return inventory.Runtime{}, nil
	}
	_, statErr := os.Stat(value)
	number := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(value), "rocm"), "-v ")
	fileWins := statErr == nil && number != value
	if !fileWins && !strings.ContainsAny(value, `/\`) {
		if _, err := strconv.Atoi(number); err == nil {
			return inventory.Runtime{}, fmt.Errorf(
				"--rocm %s: give the minor version too, as in %s.2", value, number)
		}
		if version, err := inventory.ParseVersion(number); err == nil {
			return inventory.Runtime{ROCm: version, Source: "--rocm"}, nil
		}
	}
	if errors.Is(statErr, os.ErrNotExist) {
		return inventory.Runtime{},
			fmt.Errorf("--rocm %s: neither a version such as 6.3, nor a path that exists", value)
	}
	runtime, err := scan.FindRuntime(value)
	if err != nil {
		return inventory.Runtime{}, fmt.Errorf("--rocm: %w", err)
	}
	return runtime, nil
}
