package report_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The tests of package cli and test/golden run every command. These cover the rules that a model adds.

func TestOutcome(t *testing.T) {
	unread := []inventory.Problem{{Path: "a.so", Message: "truncated"}}
	lost := kernels.Counts{TargetsLost: kernels.Tally{Total: 1, Regressions: 1}}
	check := func(v compat.Verdict) *report.Check { return &report.Check{Report: &compat.Report{Verdict: v}} }
	plan := func(v compat.Verdict) *report.Plan {
		return &report.Plan{Plan: &compat.Plan{Verdict: v}, Problems: unread}
	}
	for name, c := range map[string]struct {
		model interface{ Outcome() report.Outcome }
		want  report.Outcome
	}{
		"limited":                   {check(compat.Limited), report.Yes},
		"no code":                   {check(compat.NoCode), report.No},
		"unknown":                   {check(compat.Unknown), report.NoAnswer},
		"a plan with a problem":     {plan(compat.OK), report.NoAnswer},
		"a plan fails all the same": {plan(compat.Fails), report.No},
		"a regression":              {&report.Diff{Diff: &kernels.Diff{Counts: lost}}, report.No},
		"lost, or only unread":      {&report.Diff{Diff: &kernels.Diff{Counts: lost, Problems: unread}}, report.NoAnswer},
	} {
		if got := c.model.Outcome(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestADirectoryInAVariableStaysText(t *testing.T) {
	const dir = "/opt/a b&`echo c`'d/lib"
	fix := compat.Fix{Env: device.Env{"LD_LIBRARY_PATH": dir}}
	script := report.Advise([]compat.Fix{fix}, target.Linux)[0].Commands[0] + `; printf %s "$LD_LIBRARY_PATH"`
	if got := testenv.Run(t, "", testenv.Tool(t, "sh"), "-c", script); got != dir {
		t.Errorf("%s gives %q", script, got)
	}
}

func TestPartsByUrgency(t *testing.T) {
	want := []compat.Part{
		{Role: inventory.Required, Verdict: compat.Fails},
		{Role: inventory.Required, Verdict: compat.Unknown},
		{Role: inventory.Optional, Verdict: compat.Fails},
		{Role: inventory.Optional, Verdict: compat.Unknown},
		{Role: inventory.Required, Verdict: compat.OK},
	}
	gpu := &compat.GPU{Parts: slices.Clone(want)}
	slices.Reverse(gpu.Parts)
	for withPassing, want := range map[bool][]compat.Part{true: want, false: want[:4]} {
		if got := report.PartsByUrgency(gpu, withPassing); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAllGPUsGroupsOnlyThoseWithTheSameFixes(t *testing.T) {
	gpu := func(machine, fix string) compat.GPU {
		return compat.GPU{Machine: machine, Verdict: compat.Fails, Fixes: []compat.Fix{{Summary: fix}}}
	}
	c := &report.Check{Report: &compat.Report{GPUs: []compat.GPU{gpu("a", "x"), gpu("b", "y"), gpu("c", "x")}}}
	var got [][]string
	for _, group := range c.AllGPUs() {
		got = append(got, group.Machines)
	}
	if want := "[[a c] [b]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestMachineGroupsAreJudgedForEachInstall(t *testing.T) {
	gpus := []compat.GPU{{Install: "old", Verdict: compat.Fails}, {Install: "new", Verdict: compat.OK}}
	c := &report.Check{Report: &compat.Report{Machines: []compat.Machine{
		{Name: "a", Group: 0, Verdict: compat.Fails, GPUs: gpus},
		{Name: "hidden", Group: 1, Verdict: compat.Fails},
		{Name: "b", Group: 0, Verdict: compat.Fails, GPUs: gpus},
	}}}
	for install, want := range map[string][]string{
		"old": {"fails [a b]", "fails [hidden]"},
		"new": {"fails [hidden]", "ok [a b]"},
	} {
		var got []string
		for _, group := range c.MachineGroups(&compat.Install{Root: install}) {
			got = append(got, fmt.Sprintf("%s %s", group.Verdict, group.Names))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", install, got, want)
		}
	}
}

func TestAZeroRunnerReadsFiles(t *testing.T) {
	var r report.Runner
	d, err := r.Diff(t.Context(), report.DiffRequest{
		OldPath: testenv.Repo(t, "testdata", "kernels", "libfilter.so.1"),
		NewPath: testenv.Repo(t, "testdata", "kernels", "libfilter.so.2"),
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(d.JSON().TargetsRemoved); got != "[gfx906]" || d.Outcome() != report.No {
		t.Errorf("it lost %s, with outcome %d", got, d.Outcome())
	}
}

func TestCancellingEndsAWaitForStandardInput(t *testing.T) {
	silent, writer := io.Pipe()
	t.Cleanup(func() { _ = writer.Close() })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := report.Runner{Stdin: silent}
	_, diffErr := r.Diff(ctx, report.DiffRequest{OldPath: "-"})
	_, planErr := r.Plan(ctx, report.PlanRequest{Machines: report.MachineSelection{Paths: []string{"-"}}})
	if !errors.Is(diffErr, context.Canceled) || !errors.Is(planErr, context.Canceled) {
		t.Errorf("diff gives %v, and plan %v", diffErr, planErr)
	}
}
