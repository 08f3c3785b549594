package doctor

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// checked is a piece of software, and what a check says of it.
type checked struct {
	locate.Software
	// machine and repaired are those of the examination, as this software sees them.
	machine, repaired device.Machine
	// report is for the repaired machine.
	report    *compat.Report
	inventory *inventory.Inventory
	options   compat.Options
	// misleading are the variables that name directories of kernels, if it fails with them and runs without.
	misleading []variable
}

// checkSoftware judges each piece of software apart, and all at once.
func (e *exam) checkSoftware(ctx context.Context) error {
	found := locate.System{Environ: environ.Change([]string{}, e.env, nil), Root: e.opts.Root}.Installed()
	all := make([]checked, len(found))
	errs := make([]error, len(found))
	turns := make(chan struct{}, runtime.GOMAXPROCS(0)) // bounds the memory in use
	var group sync.WaitGroup
	for i, software := range found {
		all[i] = e.prepare(software)
		group.Go(func() {
			turns <- struct{}{}
			errs[i] = e.judge(ctx, &all[i])
			<-turns
		})
	}
	group.Wait()
	for _, err := range append(errs, ctx.Err()) {
		if err != nil {
			return err
		}
	}

	all = slices.DeleteFunc(all, checked.isPlainPython)
	for _, c := range all {
		if c.Kind == locate.Environment {
			c.Name = environmentName(c.Name, c.frameworks())
		}
		e.addSoftware(c, e.isSpareRelease(c, all))
	}
	e.checkOverridesNeeded(all)
	if !slices.ContainsFunc(all, checked.hasCode) { // otherwise each was judged for its own release
		e.checkSupport(all)
	}
	return nil
}

// judge checks a piece of software. If it fails, it tries again without the variables that redirect its kernels.
func (e *exam) judge(ctx context.Context, c *checked) error {
	env := e.env
	if c.Service != nil {
		env = e.opts.changed(c.Service.Env)
	}
	if err := c.check(ctx, e.scanEnviron(env), e.machine, e.repaired); err != nil {
		return err
	}
	var redirections []variable
	without := maps.Clone(env)
	for _, name := range rocm.KernelDirVariables() {
		if env[name] != "" {
			redirections = append(redirections, variable{name, env[name]})
			delete(without, name)
		}
	}
	if c.report.Verdict != compat.Fails || len(redirections) == 0 {
		return nil
	}
	again := *c
	again.options.Unset = slices.Concat(c.options.Unset, namesOf(redirections))
	if err := again.check(ctx, e.scanEnviron(without)); err != nil {
		return err
	}
	if again.report.Verdict.Runs() {
		c.misleading = redirections
	}
	return nil
}

// scanEnviron returns a program's variables for a scan, which takes paths as this machine writes them.
func (e *exam) scanEnviron(env map[string]string) []string {
	var list []string
	for name, value := range env {
		if e.opts.Root != "" && (name == rocm.EnvLibraryPath || slices.Contains(pathVariables(), name)) {
			dirs := filepath.SplitList(value)
			for i, dir := range dirs {
				dirs[i] = e.outside(dir)
			}
			value = strings.Join(dirs, string(filepath.ListSeparator))
		}
		list = append(list, name+"="+value)
	}
	return list
}

// prepare gives a service the machine as its user sees it, with its own variables and none of this user's shell.
func (e *exam) prepare(software locate.Software) checked {
	c := checked{Software: software, machine: e.machine, repaired: e.repaired}
	c.options = compat.Options{SameHost: e.sameHost, Unset: e.opts.Unset}
	if software.Service == nil {
		return c
	}
	c.machine.Env = runtimeVariables(e.opts.changed(software.Service.Env))
	c.repaired.Env = c.machine.Env
	if e.hasLocalDriver() && e.noGPU() == nil && !e.report.System.WSL {
		c.machine = withAccess(c.machine, e.checkService(software.Service), device.Usable, device.Denied)
	}
	return c
}

// check also reads the code that it takes to judge the software on some other machines later.
func (c *checked) check(ctx context.Context, environ []string, others ...device.Machine) (err error) {
	var machines []device.Machine
	if len(c.repaired.GPUs()) > 0 {
		machines = append(machines, c.repaired)
	}
	c.report, err = gfxkit.Check(ctx, c.Paths, machines, gfxkit.Options{
		Scan:    scan.Options{Environ: environ, Targets: compat.TargetsToScan(others)},
		Compat:  c.options,
		Scanned: func(inv *inventory.Inventory) { c.inventory = inv },
	})
	if err == nil && c.report.Verdict != compat.OK && forgetSettings(c.inventory) {
		c.report = compat.Check(c.inventory, machines, c.options)
	}
	return err
}

// forgetSettings removes the applications' advice on where variables go under Linux, and reports whether there was
// any. It assumes a service, and an examination knows whether there is one.
func forgetSettings(inv *inventory.Inventory) (had bool) {
	for _, install := range inv.Installs {
		if app := install.Application; app != nil && app.Settings != "" && install.OS != target.Windows {
			app.Settings, had = "", true
		}
	}
	return had
}

// verdictOn returns the verdict on another machine with the same GPUs.
func (c checked) verdictOn(m device.Machine) compat.Verdict {
	return compat.Verdicts(c.inventory, []device.Machine{m}, c.options)[0]
}

// builds returns what holds no AMD GPU code, and why.
func (c checked) builds() []inventory.Build {
	var builds []inventory.Build
	for _, install := range c.report.Installs {
		builds = append(builds, install.Builds...)
	}
	return builds
}

// frameworks returns the names of the frameworks, such as torch, in a Python environment.
func (c checked) frameworks() []string {
	var names []string
	for _, install := range c.inventory.Installs {
		for _, component := range install.Components {
			names = sliceutil.AppendUnique(names, component.Name)
		}
		for _, build := range install.Builds {
			names = sliceutil.AppendUnique(names, filepath.Base(build.Path))
		}
	}
	return sliceutil.Filter(names, rocm.IsFramework)
}

func (c checked) hasCode() bool {
	return slices.ContainsFunc(c.inventory.Installs, func(in inventory.Install) bool {
		return len(in.Parts)+len(in.Missing) > 0
	})
}

// isPlainPython reports whether c is a Python environment that has nothing to do with GPUs.
func (c checked) isPlainPython() bool {
	usesGPU := func(b inventory.Build) bool { return b.Kind == inventory.NVIDIABuild || b.Advice != "" }
	return c.Kind == locate.Environment && !c.hasCode() && !slices.ContainsFunc(c.builds(), usesGPU)
}

func (c checked) isRelease() bool {
	return c.Kind == locate.Libraries && c.inventory.Installs[0].Application == nil
}

// isRuntimeAlone reports whether c is a release of ROCm with nothing in it to run. What uses it is judged with it.
func (c checked) isRuntimeAlone() bool { return c.isRelease() && !c.hasCode() }

// isSpareRelease reports whether c is a release of ROCm that nothing selects, beside one that may be in use.
func (e *exam) isSpareRelease(c checked, all []checked) bool {
	isInUse := func(s checked) bool { return s.isRelease() && e.isInUse(e.inside(s.Path)) }
	if !c.isRelease() || isInUse(c) {
		return false
	}
	runs := func(s checked) bool { return s.isRelease() && s.report.Verdict.Runs() }
	return slices.ContainsFunc(all, isInUse) || !runs(c) && slices.ContainsFunc(all, runs)
}

// addSoftware lists a piece of software with its verdict on the machine as it is, and adds its findings.
func (e *exam) addSoftware(c checked, isSpare bool) {
	listed := Software{Name: c.Name, Path: c.Path, Verdict: c.report.Verdict, Unused: isSpare}
	listed.GPUs = runningGPUs(c.report)
	findings := e.softwareFindings(c)
	if worst, ok := worstGPU(c.report); ok && listed.Verdict != compat.OK {
		listed.Cause = worst.Cause
	} else if len(c.report.Machines) > 0 {
		listed.Cause = c.report.Machines[0].Cause
	}

	isRepaired := !reflect.DeepEqual(c.machine, c.repaired)
	switch {
	case c.isRuntimeAlone():
		listed.Verdict, listed.Cause = compat.NoCode, runtimeAlone
	case len(c.machine.GPUs()) == 0 && len(c.repaired.GPUs()) == 0:
		listed.Cause = noGPUToJudge
	case !isRepaired || listed.Verdict == compat.NoCode:
	case e.noGPU() != nil:
		listed.Verdict, listed.Cause, listed.GPUs = compat.Fails, stoppedByMachine, []int{}
	default:
		actual := compat.Check(c.inventory, []device.Machine{c.machine}, c.options)
		if actual.Verdict.Compare(listed.Verdict) > 0 {
			listed.Cause = stoppedByMachine
			if c.Kind == locate.Program && c.Service == nil && actual.Verdict == compat.Fails {
				e.countSpareIGPUs()
			}
		}
		listed.Verdict, listed.GPUs = actual.Verdict, runningGPUs(actual)
	}
	e.report.Software = append(e.report.Software, listed)
	if !isSpare {
		for _, finding := range findings {
			e.merge(finding)
		}
	}
}

// countSpareIGPUs makes a fault of each override that spoils only a spare iGPU, since a program may use every GPU.
func (e *exam) countSpareIGPUs() {
	for _, i := range e.spoilSpareIGPUs {
		e.report.Findings[i].Severity = Fault
	}
}

// runningGPUs returns the GPUs on which every install runs.
func runningGPUs(report *compat.Report) []int {
	running := []int{}
	for _, gpu := range report.GPUs {
		fails := func(other compat.GPU) bool { return other.Index == gpu.Index && !other.Verdict.Runs() }
		if !slices.ContainsFunc(report.GPUs, fails) {
			running = sliceutil.AppendUnique(running, gpu.Index)
		}
	}
	return running
}

// checkOverridesNeeded reports an override without which all the software that gets it would do as well.
func (e *exam) checkOverridesNeeded(all []checked) {
	users := sliceutil.Filter(all, func(c checked) bool { return c.Service == nil && c.hasCode() })
	for _, override := range e.overrides {
		without := advice.AfterFix(e.repaired, unsetting(override.name)[0])
		mayNeedIt := func(c checked) bool {
			verdict := c.verdictOn(without)
			return !verdict.Runs() || verdict.Compare(c.report.Verdict) > 0
		}
		if len(users) > 0 && !slices.ContainsFunc(users, mayNeedIt) {
			e.add(overrideNotNeeded(override))
		}
	}
}
