package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// roff is a manual page being written. Cobra's own generator would read the help as
// Markdown, which loses its tables and the stars of file patterns.
type roff struct{ strings.Builder }

// manual returns one page for root and all its commands.
func manual(root *cobra.Command, version string, date time.Time) string {
	var r roff
	r.macro(`.TH %s 1 %s "%s %s" "User Commands"`,
		strings.ToUpper(root.Name()), date.UTC().Format(time.DateOnly), root.Name(), escape(version))
	// A flag or a file name must not be hyphenated.
	r.macro(".nh\n.ad l")
	r.macro(".SH NAME")
	r.text(root.Name() + " - " + root.Short)
	r.macro(".SH SYNOPSIS")
	r.text(root.Name() + " COMMAND [flags]")
	r.macro(".SH DESCRIPTION")
	r.prose(root.Long)
	r.examples(root)
	r.macro(".SH OPTIONS")
	root.LocalFlags().VisitAll(r.flag)

	r.macro(".SH COMMANDS")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			r.command(cmd)
		}
	}

	r.macro(`.SH "EXIT STATUS"`)
	r.item("0", "The answer is yes, or the listing is complete.")
	r.item("1", "The answer is no.")
	r.item("2", "There is no answer: the verdict is unknown, something could not be read, or the usage is wrong.")
	r.item("130", "The command was interrupted.")
	r.macro(`.SH "SEE ALSO"`)
	r.text("The full manual is the docs directory of the release archive, " +
		"which the packages put in /usr/share/doc/gfxkit.")
	return r.String()
}

func (r *roff) command(cmd *cobra.Command) {
	r.macro(`.SS "%s"`, escape(cmd.Parent().Name()+" "+cmd.Use))
	r.prose(cmd.Short + ".\n\n" + cmd.Long)
	cmd.LocalFlags().VisitAll(r.flag)
	for _, sub := range cmd.Commands() {
		r.item(sub.Name(), sub.Short)
	}
	r.examples(cmd)
}

func (r *roff) flag(f *pflag.Flag) {
	if f.Hidden {
		return
	}
	value, usage := pflag.UnquoteUsage(f)
	name := "--" + f.Name
	switch {
	case value != "" && f.NoOptDefVal != "":
		name += "[=" + value + "]"
	case value != "":
		name += " " + value
	}
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		usage += " (default " + f.DefValue + ")"
	}
	r.item(name, usage)
}

func (r *roff) examples(cmd *cobra.Command) {
	if cmd.Example != "" {
		r.prose("Examples:\n\n" + cmd.Example)
	}
}

// prose fills paragraphs, and leaves indented lines unchanged.
func (r *roff) prose(text string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		r.macro(".PP")
		for line := range strings.SplitSeq(paragraph, "\n") {
			if strings.HasPrefix(line, " ") {
				r.macro(".nf\n%s\n.fi", escape(line))
			} else {
				r.text(line)
			}
		}
	}
}

func (r *roff) item(name, text string) {
	r.macro(".TP\n\\fB%s\\fR", escape(name))
	r.text(text)
}

func (r *roff) macro(format string, args ...any) {
	_, _ = fmt.Fprintf(r, format+"\n", args...) // it writes to memory
}

// text starts with a zero-width character, so that a leading dot is not read as a macro.
func (r *roff) text(line string) { r.macro(`\&%s`, escape(line)) }

// escape keeps roff from turning ASCII punctuation, which readers paste, into typographic characters.
func escape(text string) string {
	var out strings.Builder
	escapes := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}
	for _, c := range text {
		switch {
		case escapes[c] != "":
			out.WriteString(escapes[c])
		case c > '~':
			fmt.Fprintf(&out, `\[u%04X]`, c)
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}
