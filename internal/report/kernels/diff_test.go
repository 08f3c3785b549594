package kernels_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

type build = []inventory.Part

func kernel(name string, vgprs, spills int) codeobject.Kernel {
	return codeobject.Kernel{Name: name, Resources: launch.Resources{VGPRs: vgprs, WaveSize: 64}, VGPRSpills: spills, ScratchBytes: 4 * spills}
}

func ids(targets string) []target.ID {
	var list []target.ID
	for _, text := range strings.Fields(targets) {
		id, _ := target.ParseID(text)
		list = append(list, id)
	}
	return list
}

// library has one bundle, with the same kernels for each target.
func library(path, targets string, list ...codeobject.Kernel) inventory.Part {
	var bundle inventory.Bundle
	for _, id := range ids(targets) {
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 1000, Kernels: list})
	}
	return inventory.Part{Path: path, Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle}}
}

func twoBundles(first, second inventory.Part) inventory.Part {
	first.Bundles = append(first.Bundles, second.Bundles...)
	return first
}

func directory(path, targets string, missing ...string) inventory.Part {
	return inventory.Part{Path: path, Side: &inventory.SideFiles{Choices: []inventory.Choice{{Targets: ids(targets), Missing: missing}}}}
}

func table(parts build) *kernels.Table {
	return kernels.New(&inventory.Inventory{Installs: []inventory.Install{{Parts: parts}}}, kernels.Filter{})
}

func save(t testing.TB, table *kernels.Table) []byte {
	t.Helper()
	var saved bytes.Buffer
	kernels.Demangle(table.Rows)
	if err := json.WriteKernels(t.Context(), &saved, &report.Kernels{Table: table, Rows: table.Rows}); err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

func reloaded(t *testing.T, parts build) *kernels.Table {
	t.Helper()
	loaded, err := kernels.ReadSaved(bytes.NewReader(save(t, table(parts))))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// outline has a word for each change, with "!" after a regression and "?" after an allowed loss.
func outline(d *kernels.Diff) string {
	var words []string
	add := func(word string, r kernels.Ruling) {
		words = append(words, word+map[kernels.Ruling]string{{Regression: true}: "!", {Allowed: true}: "?"}[r])
	}
	for _, c := range kernels.WithoutFeatureChanges(d.Lost) {
		add("-"+c.Target.String(), c.Ruling)
	}
	for _, c := range d.FeatureChanges {
		add("("+c.String()+")", c.Ruling)
	}
	for _, c := range kernels.WithoutFeatureChanges(d.Gained) {
		add("+"+c.Target.String(), c.Ruling)
	}
	for _, s := range d.Sizes {
		if s.Regression {
			add("size", s.Ruling)
		}
	}
	for _, c := range d.Kernels {
		add(string(c.Kind), c.Ruling)
	}
	if d.Counts.Renamed > 0 {
		words = append(words, fmt.Sprintf("renamed=%d", d.Counts.Renamed))
	}
	if d.Counts.Added+d.Counts.Removed > 0 {
		words = append(words, fmt.Sprintf("new=%d gone=%d", d.Counts.Added, d.Counts.Removed))
	}
	return strings.Join(words, " ")
}

func TestCompare(t *testing.T) {
	lean, heavy, spilling := kernel("k", 24, 0), kernel("k", 64, 0), kernel("k", 24, 3)
	one := func(targets string, list ...codeobject.Kernel) build { return build{library("a.so", targets, list...)} }
	dynamic := lean
	dynamic.DynamicStack = true
	for name, c := range map[string]struct {
		before, after build
		allow         kernels.Allowance
		want          string
	}{
		"same":            {one("gfx906", lean), one("gfx906", lean), kernels.Allowance{}, ""},
		"spills":          {one("gfx906", lean), one("gfx906", spilling), kernels.Allowance{VGPRSpills: 2}, "worse!"},
		"allowed spills":  {one("gfx906", lean), one("gfx906", spilling), kernels.Allowance{VGPRSpills: 3}, "worse?"},
		"fewer spills":    {one("gfx906", spilling), one("gfx906", lean), kernels.Allowance{}, "better"},
		"10 waves to 4":   {one("gfx906", lean), one("gfx906", heavy), kernels.Allowance{Waves: 5}, "worse!"},
		"any waves":       {one("gfx906", lean), one("gfx906", heavy), kernels.Allowance{Waves: -1}, "worse?"},
		"dynamic stack":   {one("gfx906", lean), one("gfx906", dynamic), kernels.Allowance{ScratchBytes: 64}, "worse!"},
		"new and spills":  {one("gfx906"), one("gfx906", spilling), kernels.Allowance{}, "new! new=1 gone=0"},
		"new and lean":    {one("gfx906"), one("gfx906", lean), kernels.Allowance{}, "new=1 gone=0"},
		"a new target":    {one("gfx906", spilling), one("gfx906 gfx908", spilling), kernels.Allowance{}, "+gfx908"},
		"copies swap":     {one("gfx906", lean, spilling), one("gfx906", spilling, lean), kernels.Allowance{}, ""},
		"one more copy":   {one("gfx906", lean, spilling), one("gfx906", spilling, spilling, lean), kernels.Allowance{}, ""},
		"one copy spills": {one("gfx906", lean, lean), one("gfx906", lean, spilling), kernels.Allowance{}, "worse!"},
		"not UTF-8":       {one("gfx906", kernel("\xff\xfe", 8, 1)), one("gfx906", kernel("\xff\xfe", 8, 1)), kernels.Allowance{}, ""},
		"unit hash": {
			one("gfx906", kernel("_ZL1kv.intern.12ab", 24, 1)), one("gfx906", kernel("_ZL1kv.intern.98cd", 24, 0)), kernels.Allowance{}, "better renamed=1",
		},
		"a new parameter": {one("gfx906", kernel("_Z1kPf", 24, 0)), one("gfx906", kernel("_Z1kPfi", 64, 0)), kernels.Allowance{}, "worse! renamed=1"},
		"versioned namespace": {
			one("gfx906", kernel("_ZN7rocprim17ROCPRIM_304000_NS4scanEv", 24, 2)),
			one("gfx906", kernel("_ZN7rocprim17ROCPRIM_400001_NS4scanEv", 24, 2)), kernels.Allowance{}, "renamed=1",
		},

		"lost, with no kernels": {one("gfx906 gfx908"), one("gfx908"), kernels.Allowance{}, "-gfx906!"},
		"allowed loss":          {one("gfx906:xnack- gfx908"), one("gfx908"), kernels.Allowance{Lost: ids("gfx906")}, "-gfx906:xnack-?"},
		"wider":                 {one("gfx90a:xnack-", lean), one("gfx90a", spilling), kernels.Allowance{}, "(gfx90a:xnack- -> gfx90a) worse!"},
		"narrower":              {one("gfx90a"), one("gfx90a:xnack-"), kernels.Allowance{}, "(gfx90a -> gfx90a:xnack-)!"},
		"split":                 {one("gfx90a"), one("gfx90a:xnack- gfx90a:xnack+"), kernels.Allowance{GrowthPercent: 100}, "(gfx90a -> gfx90a:xnack-, gfx90a:xnack+)"},
		"split, and so larger":  {one("gfx90a"), one("gfx90a:xnack- gfx90a:xnack+"), kernels.Allowance{GrowthPercent: 99}, "(gfx90a -> gfx90a:xnack-, gfx90a:xnack+) size!"},
		"generic":               {one("gfx1030"), one("gfx10-3-generic"), kernels.Allowance{}, "-gfx1030! +gfx10-3-generic"},
		"one bundle lacks it": {
			one("gfx906 gfx908"), build{twoBundles(library("a.so", "gfx906 gfx908"), library("", "gfx908"))},
			kernels.Allowance{GrowthPercent: 99}, "-gfx906! size!",
		},
		"lost from a directory alone": {
			build{library("rocm-6.3.3/lib/librocblas.so.4.3", "gfx906 gfx908"), directory("rocm-6.3.3/lib/rocblas/4.3.0/library", "gfx906 gfx908"), directory("rocm-6.3.3/lib/hipblaslt/library", "gfx908")},
			build{library("new/librocblas-0a1b2c3d.so.5", "gfx906 gfx908"), directory("new/rocblas/library", "gfx908"), directory("new/hipblaslt/library", "gfx908")},
			kernels.Allowance{}, "-gfx906!",
		},
		"the index is gone, and not the code": {
			build{twoBundles(directory("library", "gfx90a gfx908"), library("", "gfx90a:xnack- gfx908"))},
			build{twoBundles(directory("library", "gfx908"), library("", "gfx90a:xnack- gfx908"))}, kernels.Allowance{}, "-gfx90a:xnack-!",
		},
		"an index names a missing file": {build{directory("library", "gfx906")}, build{directory("library", "gfx906", "a.co")}, kernels.Allowance{}, "-gfx906!"},
		"renamed": {
			build{library("a.so", "gfx906 gfx908", lean), library("b.so", "gfx906")},
			build{library("c.so", "gfx908", lean), library("b.so", "gfx906")}, kernels.Allowance{}, "-gfx906!",
		},
		"one file for each GPU": {
			build{library("k_gfx906.co", "gfx906", lean), library("k_gfx908.co", "gfx908", lean), library("b.so", "gfx906")},
			build{library("k_gfx908.co", "gfx908", lean), library("b.so", "gfx906")}, kernels.Allowance{}, "-gfx906! new=0 gone=1",
		},
		"two versions in one build": {
			build{library("old/lib_6.so", "gfx906"), library("old/lib_7.so", "gfx908")},
			build{library("new/lib_7.so", "gfx908")}, kernels.Allowance{}, "-gfx906!",
		},
	} {
		expectDiff(t, name, c.before, c.after, c.allow, c.want)
	}
}

// expectDiff compares two builds, and again with either one saved.
func expectDiff(t *testing.T, name string, before, after build, allow kernels.Allowance, want string) {
	t.Helper()
	for sides, d := range map[string]*kernels.Diff{
		"files":     kernels.Compare(table(before), table(after), kernels.Filter{}, allow),
		"old saved": kernels.Compare(reloaded(t, before), table(after), kernels.Filter{}, allow),
		"new saved": kernels.Compare(table(before), reloaded(t, after), kernels.Filter{}, allow),
	} {
		if got := outline(d); got != want || d.Counts.Regression() != strings.Contains(want, "!") {
			t.Errorf("%s, %s: got %q, want %q", name, sides, got, want)
		}
	}
}

func TestTopEqualsAFullSort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	list := make([]codeobject.Kernel, 500)
	for i := range list {
		list[i] = kernel(fmt.Sprint("k", i), random.IntN(40), random.IntN(3))
	}
	all := table(build{library("a.so", "gfx906", slices.Clone(list)...)})
	slices.SortStableFunc(list, func(a, b codeobject.Kernel) int { return 100*(a.VGPRSpills-b.VGPRSpills) + b.VGPRs - a.VGPRs })
	order, err := kernels.ParseOrder("-spills, VGPRs")
	if err != nil {
		t.Fatal(err)
	}
	for _, count := range []int{1, 7, 250, 500} {
		var got []codeobject.Kernel
		for _, row := range all.Top(count, order) {
			got = append(got, *row.Kernel)
		}
		if diff := cmp.Diff(list[:count], got); diff != "" {
			t.Errorf("the first %d: %s", count, diff)
		}
	}
}

func TestEndlessNamesStayBounded(t *testing.T) {
	// Each parameter is a pair of the one before it, so the text doubles with every step.
	doubling := "_Z1f1pIiiE"
	for _, previous := range "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY" {
		doubling += fmt.Sprintf("S_IS%c_S%c_E", previous, previous)
	}
	names := table(build{library("a.so", "gfx906", kernel(doubling, 1, 0), kernel("_Z1f"+strings.Repeat("P", 8000)+"i", 1, 0))})
	kernels.Demangle(names.Rows)
	for _, row := range names.Rows {
		if len(row.Demangled) == 0 || len(row.Demangled) > 1<<16 {
			t.Errorf("%.20s gives %d bytes", row.Name, len(row.Demangled))
		}
	}
}

func FuzzReadSaved(f *testing.F) {
	f.Add(save(f, table(build{library("a.so", "gfx906 amdgcnspirv", kernel("_Z1kv", 24, 1)), directory("library", "gfx908")})))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := kernels.ReadSaved(bytes.NewReader(data))
		if err != nil {
			return
		}
		second, _ := kernels.ReadSaved(bytes.NewReader(data))
		if d := kernels.Compare(first, second, kernels.Filter{}, kernels.Allowance{}); len(d.Kernels)+d.Counts.Added+d.Counts.Removed > 0 {
			t.Fatalf("it differs from itself: %s", outline(d))
		}
	})
}
