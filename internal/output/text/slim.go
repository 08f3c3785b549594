package text

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/slim"
	"github.com/gfxkit/gfxkit/target"
)

// maxSlimRows is how many rows a list of files has, unless all are asked for.
const maxSlimRows = 12

// Slim prints what slimming saved or would save, by file and by target, or why it was refused.
func (p *Printer) Slim(s *report.Slim, verbose bool) {
	if len(s.Refusals) > 0 {
		p.slimRefusals(s, verbose)
		return
	}
	isSkipped := func(file slim.File) bool { return file.Action == slim.Skip }
	files := slices.Clone(s.Files)
	for i := range files { // the headline has the directory
		if inside, err := filepath.Rel(s.Path, files[i].Path); err == nil && inside != "." && filepath.IsLocal(inside) {
			files[i].Path = inside
		}
	}
	changed := slices.DeleteFunc(slices.Clone(files), isSkipped)
	p.slimHeadline(s, len(changed) > 0)
	if len(changed) > 0 {
		p.blankLine()
		p.table(slimFilesTable(changed, verbose))
		p.blankLine()
		p.table(slimTargetsTable(s))
	}
	if skipped := sliceutil.Filter(files, isSkipped); len(skipped) > 0 {
		p.blankLine()
		p.line(caution(fmt.Sprintf("Skipped %s:", english.Count(len(skipped), "file"))))
		p.skippedFiles(skipped, verbose)
	}

	if len(changed) > 0 || len(s.Warnings) > 0 || s.SystemBytes > 0 {
		p.blankLine()
	}
	if s.SystemBytes > 0 {
		p.note(fmt.Sprintf("--system also changes the package manager's files, and saves %s. An upgrade restores them.",
			english.Bytes(s.SystemBytes)))
	}
	for _, warning := range s.Warnings {
		p.note(warning)
	}
	if len(changed) > 0 {
		p.overrideReminder(s)
		p.slimEnding(s)
	}
}

func (p *Printer) slimHeadline(s *report.Slim, changesFiles bool) {
	gpus := english.List(s.GPUs, 0)
	switch {
	case changesFiles:
		verb, saves := "Would slim", "saving"
		if s.Applied {
			verb, saves = "Slimmed", "saved"
		}
		saved := max(s.BytesBefore-s.BytesAfter, 0) // a marker outweighs deleted links
		p.line(strong(fmt.Sprintf("%s %s for %s: from %s to %s, %s %s (%d%%)",
			verb, s.Path, gpus, english.Bytes(s.BytesBefore), english.Bytes(s.BytesAfter),
			saves, english.Bytes(saved), 100*saved/max(s.BytesBefore, 1))))
	case len(s.Files) > 0:
		p.line(strong(fmt.Sprintf("Nothing in %s can be removed for %s", s.Path, gpus)))
	case len(s.Targets) == 0:
		p.line(strong(fmt.Sprintf("Nothing to remove: no offload bundles or side files were found in %s", s.Path)))
	default:
		p.line(strong(fmt.Sprintf("Nothing to remove: all the GPU code in %s is kept for %s", s.Path, gpus)))
	}
	if s.Applied && s.Output != "" {
		p.line(plain("Wrote " + s.Output))
	}
}

// slimRow is a rewritten file, or files that have an action, a directory and perhaps a reason in common.
type slimRow struct {
	slim.File
	count int
}

// groupFiles merges the files for which key gives the same text. Such a row's path is their directory.
func groupFiles(files []slim.File, key func(slim.File) string) []slimRow {
	var rows []slimRow
	index := map[string]int{}
	for _, file := range files {
		i, isKnown := index[key(file)]
		if !isKnown {
			index[key(file)] = len(rows)
			rows = append(rows, slimRow{File: file, count: 1})
			continue
		}
		row := &rows[i]
		row.Path = filepath.Dir(file.Path)
		row.count++
		row.BytesBefore += file.BytesBefore
		row.BytesAfter += file.BytesAfter
	}
	return rows
}

func (r slimRow) name() string {
	if r.count == 1 {
		return r.Path
	}
	return fmt.Sprintf("%s in %s", english.Count(r.count, "file"), r.Path)
}

// firstRows returns the rows to show, and the sum of the others.
func firstRows(rows []slimRow, verbose bool) (shown []slimRow, rest slimRow) {
	if verbose || len(rows) <= maxSlimRows {
		return rows, rest
	}
	for _, row := range rows[maxSlimRows-1:] {
		rest.count += row.count
		rest.BytesBefore += row.BytesBefore
		rest.BytesAfter += row.BytesAfter
	}
	return rows[:maxSlimRows-1], rest
}

func moreFilesText(count int) string {
	return fmt.Sprintf("%s more files; -v lists all", english.Number(count))
}

func slimFilesTable(files []slim.File, verbose bool) *table {
	rows := groupFiles(files, func(file slim.File) string {
		if file.Action == slim.Delete && !verbose {
			return filepath.Dir(file.Path)
		}
		return file.Path
	})
	slices.SortStableFunc(rows, func(a, b slimRow) int {
		return cmp.Compare(b.BytesBefore-b.BytesAfter, a.BytesBefore-a.BytesAfter)
	})
	rows, rest := firstRows(rows, verbose)
	t := &table{indent: "  ", rightAligned: []int{1, 2}}
	t.faintRow("", "before", "after", "file")
	for _, row := range rows {
		t.plainRow(string(row.Action), english.Bytes(row.BytesBefore), english.Bytes(row.BytesAfter), row.name())
	}
	if rest.count > 0 {
		t.faintRow("", english.Bytes(rest.BytesBefore), english.Bytes(rest.BytesAfter), moreFilesText(rest.count))
	}
	return t
}

func (p *Printer) skippedFiles(files []slim.File, verbose bool) {
	rows, rest := firstRows(groupFiles(files, func(file slim.File) string {
		if verbose {
			return file.Path
		}
		return filepath.Dir(file.Path) + "\x00" + file.Reason
	}), verbose)
	for _, row := range rows {
		p.linef("  %s: %s", row.name(), row.Reason)
	}
	if rest.count > 0 {
		p.line(faint("  " + moreFilesText(rest.count)))
	}
}

func slimTargetsTable(s *report.Slim) *table {
	t := &table{indent: "  ", rightAligned: []int{1, 2}}
	t.faintRow("target", "before", "after")
	for _, total := range s.Targets {
		kept := sliceutil.Filter(s.Kept, func(kept slim.Kept) bool { return string(kept.Target) == total.Name })
		t.plainRow(total.Name, english.Bytes(total.BytesBefore), english.Bytes(total.BytesAfter), keptText(kept))
	}
	return t
}

// keptText says why one target's code stays.
func keptText(kept []slim.Kept) string {
	if len(kept) == 0 {
		return ""
	}
	gpus := map[slim.KeepReason][]target.Processor{}
	for _, k := range kept {
		gpus[k.Reason] = append(gpus[k.Reason], k.GPU)
	}
	var clauses []string
	add := func(reason slim.KeepReason, one, several string) {
		if list := gpus[reason]; len(list) > 0 {
			clauses = append(clauses, fmt.Sprintf(english.Plural(len(list), one, several), english.List(list, 0)))
		}
	}
	add(slim.KeepGeneric, "%s loads it", "%s load it")
	add(slim.KeepOverride, "%s loads it with an override", "%s load it with an override")
	add(slim.KeepRelative, "Debian's runtime loads it on %s", "Debian's runtime loads it on %s")
	const breaks = "without it, this machine's %s would make a kept GPU fail"
	add(slim.KeepOtherGPU, breaks, breaks)
	switch {
	case len(clauses) == 0:
		return "kept"
	case len(gpus[slim.KeepOwn]) > 0:
		return "kept; also " + strings.Join(clauses, "; ")
	}
	return "kept: " + strings.Join(clauses, "; ")
}

// slimEnding says what to do next.
// overrideReminder keeps a user from taking slimmed software for fixed.
func (p *Printer) overrideReminder(s *report.Slim) {
	var gpus []target.Processor
	for _, kept := range s.Kept {
		loadsWithout := func(other slim.Kept) bool { return other.GPU == kept.GPU && other.Reason != slim.KeepOverride }
		if !slices.ContainsFunc(s.Kept, loadsWithout) {
			gpus = sliceutil.AppendUnique(gpus, kept.GPU)
		}
	}
	if s.Applied && len(gpus) > 0 {
		p.note("On " + english.List(gpus, 0) + " the kept code still needs an override; 'gfxkit check' gives it.")
	}
}

func (p *Printer) slimEnding(s *report.Slim) {
	switch {
	case !s.Applied:
		p.line(plain("Nothing was changed. --output PATH writes a slimmed copy. " +
			"--in-place changes the files themselves."))
		p.line(plain("--in-place cannot be undone: to use another GPU afterwards, reinstall the software" +
			reinstallEnding(s)))
	case s.Output == "":
		p.line(plain("This cannot be undone. To use another GPU, reinstall the software" + reinstallEnding(s)))
	}
	for _, command := range s.Reinstall {
		p.line(plain("  " + command))
	}
}

func reinstallEnding(s *report.Slim) string {
	if len(s.Reinstall) > 0 {
		return " from the index or repository that it came from:"
	}
	return "."
}

func (p *Printer) slimRefusals(s *report.Slim, verbose bool) {
	p.line(bad("REFUSED"), plain(fmt.Sprintf("  %s cannot be slimmed for %s. Nothing was changed.",
		s.Path, english.List(s.GPUs, 0))))
	p.blankLine()
	shown := s.Refusals
	if !verbose {
		shown = shown[:min(len(shown), maxSlimRows)]
	}
	for _, refusal := range shown {
		if refusal.Before == refusal.After {
			p.linef("  %s: %s", refusal.Path, refusal.Cause)
			continue
		}
		p.linef("  %s would go from %s to %s on %s: %s",
			refusal.Path, refusal.Before, refusal.After, refusal.GPU, refusal.Cause)
	}
	if more := len(s.Refusals) - len(shown); more > 0 {
		p.line(faint(fmt.Sprintf("  %s more; -v lists all", english.Number(more))))
	}
}
