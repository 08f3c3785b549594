package locate

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/systemd"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// Command is what a command line runs.
type Command struct {
	// Software is what runs in the end, behind any launchers.
	Software
	// Environ is the environment that it gets. The dynamic linker's --library-path is there as LD_LIBRARY_PATH.
	Environ []string

	launch launch
}

// launch is what launchers do to the environment.
type launch struct {
	cleared bool
	changed []string
}

// Passes reports whether a variable that is set for the command reaches the software, whatever launchers come between.
func (c Command) Passes(variable string) bool {
	return !c.launch.cleared && !slices.Contains(c.launch.changed, variable)
}

// Command returns what a command line runs. It reports false if the first word is no program.
// Where a launcher cannot be followed, the software is that launcher.
func (s System) Command(argv []string) (Command, bool) {
	f := s.finder()
	f.defaultPath = "/bin:/usr/bin" // as in glibc's execvp
	found, ok := f.follow(argv, 0)
	return Command{Software: found, Environ: f.environ, launch: f.launch}, ok
}

// maxDepth limits a chain of launchers and interpreters, which can be a loop.
const maxDepth = 16

func (f *finder) follow(argv []string, depth int) (Software, bool) {
	if len(argv) == 0 || depth > maxDepth {
		return Software{}, false
	}
	program := f.lookPath(argv[0])
	if program == "" {
		return Software{}, false
	}
	return f.describe(program, argv[1:], depth), true
}

// describe returns what a file runs when it is given some arguments.
func (f *finder) describe(program string, args []string, depth int) Software {
	program = f.behindSnap(f.behindShim(program))
	if python := f.pythonOf(program); python != nil {
		return python.run(program, args)
	}
	if found, ok := f.script(program, depth); ok {
		return found
	}
	if found, ok := f.launched(path.Base(program), args, depth+1); ok {
		return found
	}
	return single(Program, program)
}

// launched returns what a launcher starts.
func (f *finder) launched(launcher string, args []string, depth int) (Software, bool) {
	const linkers, shells rocm.Patterns = "ld-linux*.so* ld-musl*.so* ld.so ld64.so*", "sh bash dash zsh ksh fish"
	switch {
	case launcher == "env":
		return f.follow(f.afterEnv(args), depth)
	case linkers.Match(launcher):
		return f.afterLinker(args)
	case shells.Match(launcher):
		if _, rest := splitOptions(args, "-c -o -O"); len(rest) > 0 && f.isFile(f.name(rest[0])) {
			return single(Script, f.name(rest[0])), true
		}
	}
	for _, w := range wrappers {
		if w.name == launcher {
			_, rest := splitOptions(args, w.valueOptions)
			return f.follow(rest[min(w.operands, len(rest)):], depth)
		}
	}
	return Software{}, false
}

// wrappers are the launchers that pass the environment on as it is.
//
// Source: this project's own list.
var wrappers = [...]struct {
	name string
	// valueOptions are the options that take a value, and operands counts the words between them and the command.
	valueOptions string
	operands     int
}{
	{name: "nohup"},
	{name: "setsid"},
	{name: "nice", valueOptions: "-n --adjustment"},
	{name: "ionice", valueOptions: "-c -n --class --classdata"},
	{name: "time", valueOptions: "-f -o --format --output"},
	{name: "stdbuf", valueOptions: "-i -o -e --input --output --error"},
	{name: "timeout", valueOptions: "-k -s --kill-after --signal", operands: 1},
	{name: "taskset", operands: 1},
	{name: "numactl", valueOptions: "-i -m -N -C -p --interleave --membind --cpunodebind --physcpubind --preferred"},
}

type option struct{ name, value string }

// splitOptions parses the options at the start of args, as getopt does. valueOptions lists those that take a value.
func splitOptions(args []string, valueOptions string) (options []option, rest []string) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if args[0] == "--" {
			return options, args[1:]
		}
		more, rest := cutOptions(args, strings.Fields(valueOptions))
		options, args = append(options, more...), rest
	}
	return options, args
}

// cutOptions parses the first of args, which can be a group of one-letter options, and any value that follows it.
func cutOptions(args, valueOptions []string) (options []option, rest []string) {
	word, rest := args[0], args[1:]
	var last option
	var hasValue bool
	if strings.HasPrefix(word, "--") || word == "-" {
		last.name, last.value, hasValue = strings.Cut(word, "=")
	} else {
		for len(word) > len("-x") && !slices.Contains(valueOptions, word[:2]) {
			options = append(options, option{name: word[:2]})
			word = "-" + word[2:]
		}
		last, hasValue = option{word[:2], word[2:]}, len(word) > len("-x")
	}
	if !hasValue && len(rest) > 0 && slices.Contains(valueOptions, last.name) {
		last.value, rest = rest[0], rest[1:]
	}
	return append(options, last), rest
}

// afterEnv applies the arguments of env(1), and returns the command among them.
func (f *finder) afterEnv(args []string) []string {
	options, args := splitOptions(args, "-u -C -S -a --unset --chdir --split-string --argv0")
	for _, o := range options {
		switch o.name {
		case "-", "-i", "--ignore-environment":
			f.environ, f.launch.cleared = []string{}, true
		case "-u", "--unset":
			f.change(o.value)
		case "-C", "--chdir":
			f.workDir = f.name(o.value)
		case "-S", "--split-string":
			return f.afterEnv(append(systemd.Words(o.value), args...))
		}
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		f.change(args[0])
	}
	return args
}

// change applies NAME=VALUE, or unsets NAME.
func (f *finder) change(entry string) {
	name, _, isSet := environ.Split(entry)
	f.environ = environ.Without(f.environ, func(other string) bool { return other == name })
	if isSet {
		f.environ = append(f.environ, entry)
	}
	f.launch.changed = append(f.launch.changed, name)
}

// afterLinker returns the program that the dynamic linker is asked to run. That need not be marked executable.
func (f *finder) afterLinker(args []string) (Software, bool) {
	options, args := splitOptions(args,
		"--library-path --preload --audit --argv0 --inhibit-rpath --glibc-hwcaps-prepend --glibc-hwcaps-mask")
	if len(args) == 0 || !f.isFile(f.name(args[0])) {
		return Software{}, false
	}
	for _, o := range options {
		if o.name == "--library-path" {
			f.change(rocm.EnvLibraryPath + "=" + o.value)
		}
	}
	program := f.name(args[0])
	if python := f.pythonOf(program); python != nil {
		return python.run(program, args[1:]), true
	}
	return single(Program, program), true
}
