package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// subject is an install, made ready to be judged many times.
type subject struct {
	install *inventory.Install
	parts   []part
	runtime runtime
	missing []inventory.MissingLibrary
	// shipped holds the variables that come with the software.
	shipped device.Env
	// forcedOS is the user's choice of rules, if any.
	forcedOS target.OS
	// unreadable lists the problems that belong to no part, and so have no role.
	unreadable []inventory.Problem
	wanted     *Wanted
}

type part struct {
	*inventory.Part
	targets []target.ID
	// shapes stands for the bundles. A library has hundreds, and they are mostly alike.
	shapes []shape
}

// shape is a bundle, and the number of bundles that the runtime would treat the same.
type shape struct {
	*inventory.Bundle
	count int
}

// scenario is a subject on one machine. A fix is tried on a changed copy of it.
type scenario struct {
	subject
	gpus []device.Device
	env  device.Env
	os   target.OS
	// trustLabels takes unread code for what its name says.
	trustLabels bool
}

func newSubject(install *inventory.Install, problems []inventory.Problem, opts Options, wanted *Wanted) *subject {
	found, missing := install.Runtime, install.Missing
	isRuntime := func(lib inventory.MissingLibrary) bool {
		return lib.Found != "" && lib.Found == install.Runtime.OtherMajor
	}
	switch {
	case opts.Runtime != inventory.Runtime{}:
		found = opts.Runtime
		found.LinkedMajor = install.Runtime.LinkedMajor
		missing = slices.DeleteFunc(slices.Clone(missing), isRuntime)
	case opts.SameHost && found.OtherMajor != "" && !slices.ContainsFunc(missing, isRuntime):
		missing = append(slices.Clone(missing), inventory.MissingLibrary{
			Name: fmt.Sprintf("libamdhip64.so.%d", found.LinkedMajor), NeededBy: install.Root, Role: inventory.Required, Found: found.OtherMajor,
		})
	}
	sub := &subject{install: install, missing: missing, runtime: resolveRuntime(found), forcedOS: opts.OS, wanted: wanted}
	sub.shipped = device.Env(install.Env).With(nil)
	for _, name := range opts.Unset {
		delete(sub.shipped, name)
	}
	for i := range install.Parts {
		p := &install.Parts[i]
		sub.parts = append(sub.parts, part{p, p.Targets(), shapesOf(p.Bundles)})
	}
	for _, problem := range problems {
		if !problem.InPart {
			sub.unreadable = append(sub.unreadable, problem)
		}
	}
	return sub
}

func shapesOf(bundles []inventory.Bundle) []shape {
	const recent = 8 // bounds the search in a file whose bundles all differ
	var shapes []shape
	for i := range bundles {
		last := shapes[max(0, len(shapes)-recent):]
		if at := slices.IndexFunc(last, func(s shape) bool { return sameShape(s.Bundle, &bundles[i]) }); at >= 0 {
			last[at].count++
		} else {
			shapes = append(shapes, shape{&bundles[i], 1})
		}
	}
	return shapes
}

func sameShape(a, b *inventory.Bundle) bool {
	if a.Container != b.Container || a.CompressionVersion != b.CompressionVersion || len(a.Entries) != len(b.Entries) {
		return false
	}
	for i := range a.Entries {
		x, y := &a.Entries[i], &b.Entries[i]
		if x.Label != y.Label || x.Target != y.Target || x.Header != y.Header || x.TableEnd != y.TableEnd ||
			x.Unread != y.Unread || x.Damage != y.Damage || (x.Size == 0) != (y.Size == 0) {
			return false
		}
	}
	return true
}

// on places the subject on a machine, whose variables win over those that ship with the software.
func (sub *subject) on(machine device.Machine) scenario {
	return scenario{subject: *sub, gpus: machine.GPUs(), env: sub.shipped.With(machine.Env), os: sub.osOn(machine)}
}

func (sub *subject) osOn(machine device.Machine) target.OS {
	if sub.install.OS == target.Windows || machine.OS == target.Windows {
		return cmp.Or(sub.forcedOS, target.Windows)
	}
	return cmp.Or(sub.forcedOS, target.Linux)
}

func (sub *subject) describe(machines []device.Machine) Install {
	install := Install{
		Root: sub.install.Root, OS: sub.osOn(device.Machine{}), Runtime: sub.runtime.Runtime,
		Missing: list(sub.missing), Builds: list(sub.install.Builds), Skipped: list(sub.install.Skipped),
		Warnings: list(sub.runtime.warnings()),
	}
	for _, build := range sub.install.Builds {
		if build.Advice != "" && len(sub.parts) > 0 {
			install.Warnings = append(install.Warnings, build.Reason+": "+build.Advice+".")
		}
	}
	if len(machines) == 0 {
		install.Covers = sub.covers()
	} else {
		install.OS = sub.osOn(machines[0])
	}
	return install
}

// covers returns the processors on which, as the only GPU, no required part is known to fail.
func (sub *subject) covers() []target.Processor {
	covered := []target.Processor{}
	for _, p := range target.Processors() {
		if p.IsGeneric() || len(sub.parts) == 0 {
			continue
		}
		s := sub.on(device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: p}}}})
		s.trustLabels = true
		s.missing, s.unreadable = nil, nil
		if s.judge().gpus[0].verdict.Runs() || p.Has(target.XNACK) && s.with(setting(device.EnvXNACK, "1")).judge().gpus[0].verdict.Runs() {
			covered = append(covered, p)
		}
	}
	return covered
}
