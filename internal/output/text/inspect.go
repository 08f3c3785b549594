package text

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Inspect prints the GPU code by target and by file. With verbose it lists every file with all its targets.
// The problems are only counted, since they go to standard error.
func (p *Printer) Inspect(l *report.Inspect, verbose bool) {
	if len(l.Files) > 0 {
		p.code(l, verbose)
	}
	p.inspectRemarks(l, verbose)
}

// inspectRemarks says what the tables do not: why there is no code, what is not ready to run, and what was skipped.
func (p *Printer) inspectRemarks(l *report.Inspect, verbose bool) {
	if len(l.Files) == 0 {
		p.noCode(l)
	} else if notes := inspectNotes(l, listing.CommonDir(l.Files)); len(notes) > 0 {
		p.blankLine()
		for _, note := range notes {
			p.line(caution(note))
		}
	}
	if len(l.Skipped) == 0 {
		return
	}
	paths := make([]string, len(l.Skipped))
	for i, skipped := range l.Skipped {
		paths[i] = skipped.Path
	}
	p.blankLine()
	p.line(faint("Skipped: "), plain(closedArchivesText(paths, verbose)))
}

func (p *Printer) code(l *report.Inspect, verbose bool) {
	dir := listing.CommonDir(l.Files)
	p.inspectHeadline(l.Files, dir)
	if len(l.Targets) > 0 {
		p.blankLine()
		p.table(codeTable(l.Targets))
	}
	if len(l.Files) > 1 {
		p.blankLine()
		p.table(fileTable(l.Files, dir, verbose))
	}
}

func (p *Printer) noCode(l *report.Inspect) {
	if len(l.Problems) > 0 || len(l.Skipped) > 0 {
		p.line(plain("No AMD GPU code was read."))
	} else {
		p.line(plain("No AMD GPU code."))
	}
	mayLoadCode := false
	for _, build := range l.Builds {
		// The files alone cannot show that software is for the CPU only, unless its package says so.
		if build.Kind == inventory.CPUBuild && build.Advice == "" {
			mayLoadCode = true
		} else {
			p.line(plain("  " + build.Reason))
		}
	}
	if mayLoadCode {
		p.line(faint("The libraries and plugins that it loads were not read; 'gfxkit check' reads them."))
	}
}

func (p *Printer) inspectHeadline(files []listing.File, dir string) {
	if len(files) == 1 {
		file := &files[0]
		p.line(strong(file.Path), plain("  "+english.Bytes(file.Size)+"; "+describeFile(file)))
		return
	}
	var size int64
	for i := range files {
		size += files[i].Size
	}
	p.line(strong(cmp.Or(dir, "Total")),
		plain("  "+english.Bytes(size)+" in "+english.Count(len(files), "part")+" with GPU code"))
}

func codeTable(targets []listing.Code) *table {
	total := listing.Total(targets)
	t := &table{indent: "  ", rightAligned: []int{1, 2, 3}}
	t.faintRow("TARGET", "CODE OBJECTS", "BYTES", "SHARE")
	for _, code := range targets {
		var remark string
		switch {
		case code.Incomplete:
			remark = "incomplete"
		case !code.Target.Processor.Known() && code.Target.Processor != target.SPIRV:
			remark = "unknown processor"
		}
		t.row(plain(code.Target.String()), number(code.CodeObjects), plain(english.Bytes(code.Bytes)),
			plain(listing.Share(code.Bytes, total.Bytes)), caution(remark))
	}
	if len(targets) > 1 {
		t.faintRow("total", english.Number(total.CodeObjects), english.Bytes(total.Bytes))
	}
	return t
}

// fileTable puts the files with the most code first. Those that it leaves out share a row, so the sum stays true.
func fileTable(files []listing.File, dir string, verbose bool) *table {
	const usualTargets = 3
	files = listing.LargestFirst(files, func(f listing.File) int64 { return f.CodeBytes() })
	shown := rowsToShow(len(files), verbose)

	t := &table{indent: "  ", rightAligned: []int{0}}
	t.faintRow("BYTES", "PART", "TARGETS")
	for _, file := range files[:shown] {
		targets := listTargets(file.Targets, listLimit(usualTargets, verbose))
		t.row(plain(english.Bytes(file.CodeBytes())), plain(file.Path[len(dir):]), plain(targets),
			faint(describeLoading(&file)))
	}
	if rest := files[shown:]; len(rest) > 0 {
		var bytes int64
		for _, file := range rest {
			bytes += file.CodeBytes()
		}
		t.faintRow(english.Bytes(bytes), english.Number(len(rest))+" more; -v lists all")
	}
	return t
}

func listTargets(targets []listing.Code, limit int) string {
	names := make([]string, len(targets))
	for i, code := range targets {
		names[i] = code.Target.String()
		if code.Incomplete {
			names[i] += " (incomplete)"
		}
	}
	return cmp.Or(english.List(names, limit), "none")
}

// describeLoading says how a file's code is loaded, or "" for an ordinary library.
func describeLoading(file *listing.File) string {
	switch {
	case file.Loading == inventory.LinkInput:
		return "link input"
	case file.Loading == inventory.OpenMP:
		return "OpenMP offload"
	case file.Side == inventory.Kpack:
		return "code in kpack archives"
	case file.Side == inventory.PerGPU:
		return "one file for each GPU"
	case file.Side == inventory.PerROCm:
		return "one file for each ROCm release"
	case file.Side != "":
		return string(file.Side) + "'s kernels"
	}
	return ""
}

// describeFile lists the formats of a file's code: "2 bundles, compressed (CCOB v2), code object v5".
func describeFile(file *listing.File) string {
	var facts []string
	if loading := describeLoading(file); loading != "" {
		facts = append(facts, loading)
	}
	bundlesMatter := file.Bundles > 1 || file.Loading == inventory.Linked
	if file.Side == "" && bundlesMatter {
		facts = append(facts, english.Count(file.Bundles, "bundle"))
	}
	if len(file.CompressionVersions) > 0 {
		facts = append(facts, "compressed (CCOB "+listVersions(file.CompressionVersions)+")")
	}
	if len(file.CodeObjectVersions) > 0 {
		fact := "code object " + listVersions(file.CodeObjectVersions)
		if file.Unread > 0 {
			fact += " where not compressed"
		}
		facts = append(facts, fact)
	}
	if file.Bitcode > 0 {
		facts = append(facts, "LLVM bitcode")
	}
	return cmp.Or(strings.Join(facts, ", "), "GPU code")
}

func listVersions(versions []int) string {
	names := make([]string, len(versions))
	for i, version := range versions {
		names[i] = fmt.Sprintf("v%d", version)
	}
	return english.List(names, 0)
}

// describeSlimming returns the note on a file that was slimmed, or "".
func describeSlimming(file *listing.File) string {
	if file.Slimmed == nil {
		return ""
	}
	return english.Capitalize(file.Slimmed.String()) + ", so the code for other GPUs is gone"
}

// inspectNotes explains whatever in the listing is not code that is ready to run.
func inspectNotes(l *report.Inspect, dir string) []string {
	const maxPaths = 2
	var notes []string
	addNote := func(note string, applies func(*listing.File) bool) {
		var paths []string
		for i := range l.Files {
			if applies(&l.Files[i]) {
				paths = append(paths, l.Files[i].Path[len(dir):])
			}
		}
		switch {
		case len(paths) == 0:
		case len(l.Files) == 1:
			notes = append(notes, note+".")
		default:
			notes = append(notes, note+": "+english.List(paths, maxPaths)+".")
		}
	}
	addNote("Link input (such as a static library), which must be linked before it can run",
		func(f *listing.File) bool { return f.Loading == inventory.LinkInput })
	addNote("Incomplete: some code is missing for a target, and will fail on that GPU",
		func(f *listing.File) bool { return listing.Total(f.Targets).Incomplete })
	addNote("Code for Mesa or PAL, which ROCm does not load",
		func(f *listing.File) bool { return f.NotForROCm > 0 })
	addNote("The GPU code is in separate files, and none of them was found",
		func(f *listing.File) bool { return f.Side != "" && len(f.Targets) == 0 && f.Slimmed == nil })
	var slimmings []string
	for i := range l.Files {
		slimmings = sliceutil.AppendUnique(slimmings, describeSlimming(&l.Files[i]))
	}
	for _, note := range slimmings {
		addNote(note, func(f *listing.File) bool { return describeSlimming(f) == note })
	}
	if len(l.Problems) > 0 {
		unread := english.Count(len(l.Problems), "path")
		notes = append(notes, "This list may be incomplete: "+unread+" could not be read in full.")
	}
	return notes
}
