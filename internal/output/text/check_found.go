package text

import (
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// found says what each name or script led to.
func (p *Printer) found(all []locate.Software) {
	for _, software := range all {
		p.line(faint("Found " + software.Name + ": " + whatWasFound(software)))
		if judged := whatIsJudged(software); judged != "" {
			p.line(faint(judged))
		}
	}
}

// namesakes points to the installed software that a file or directory of the same name was taken for.
func (p *Printer) namesakes(all []report.Namesake) {
	for _, n := range all {
		p.line(plain(n.Name + " was taken as a path, as the working directory has one of that name. " +
			"For the installed " + n.Name + ", run: " + n.Command))
		p.offerCommands([]string{n.Command})
	}
}

func whatWasFound(s locate.Software) string {
	switch {
	case s.Kind == locate.Environment:
		return "the Python environment " + s.Path
	case s.Kind == locate.Script && s.Environment != "":
		return s.Path + ", a script of the Python environment " + s.Environment
	}
	return s.Path
}

func whatIsJudged(s locate.Software) string {
	const maxPackages = 6
	packages := english.List(s.Packages, maxPackages)
	switch {
	case s.Guessed:
		return "Its imports lead to no compiled package, so the whole environment is judged."
	case packages == "" || s.Kind == locate.Package && packages == pathutil.BaseName(s.Path):
		return ""
	}
	return "It loads " + packages + "."
}
