package html

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/inventory"
)

// The data of each command's page is in test/golden, and test/pages runs the scripts in browsers.

func written(t *testing.T, p *Page) string {
	t.Helper()
	var text strings.Builder
	if err := p.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inside, _, _ := strings.Cut(rest, end)
	return inside
}

func TestNamesStayText(t *testing.T) {
	const hostile = "</script></title><i>{{script}}{{data}}"
	text := written(t, &Page{Command: "inspect", Subject: hostile, Summary: hostile})
	if strings.Contains(text, "<i>") || strings.Count(text, "use strict") != 1 {
		t.Error("a name was taken as markup or as a placeholder")
	}
	var data Page
	if err := json.Unmarshal([]byte(between(text, `application/json">`, "</script>")), &data); err != nil {
		t.Fatal(err)
	}
	if data.Subject != hostile {
		t.Errorf("the subject is %q", data.Subject)
	}
}

func TestPolicyAllowsThePagesOwnCode(t *testing.T) {
	text := written(t, &Page{})
	policy := between(text, `Content-Security-Policy" content="`, `"`)
	for _, tag := range []string{"script", "style"} {
		sum := sha256.Sum256([]byte(between(text, "<"+tag+">", "</"+tag+">")))
		want := tag + "-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		if !strings.Contains(policy, want) {
			t.Errorf("the policy %q lacks %q", policy, want)
		}
	}
}

func TestGridPutsFailingPartsFirst(t *testing.T) {
	gpu := &compat.GPU{Parts: []compat.Part{
		{Path: "passes", Role: inventory.Required, Verdict: compat.OK},
		{Path: "optional", Role: inventory.Optional, Verdict: compat.Fails},
		{Path: "required", Role: inventory.Required, Verdict: compat.Fails},
	}}
	var got []string
	c := &report.Check{Report: &compat.Report{Installs: []compat.Install{{}}, GPUs: []compat.GPU{*gpu}}}
	for _, row := range checkGrid(c, gridLimits{}).Rows {
		got = append(got, row.Part.Text+" "+string(row.Cells[0].Tone))
	}
	if want := []string{"required bad", "optional caution", "passes good"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// No limit on GPUs or installs helps where one install has thousands of warnings.
func TestACheckPageIsSmallWhateverItSays(t *testing.T) {
	gpu := compat.GPU{Name: "gfx1031", Verdict: compat.Fails, Cause: "was not built"}
	install := compat.Install{}
	for i := range 5000 {
		path := fmt.Sprintf("%s/%d.so", strings.Repeat("directory/", 10), i)
		gpu.Parts = append(gpu.Parts, compat.Part{Path: path, Role: inventory.Required, Verdict: compat.Fails, Cause: path})
		install.Warnings = append(install.Warnings, path)
	}
	gpus := []compat.GPU{gpu}
	c := &report.Check{Report: &compat.Report{
		Verdict: compat.Fails, Installs: []compat.Install{install}, GPUs: gpus, Machines: []compat.Machine{{GPUs: gpus}},
	}}
	page := written(t, Check("app", c, CheckOptions{}))
	if len(page) >= 200_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	for _, want := range []string{"gfx1031: was not built", "The rest is left out", "more parts"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if verbose := written(t, Check("app", c, CheckOptions{Verbose: true})); !strings.Contains(verbose, "/4999.so") {
		t.Error("-v leaves something out")
	}
}
