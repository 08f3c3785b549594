package report

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/doctor"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/process"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// This file says when check and doctor point to the run command.

// RunCommand returns the command line of run for a program that fails, and that settings make work.
// args are the arguments of the check. It returns "" for any other software, and for a service,
// which a shell's variables do not reach.
func (c *Check) RunCommand(args []string) string {
	if c.Verdict != compat.Fails || len(args) != 1 || len(c.Machines) != 1 || len(c.inventory.Installs) != 1 {
		return ""
	}
	if application := c.inventory.Installs[0].Application; application != nil && application.Settings != "" {
		return ""
	}
	machine := c.Machines[0]
	fixes := slices.Clone(machine.Fixes)
	if machine.Recommendation != nil {
		fixes = append(fixes, machine.Recommendation.Fix)
	}
	for i := range c.GPUs {
		fixes = append(fixes, c.GPUs[i].Fixes...)
	}
	command, program := runCommandFor(fixes), c.program(args[0])
	if command == "" || program == "" {
		return ""
	}
	return command + " " + shell.Quote(target.OS(runtime.GOOS), program)
}

// program returns the word that starts the checked software in a shell, or "" if that is not a program.
func (c *Check) program(arg string) string {
	if len(c.Found) > 0 {
		if c.Found[0].Kind != locate.Program {
			return ""
		}
		return c.Found[0].Path
	}
	if filepath.Base(arg) == arg {
		arg = "." + string(os.PathSeparator) + arg
	}
	if _, err := process.Find(arg, nil); err != nil || !isProgram(arg) {
		return ""
	}
	return arg
}

// isProgram tells a program from other executable files. Linkers give shared libraries that permission too,
// and on a Windows drive under WSL every file has it.
func isProgram(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".exe") {
		return true
	}
	const headerSize = 64
	head, _ := vfs.ReadStart(path, headerSize)
	isHostBinary := strings.HasPrefix(head, elf.Magic) && !elf.IsAMDGPU([]byte(head))
	return isHostBinary && !rocm.IsLibraryName(filepath.Base(path))
}

// RunCommand returns the command line of run, with COMMAND for the program, if settings make some of the
// failing software work. Otherwise it returns "".
func (d *Doctor) RunCommand() string {
	var fixes []compat.Fix
	for _, finding := range d.Findings {
		if finding.Severity == doctor.Fault && len(finding.Software) > 0 && finding.Service == "" {
			fixes = append(fixes, finding.Fixes...)
		}
	}
	if command := runCommandFor(fixes); command != "" {
		return command + " COMMAND"
	}
	return ""
}

// runCommandFor returns the words of run that allow the safest of the fixes that are only settings.
// It returns "" if there is none. A high risk is left for the user to ask for.
func runCommandFor(fixes []compat.Fix) string {
	hasSetting := func(levels ...compat.RiskLevel) bool {
		return slices.ContainsFunc(fixes, func(fix compat.Fix) bool {
			return len(fix.Env)+len(fix.Unset) > 0 && slices.Contains(levels, fix.RiskLevel)
		})
	}
	switch {
	case hasSetting(compat.NoRisk, compat.LowRisk):
		return "gfxkit run --"
	case hasSetting(compat.MediumRisk):
		return "gfxkit run --risk " + string(compat.MediumRisk) + " --"
	}
	return ""
}
