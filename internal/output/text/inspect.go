package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// targetsOnScreen is how many of a file's targets are named without -v.
const targetsOnScreen = 3

// Listing prints what "inspect" found. The problems are for standard error, and are only counted.
func (p *Printer) Listing(l *listing.Listing, all bool) {
	folder := commonFolder(l.Files)
	switch {
	case len(l.Files) == 0 && len(l.Problems) > 0:
		p.Linef("No AMD GPU code was read.")
	case len(l.Files) == 0:
		p.Linef("No AMD GPU code.")
	case len(l.Files) == 1:
		file := &l.Files[0]
		p.Line(Span{file.Path, Strong}, Plain("  "+english.Bytes(file.Size)+"; "+strings.Join(fileFacts(file), ", ")))
		p.codeTable(l.Targets)
	default:
		var size int64
		for i := range l.Files {
			size += l.Files[i].Size
		}
		p.Line(Span{cmp.Or(folder, "In all"), Strong}, Plain("  "+english.Bytes(size)+" in "+english.Count(len(l.Files), "part")+" with GPU code"))
		p.codeTable(l.Targets)
		p.fileTable(l.Files, folder, all)
	}
	if len(l.Files) == 0 {
		for _, build := range l.Builds {
			p.Linef("  %s", build.Reason)
		}
	}
	if notes := listingNotes(l, folder); len(notes) > 0 {
		p.Line()
		for _, note := range notes {
			p.Line(Span{note, Caution})
		}
	}
}

func (p *Printer) codeTable(targets []listing.Code) {
	if len(targets) == 0 {
		return
	}
	count, bytes := listing.Total(targets)
	table := Table{Indent: "  ", Right: []int{1, 2, 3}}
	table.Header("TARGET", "CODE OBJECTS", "BYTES", "SHARE")
	for _, code := range targets {
		share := "-"
		if bytes > 0 {
			share = fmt.Sprintf("%.1f%%", 100*float64(code.Bytes)/float64(bytes))
		}
		var remark string
		switch {
		case code.Incomplete:
			remark = "incomplete"
		case !code.Target.Processor.Known() && code.Target.Processor != target.SPIRV:
			remark = "not a processor that gfxkit knows"
		}
		table.Spans(Plain(code.Target.String()), Plain(english.Number(code.CodeObjects)), Plain(english.Bytes(code.Bytes)), Plain(share), Span{remark, Caution})
	}
	if len(targets) > 1 {
		table.Header("total", english.Number(count), english.Bytes(bytes))
	}
	p.Line()
	p.Table(&table)
}

// fileTable puts the files with the most code first, and folds the rest into a row that keeps the sum true.
func (p *Printer) fileTable(files []listing.File, folder string, all bool) {
	codeBytes := func(file listing.File) int64 {
		_, bytes := listing.Total(file.Targets)
		return bytes
	}
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b listing.File) int { return cmp.Compare(codeBytes(b), codeBytes(a)) })
	shown, targetLimit := rowsToShow(len(files), all), 0
	if !all {
		targetLimit = targetsOnScreen
	}
	table := Table{Indent: "  ", Right: []int{0}}
	table.Header("BYTES", "PART", "TARGETS")
	for _, file := range files[:shown] {
		names := make([]string, len(file.Targets))
		for i, code := range file.Targets {
			names[i] = code.Target.String()
			if code.Incomplete {
				names[i] += " (incomplete)"
			}
		}
		table.Spans(Plain(english.Bytes(codeBytes(file))), Plain(file.Path[len(folder):]), Plain(cmp.Or(english.List(names, targetLimit), "none")), Span{loadingWord(&file), Faint})
	}
	if rest := files[shown:]; len(rest) > 0 {
		var bytes int64
		for _, file := range rest {
			bytes += codeBytes(file)
		}
		table.Header(english.Bytes(bytes), english.Number(len(rest))+" more; -v lists all")
	}
	p.Line()
	p.Table(&table)
}

// commonFolder returns the longest start of all paths that ends a folder or a container's name.
func commonFolder(files []listing.File) string {
	if len(files) == 0 {
		return ""
	}
	folder := files[0].Path
	for i := range files {
		for !strings.HasPrefix(files[i].Path, folder) || folder == files[i].Path && folder != "" {
			folder = folder[:strings.LastIndexAny(folder[:len(folder)-1], `/\!`)+1]
		}
	}
	return folder
}

func loadingWord(file *listing.File) string {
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

func fileFacts(file *listing.File) []string {
	var facts []string
	if word := loadingWord(file); word != "" {
		facts = append(facts, word)
	}
	if file.Side == "" && (file.Bundles > 1 || file.Loading == inventory.Linked) {
		facts = append(facts, english.Count(file.Bundles, "bundle"))
	}
	versions := func(what string, numbers []int) {
		names := make([]string, len(numbers))
		for i, number := range numbers {
			names[i] = fmt.Sprintf("v%d", number)
		}
		if len(names) > 0 {
			facts = append(facts, fmt.Sprintf(what, english.List(names, 0)))
		}
	}
	versions("compressed (CCOB %s)", file.CompressionVersions)
	if file.Unread > 0 {
		versions("code object %s where not compressed", file.CodeObjectVersions)
	} else {
		versions("code object %s", file.CodeObjectVersions)
	}
	if file.Bitcode > 0 {
		facts = append(facts, "LLVM bitcode")
	}
	if len(facts) == 0 {
		facts = append(facts, "GPU code")
	}
	return facts
}

// listingNotes explains whatever in the listing is not code that is ready to run.
func listingNotes(l *listing.Listing, folder string) (notes []string) {
	about := func(note string, applies func(*listing.File) bool) {
		var paths []string
		for i := range l.Files {
			if applies(&l.Files[i]) {
				paths = append(paths, l.Files[i].Path[len(folder):])
			}
		}
		switch {
		case len(paths) == 0:
		case len(l.Files) == 1:
			notes = append(notes, note+".")
		default:
			notes = append(notes, note+": "+english.List(paths, 2)+".")
		}
	}
	about("Link input, which has to be linked before anything can run", func(f *listing.File) bool { return f.Loading == inventory.LinkInput })
	about("Incomplete: part of the code is missing for a target, and fails on that GPU", func(f *listing.File) bool {
		return slices.ContainsFunc(f.Targets, func(c listing.Code) bool { return c.Incomplete })
	})
	about("Code for Mesa or PAL, which ROCm does not load", func(f *listing.File) bool { return f.NotForROCm > 0 })
	about("The GPU code is kept in other files, and none of them is here", func(f *listing.File) bool { return f.Side != "" && len(f.Targets) == 0 })
	if len(l.Problems) > 0 && len(l.Files) > 0 {
		notes = append(notes, "This list may be short: "+english.Count(len(l.Problems), "path")+" could not be read in full.")
	}
	return notes
}
