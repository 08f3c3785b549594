package manual_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/unsupported"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// This file tests the tables of packages.md, formats.md and slim.md.

// expectLimits fails unless a page's table of limits has exactly these rows.
func expectLimits(t *testing.T, page string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, row := range referencePage(t, page).under(t, "## Limits").rows(t) {
		got[string(row[0])] = string(row[1])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-code +page:\n%s", diff)
	}
}

// inUnits writes a size exactly, in the largest of some units that divides it. Each unit is step times the last.
func inUnits(size, step int64, units ...string) string {
	for len(units) > 1 && size%step == 0 {
		size, units = size/step, units[1:]
	}
	return english.Number(size) + " " + units[0]
}

func decimalSize(size int64) string { return inUnits(size, 1000, "bytes", "kB", "MB", "GB", "TB") }
func binarySize(size int64) string  { return inUnits(size, 1024, "bytes", "KiB", "MiB", "GiB") }

func TestPackagesPageHasTheLimits(t *testing.T) {
	limits := budget.DefaultLimits()
	sevenZip := limits.Window * numericConstant(t, "internal/format/sevenzip", "windowsPerFolder")
	expectLimits(t, "packages.md", map[string]string{
		"Levels of nesting":  english.Number(budget.MaxDepth),
		"Members":            english.Number(limits.Members),
		"Size of one member": decimalSize(limits.MemberSize),
		"Size of all members": fmt.Sprintf("%s plus %d times the archive's size, up to %s",
			decimalSize(limits.BaseSize), limits.Ratio, decimalSize(limits.MaxSize)),
		"Length of a name":        decimalSize(int64(limits.NameLength)),
		"Size of one manifest":    decimalSize(limits.DocumentSize),
		"All names and manifests": decimalSize(limits.Retained),
		"Decompression window":    binarySize(limits.Window) + ", or " + binarySize(sevenZip) + " in 7z",
	})
}

func TestPackagesPageSaysWhichFormatsAreRead(t *testing.T) {
	section := referencePage(t, "packages.md").under(t, "## Formats")
	for _, extension := range section.codeInColumn(t, 1) {
		if name := "a" + extension; !archive.HasArchiveExt(name) || unsupported.ByName(name) != nil {
			t.Errorf("%s is listed as read, and is not", extension)
		}
	}
	for _, extension := range section.paragraph(t, "cannot read").spans() {
		if strings.HasPrefix(extension, ".") && unsupported.ByName("a"+extension) == nil {
			t.Errorf("%s is listed as refused, and is not", extension)
		}
	}
}

func TestFormatsPageHasTheLimits(t *testing.T) {
	ofBundles := func(name string) int64 { return numericConstant(t, "internal/format/offload", name) }
	expectLimits(t, "formats.md", map[string]string{
		"Entries in a bundle":          english.Number(ofBundles("maxEntries")),
		"A bundle's table of entries":  binarySize(ofBundles("maxTableSize")),
		"A bundle after decompression": binarySize(ofBundles("maxPlainSize")),
		"A zstd window":                binarySize(offload.MaxWindow),
		"A section table":              binarySize(numericConstant(t, "internal/format/saferead", "maxTable")),

		"A compressed code object whose kernels are listed": binarySize(ofBundles("maxBuffered")),
	})
}

func TestFormatsPageHasEachWayOfLoading(t *testing.T) {
	listed := referencePage(t, "formats.md").under(t, "## What is read").codeInColumn(t, 1)
	expectSameSet(t, listed, stringConstants(t, "inventory.Loading"))
}

func TestSlimPageNamesEachLibraryWithSideFiles(t *testing.T) {
	text := referencePage(t, "slim.md").paragraph(t, "side files are deleted for")
	list := regexp.MustCompile(`are deleted for ([^.]+)\.`).FindStringSubmatch(string(text))[1]
	var want []string
	for _, library := range rocm.Libraries() {
		if library.KernelDir != nil {
			want = append(want, library.Name)
		}
	}
	expectSameSet(t, regexp.MustCompile(`, | and `).Split(list, -1), want)
}
