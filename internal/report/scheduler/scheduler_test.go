package scheduler

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// Package test/fleet holds whole rules against the verdicts of check. These tests cover the pieces.

func machine(t *testing.T, targets string) device.Machine {
	t.Helper()
	var m device.Machine
	for text := range strings.FieldsSeq(targets) {
		id, err := target.ParseID(text)
		if err != nil {
			t.Fatal(err)
		}
		m.Devices = append(m.Devices, device.Device{AMD: true, Target: id})
	}
	return m
}

func TestSignature(t *testing.T) {
	for targets, want := range map[string]string{
		"":                                "none",
		"gfx1100 gfx906 gfx1100":          "gfx906_gfx1100",
		"gfx90a:sramecc+:xnack+":          "gfx90a.ecc-on_xnack",
		"gfx90a:sramecc+ gfx90a:sramecc-": "gfx90a.ecc-both",
	} {
		if got := NodeOf(machine(t, targets)).signature(); got != want {
			t.Errorf("%q gives %s, want %s", targets, got, want)
		}
	}
}

func TestSignatureIsAlwaysALabelValue(t *testing.T) {
	labelValue := regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`) // Kubernetes' rule
	m := device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: "gfx1\nevil=true"}}}}
	seen := map[string]bool{}
	for _, p := range gpuProcessors() {
		m.Devices = append(m.Devices, device.Device{AMD: true, Target: target.ID{Processor: p}})
		signature := NodeOf(m).signature()
		if !labelValue.MatchString(signature) || seen[signature] {
			t.Errorf("%d GPUs give %q, which is invalid or not unique", len(m.Devices), signature)
		}
		seen[signature] = true
	}
}

func TestANodeNeverLacksWhatItMayHave(t *testing.T) {
	for targets, want := range map[string][]string{
		"gfx90a":                          {"no-gfx90a.ecc-both"},
		"gfx90a:sramecc+":                 {"no-gfx90a.ecc-off", "no-gfx90a.ecc-both"},
		"gfx90a:sramecc+ gfx90a:sramecc-": {"no-gfx90a.ecc-on", "no-gfx90a.ecc-off"},
	} {
		features := strings.Split(NodeOf(machine(t, targets)).Features(), ",")
		got := slices.DeleteFunc(features, func(f string) bool { return !strings.HasPrefix(f, "no-gfx90a") })
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", targets, got, want)
		}
	}
}

// The first release wrote gfxkit-v49 into slurm.conf, with a feature for each kind that a node lacks.
func TestFeaturesOfTheFirstReleaseStayValid(t *testing.T) {
	constraint := func(p target.Processor) []string {
		rule := Rule{signatures: []string{string(p)}, cluster: &clusterRule{kinds: []gpuKind{{processor: p}}}}
		return strings.Split(rule.Constraint(), "&")
	}
	features := func(targets string) []string { return strings.Split(NodeOf(machine(t, targets)).Features(), ",") }
	if old := constraint("gfx1100"); old[0] != "gfxkit-v49" || slices.Contains(old, "no-gfx1310") {
		t.Errorf("a rule for gfx1100 needs features that such a node lacks: %v", old)
	}
	if slices.Contains(constraint("gfx1310"), "gfxkit-v49") {
		t.Error("a rule for gfx1310 admits only the nodes that cannot have it")
	}
	if !slices.Contains(features("gfx1100"), "gfxkit-v49") || slices.Contains(features("gfx1100 gfx1310"), "gfxkit-v49") {
		t.Error("gfxkit-v49 must be on the nodes whose processors that release knew, and on no other")
	}
}

func TestAFailingMachineKeepsItsLookalikesOut(t *testing.T) {
	machines := []device.Machine{machine(t, "gfx1030"), machine(t, "gfx1030"), machine(t, "gfx1100")}
	report := &compat.Report{Machines: []compat.Machine{
		{Name: "a", Group: 0, Verdict: compat.OK},
		{Name: "b", Group: 1, Verdict: compat.Fails},
		{Name: "c", Group: 2, Verdict: compat.Limited},
	}}
	rule := ForFleet(Software{}, machines, report)
	if got := rule.Constraint(); got != "gfxkit_gfx1100" || len(rule.Warnings) != 1 {
		t.Errorf("got %s with the warnings %q", got, rule.Warnings)
	}
}

func TestTheZeroRuleAdmitsNoNode(t *testing.T) {
	var rule Rule
	if rule.ForSlurm().Constraint() != "gfxkit_none" || !strings.HasSuffix(rule.Affinity(), "values: [none]}\n") {
		t.Errorf("got %s and\n%s", rule.Constraint(), rule.Affinity())
	}
}

func TestSplitMixesKeepsOnlyTheLargest(t *testing.T) {
	a, b, c := gpuKind{processor: "a"}, gpuKind{processor: "b"}, gpuKind{processor: "c"}
	var got [][]string
	for _, mix := range splitMixes(splitMixes([][]gpuKind{{a, b, c}}, a, b), a, c) {
		got = append(got, kindNames(mix))
	}
	if diff := cmp.Diff([][]string{{"b", "c"}, {"a"}}, got); diff != "" {
		t.Error(diff)
	}
}
