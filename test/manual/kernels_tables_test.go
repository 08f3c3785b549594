package manual_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// This file tests the tables of kernels.md, diff.md and attributes.md.

// The sample's first kernel has a different number in nearly every column, so a field in the wrong row shows.
func TestKernelsPageHasEachColumnWithItsField(t *testing.T) {
	args := []string{"kernels", testenv.Repo(t, "testdata/kernels/libfilter.so.2"), "--gpu", "gfx90a", "--top", "1"}
	text := clitest.Run(t, args...).Stdout
	table := regexp.MustCompile(`(?m)^TARGET +(.*?) +KERNEL\n\S+ +(.*)`).FindStringSubmatch(text)
	if table == nil {
		t.Fatal("the command printed no table")
	}
	gap := regexp.MustCompile(`  +`)
	titles, cells := gap.Split(table[1], -1), gap.Split(table[2], -1)
	kernel := clitest.Decode[struct {
		Kernels []map[string]json.RawMessage
	}](t, clitest.Run(t, append(args, "--json")...)).Kernels[0]

	rows := referencePage(t, "kernels.md").rows(t)
	if len(rows) != len(titles) {
		t.Fatalf("the page has %d columns, and the command %q", len(rows), titles)
	}
	known := jsonFieldTypes(reflect.TypeFor[kernels.Record]())
	for i, row := range rows {
		var values []string
		for _, field := range row[1].spans() {
			if known[field] == nil {
				t.Errorf("there is no field %s", field)
			}
			values = append(values, strings.Trim(string(kernel[field]), `"`))
		}
		cell := strings.ToLower(cells[i])
		if titles[i] == "WAVES" {
			cell, _, _ = strings.Cut(cell, "/") // the processor's maximum follows
		}
		if string(row[0]) != titles[i] || titles[i] != "ADVICE" && cell != strings.Join(values, "/") {
			t.Errorf("the page has %s with the values %q, and the command %s with %s", row[0], values, titles[i], cell)
		}
	}
}

func TestKernelsPageHasEachCauseOfSpills(t *testing.T) {
	listed := referencePage(t, "kernels.md").under(t, "## Spills").keys(t)
	expectSameSet(t, listed, stringConstants(t, "internal/report/kernels.SpillCause"))
}

func TestDiffPageHasEachRegressionAndAllowance(t *testing.T) {
	section := referencePage(t, "diff.md").under(t, "## What counts as a regression")
	labels := []string{
		report.LossLabel(kernels.TargetChange{}).Text,
		report.FeatureChangeLabel(kernels.FeatureChange{}).Text,
	}
	for _, name := range stringConstants(t, "internal/report/kernels.ChangeKind") {
		if kind := kernels.ChangeKind(name); kind != kernels.Better {
			labels = append(labels, report.KernelChangeLabel(kernels.KernelChange{Kind: kind}).Text)
		}
	}
	expectSameSet(t, section.keys(t), labels)

	allowFlags := func(text string) []string {
		flags := regexp.MustCompile(`--allow-[a-z-]+`).FindAllString(text, -1)
		return slices.Compact(slices.Sorted(slices.Values(flags)))
	}
	expectSameSet(t, allowFlags(string(section)), allowFlags(clitest.Run(t, "diff", "--help").Stdout))
}

func TestAttributesPageHasEachAttributeWithItsIR(t *testing.T) {
	listed := []string{"launch_bounds"} // it affects only NVIDIA's targets
	for _, row := range referencePage(t, "attributes.md").under(t, "## The attributes").rows(t) {
		source, language := row[0].spans()[0], "hip"
		if strings.Contains(string(row[1]), "OpenCL") {
			language = "opencl"
		}
		clitest.Run(t, "attrs", "--lang", language, source).Expect(t, 0, row[2].spans()...)
		name, _, _ := strings.Cut(source, "(")
		listed = append(listed, name)
	}
	refusal := clitest.Run(t, "attrs", "no_such_attribute(1)").Stderr
	known := regexp.MustCompile(`attributes: (.*)`).FindStringSubmatch(refusal)
	if known == nil {
		t.Fatalf("the error lists no attributes: %s", refusal)
	}
	expectSameSet(t, listed, strings.Split(known[1], ", "))
}
