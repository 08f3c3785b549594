package manual_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func TestTableOfVerdicts(t *testing.T) {
	page := referencePage(t, "check.md").under(t, "## Verdicts")
	expectSameSet(t, page.keys(t), stringConstants(t, "compat.Verdict"))
	isBetter := func(a, b string) int { return compat.Verdict(a).Compare(compat.Verdict(b)) }
	if !slices.IsSortedFunc(page.keys(t), isBetter) {
		t.Error("the rows are not in order from the best to the worst")
	}

	sample := hiptest.Sample(t)
	hostOnly := hiptest.Write(t, filepath.Join(t.TempDir(), "libhost.so"), hiptest.Library{}.Bytes())
	examples := map[string][]string{
		"ok":      {sample, "--gpu", "gfx1100"},
		"limited": {sample, "--gpu", "gfx1101", "--role", "libsample*=optional"},
		"unknown": {sample, "--gpu", "gfx1410"},
		"no_code": {hostOnly, "--gpu", "gfx1100"},
		"fails":   {sample, "--gpu", "gfx1101"},
	}
	for _, row := range page.rows(t) {
		verdict := row[0].spans()[0]
		args := append([]string{"check", "--json", "--rocm", "6.3"}, examples[verdict]...)
		result := clitest.Run(t, args...)
		if got := clitest.Decode[compat.Report](t, result).Verdict; string(got) != verdict {
			t.Fatalf("the example of %s is %s", verdict, got)
		}
		status := strconv.Itoa(result.Status)
		if strict := clitest.Run(t, append(args, "--strict")...).Status; strict != result.Status {
			status += fmt.Sprintf(", or %d with `--strict`", strict)
		}
		if string(row[2]) != status {
			t.Errorf("%s exits with %s, and the page says %s", verdict, status, row[2])
		}
	}
}

// TestTableOfReleases compares each release from 4.1 on with the one row that covers it.
func TestTableOfReleases(t *testing.T) {
	const oldest rocm.Release = 4_01
	described := map[rocm.Release][]string{}
	for _, row := range referencePage(t, "check.md").under(t, "## What is checked").rows(t) {
		from, to, _ := strings.Cut(string(row[0]), "–")
		first, last := releaseNamed(t, from), releaseNamed(t, cmp.Or(to, from))
		for release := first; release <= last; release++ {
			described[release] = append(described[release], fmt.Sprintf("%q", row[1:]))
		}
	}
	for _, row := range rocm.Releases {
		want := []string{fmt.Sprintf("%q", cellsOfRelease(row.ROCm))}
		if row.ROCm >= oldest && !slices.Equal(described[row.ROCm], want) {
			t.Errorf("ROCm %s is %s, and the page says %s", row.ROCm, want, described[row.ROCm])
		}
	}
}

func releaseNamed(t *testing.T, name string) rocm.Release {
	t.Helper()
	for _, row := range rocm.Releases {
		if row.ROCm.String() == name {
			return row.ROCm
		}
	}
	t.Fatalf("there is no ROCm %s", name)
	return 0
}

func cellsOfRelease(r rocm.Release) []string {
	codeObject := rocm.NewestCodeObject
	for rocm.LoadsCodeObject(codeObject).At(r, false) != rocm.Yes {
		codeObject--
	}
	var compressed []string
	for version := 1; rocm.CompressedFormat(version) != nil; version++ {
		switch rocm.CompressedFormat(version).Loads.At(r, false) {
		case rocm.Yes:
			compressed = append(compressed, fmt.Sprintf("v%d", version))
		case rocm.Unsure:
			compressed = append(compressed, fmt.Sprintf("v%d unknown", version))
		case rocm.No:
		}
	}
	generic := [...]string{rocm.No: "no", rocm.Unsure: "unknown", rocm.Yes: "yes"}
	later := [...]string{rocm.No: "none", rocm.Unsure: "unknown", rocm.Yes: "higher-numbered GPUs"}
	breaks := later[rocm.MissingCodeFailsLaterGPUs.At(r, false)]
	if rocm.MissingCodeFailsAllGPUs.At(r, false) == rocm.Yes {
		breaks = "all GPUs"
	}
	return []string{
		fmt.Sprintf("v%d", codeObject),
		cmp.Or(strings.Join(compressed, ", "), "no"),
		generic[rocm.LoadsGeneric.At(r, false)],
		breaks,
	}
}

// TestTableOfOverrides checks a library that has only the other target, and reads the risk of the override.
func TestTableOfOverrides(t *testing.T) {
	for _, row := range referencePage(t, "check.md").under(t, "### Overrides").rows(t) {
		gpu, as, risk := string(row[0]), string(row[1]), row[2].spans()[0]
		library := hiptest.Write(t, filepath.Join(t.TempDir(), "libone.so"), hiptest.LibraryFor(as).Bytes())
		result := clitest.Run(t, "check", library, "--gpu", gpu, "--rocm", "6.4", "--json")
		fixes := clitest.Decode[compat.Report](t, result).GPUs[0].Fixes
		i := slices.IndexFunc(fixes, func(fix compat.Fix) bool { return fix.Kind == compat.FixOverride })
		if i < 0 || string(fixes[i].RiskLevel) != risk {
			t.Errorf("%s as %s is no override of %s risk: %+v", gpu, as, risk, fixes)
		}
	}
}

func TestTableOfKernelDirectories(t *testing.T) {
	var onPage, inCode []string
	for _, row := range referencePage(t, "installs.md").under(t, "## Kernels in separate files").rows(t) {
		for name := range strings.SplitSeq(string(row[0]), ", ") {
			onPage = append(onPage, fmt.Sprint(name, row[1].spans(), row[2].spans()))
		}
	}
	for _, library := range rocm.WithKernelDir() {
		verdict := compat.Fails
		switch {
		case library.HasLayout(rocm.LayoutCache):
			verdict = compat.OK
		case library.OptionalPaths != "", library.KernelDir.Supplementary:
			verdict = compat.Limited
		}
		inCode = append(inCode, fmt.Sprintf("%s[%s] [%s]", library.Name, library.KernelDir.PathVariable, verdict))
	}
	expectSameSet(t, onPage, inCode)
}

func TestTableOfRoles(t *testing.T) {
	page := referencePage(t, "installs.md").under(t, "## Roles")
	expectSameSet(t, page.keys(t), stringConstants(t, "inventory.Role"))
	for _, row := range page.rows(t) {
		for name := range strings.SplitSeq(string(row[2]), ", ") {
			library := rocm.LibraryOfKind(inventory.SideKind(name))
			isListedAsOptional := row[0] == "`optional`"
			if library != nil && isListedAsOptional != (library.OptionalPaths != "") {
				t.Errorf("%s is not %s", name, row[0])
			}
		}
	}
}

func TestTableOfGPUNames(t *testing.T) {
	for _, row := range referencePage(t, "machines.md").under(t, "## Naming a GPU").rows(t) {
		for _, name := range row[1].spans() {
			if row[0] == "Family" {
				if len(target.FindFamily(name)) == 0 {
					t.Errorf("%s is no family", name)
				}
			} else if id, _, err := target.Find(name); err != nil || !id.Processor.Known() {
				t.Errorf("%s gives %s, %v", name, id, err)
			}
		}
	}
}

func TestTableOfBackends(t *testing.T) {
	onPage := referencePage(t, "drivers.md").keys(t)
	if inCode := probe.Backends(); fmt.Sprint(onPage) != fmt.Sprint(inCode) {
		t.Errorf("the backends are %s, in this order, and the page says %s", inCode, onPage)
	}
}

func TestTableOfMockFunctions(t *testing.T) {
	functions := exportedFunctions(t, "gputest")
	for _, name := range referencePage(t, "gputest.md").keys(t) {
		if !slices.Contains(functions, name) {
			t.Errorf("package gputest has no function %s", name)
		}
	}
}

func TestTableOfSimulatedVariables(t *testing.T) {
	if !simulate.Supported {
		t.Skip(simulate.ErrUnsupported)
	}
	result := clitest.Run(t, "simulate", "--gpu", "gfx1100", "--", testenv.Tool(t, "env"))
	result.Expect(t, 0)
	onPage := referencePage(t, "simulate.md").under(t, "## The machine").keys(t)
	var inCode []string
	for _, variable := range strings.Fields(result.Stdout) {
		name, _, _ := strings.Cut(variable, "=")
		switch {
		case name == "LD_PRELOAD", name == "GFXKIT_SIMULATION": // these are the simulation itself
		case slices.Contains(onPage, name): // the page leaves out a long value
			inCode = append(inCode, name)
		default:
			inCode = append(inCode, variable)
		}
	}
	expectSameSet(t, onPage, inCode)
}

func TestTableOfSchedulerFormats(t *testing.T) {
	onPage := referencePage(t, "fleets.md").under(t, "## Rules for a scheduler").keys(t)
	expectSameSet(t, onPage, stringConstants(t, "internal/report.Scheduler"))
}

func TestTableOfNodeLabels(t *testing.T) {
	const prefix = "feature.node.kubernetes.io/"
	machine := `{"schema": 1, "devices": [{"target": "gfx90a:sramecc+:xnack+"}, {"target": "gfx908:xnack+"}]}`
	result := clitest.Command{Args: []string{"detect", "--machine", "-", "--format", "nfd"}, Stdin: machine}.Run(t)
	result.Expect(t, 0, "gfx90a.ecc-on")
	labels := markdown(result.Stdout).captures(`(?m)^` + prefix + `(.*)=`)

	// The page shows one target's label, and the ends of the numbered range.
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "gfxkit-gfx908" })
	isNumbered := func(label string) bool { return strings.HasPrefix(label, "gfxkit-mixed-") }
	first := slices.IndexFunc(labels, isNumbered)
	if first < 0 {
		t.Fatalf("no label is numbered: %s", labels)
	}
	labels = slices.Delete(labels, first+1, len(labels)-1)
	expectSameSet(t, referencePage(t, "fleets.md").under(t, "## Kubernetes").keys(t), labels)
}

func TestTheShortestMachineFileIsRead(t *testing.T) {
	files := referencePage(t, "machines.md").captures("`(\\{\"schema\".*?\\})`")
	if len(files) != 1 {
		t.Fatalf("the page has %d machine files", len(files))
	}
	m, err := device.Read(strings.NewReader(files[0]))
	if err != nil || len(m.GPUs()) != 1 || len(m.Warnings) > 0 {
		t.Errorf("it gives %+v, %v", m, err)
	}
}
