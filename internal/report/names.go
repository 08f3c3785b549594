package report

import (
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Arguments is what the arguments of a command stand for.
type Arguments struct {
	// Paths are what to read. An argument that stands for nothing is among them, so that the scan reports it.
	Paths []string
	// Found has what each name, and each script that was followed, led to.
	Found []locate.Software

	system   locate.System
	given    []string
	notFound map[string]error
}

// Resolve returns what the arguments of a check stand for. A path that exists wins over a name.
func (r *Runner) Resolve(req CheckRequest) Arguments {
	if req.Exact {
		return Arguments{Paths: req.Paths}
	}
	return resolve(req.Paths, req.Machines.Env.applyToList(r.Scan.Environ), !req.NoDeps)
}

// resolveNames is [Runner.Resolve] for the commands that list files, and so follow no script that is given by its path.
func (r *Runner) resolveNames(args []string) []string {
	return resolve(args, r.Scan.Environ, false).Paths
}

func resolve(args, environ []string, follow bool) Arguments {
	system := locate.System{Environ: environ}
	resolved := Arguments{system: system, given: args, notFound: map[string]error{}}
	byArg := map[string]locate.Software{}
	isName := func(arg string) bool { return locate.IsName(arg) && !vfs.PathExists(arg) }
	for _, arg := range args {
		if follow && !isName(arg) {
			// Among other files, as a shell's star gives them, a script is only a file.
			byArg[arg], follow = system.Follow(arg)
			if !follow {
				clear(byArg)
			}
		}
	}
	for _, arg := range args {
		found, ok := byArg[arg]
		if isName(arg) {
			var err error
			if found, err = system.Find(arg); err != nil {
				resolved.notFound[arg] = err
			}
			ok = err == nil
		}
		if ok {
			resolved.Paths = sliceutil.AppendUnique(resolved.Paths, found.Paths...)
			resolved.Found = append(resolved.Found, found)
		} else {
			resolved.Paths = append(resolved.Paths, arg)
		}
	}
	return resolved
}

// Namesake is installed software whose name is also that of a file or directory in the working directory.
type Namesake struct {
	Name string
	// Command checks the installed software.
	Command string
}

func (a Arguments) namesakes() []Namesake {
	var namesakes []Namesake
	for _, arg := range a.given {
		if !locate.IsName(arg) || !vfs.PathExists(arg) {
			continue
		}
		if found, err := a.system.Find(arg); err == nil && !isSameFile(arg, found.Path) {
			namesakes = append(namesakes, Namesake{Name: arg, Command: commandLine("check", found.Path)})
		}
	}
	return namesakes
}

func isSameFile(a, b string) bool {
	first, _ := vfs.DiskName(a)
	second, _ := vfs.DiskName(b)
	return vfs.RealDiskName(first) == vfs.RealDiskName(second)
}

// addHints says of each name that was not found where it was looked for, and points to explain for an error message.
func (a Arguments) addHints(problems []inventory.Problem) {
	for i, problem := range problems {
		if err := a.notFound[problem.Path]; err != nil {
			problems[i].Message = err.Error()
		}
	}
	if len(problems) == 0 || len(a.given) == 0 || len(a.Found) > 0 {
		return
	}
	last := &problems[len(problems)-1]
	text := strings.Join(a.given, " ")
	switch {
	case slices.ContainsFunc(a.given, vfs.PathExists) || slices.ContainsFunc(a.given, redact.IsURL):
	case text == stdinPath:
		last.Message = "check reads standard input as /dev/stdin; for a log, run: " + commandLine("explain", text)
	case looksLikeMessage(text):
		last.Message = "no such file, program or package; for an error message, run: " + commandLine("explain", text)
	}
}

func looksLikeMessage(text string) bool {
	const minWords = 3
	isProse := len(strings.Fields(text)) >= minWords || strings.Contains(strings.ToLower(text), "error")
	isFileName := strings.ContainsAny(text, `/\`) || strings.Contains(strings.TrimRight(text, "."), ".")
	return strings.Contains(text, ": ") || isProse && !isFileName
}

// textProblems returns a problem for each argument if all are text files in which a scan found nothing.
// To call a log a build without GPU code would mislead.
func (a Arguments) textProblems(inv *inventory.Inventory) []inventory.Problem {
	isSoftware := func(in inventory.Install) bool { return len(in.Parts)+len(in.Builds)+len(in.Missing) > 0 }
	if len(inv.Problems) > 0 || slices.ContainsFunc(inv.Installs, isSoftware) {
		return nil
	}
	var problems []inventory.Problem
	for _, path := range a.given {
		if !isText(path) {
			return nil
		}
		message := "is text, not a program or library; if it is a log, run: " + commandLine("explain", path)
		if machine, err := device.Load(path); err == nil && machine.RequireGPU() == nil {
			message += "; to check software on the GPUs that it describes: " +
				commandLine("check", "PATH", "--machine", path)
		}
		problems = append(problems, inventory.Problem{Path: path, Message: message})
	}
	return problems
}

// isText reports whether a file starts with text, in any encoding. A terminal's control characters count as text.
// Further on, a log can have a stray byte or two.
func isText(path string) bool {
	const headSize, magicSize, bytesPerStray = 4096, 64, 100
	if info, err := vfs.StatPath(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	head, _ := vfs.ReadStart(path, headSize)
	if len(head) > 1 && head[1] == 0 && strings.Count(head, "\x00") == len(head)/2 {
		head = "\xff\xfe" + head // UTF-16 that has lost its byte order mark
	}
	text, _ := io.ReadAll(textfile.NewReader(strings.NewReader(head)))
	strays := func(data []byte) int { return len(sliceutil.Filter(data, func(b byte) bool { return b < '\a' })) }
	return len(text) > 0 && strays(text[:min(len(text), magicSize)]) == 0 && strays(text) <= len(text)/bytesPerStray
}

func commandLine(command string, args ...string) string {
	if strings.HasPrefix(args[0], "-") && args[0] != stdinPath {
		args = slices.Insert(args, 0, "--")
	}
	return "gfxkit " + command + " " + shell.Join(target.OS(runtime.GOOS), args...)
}
