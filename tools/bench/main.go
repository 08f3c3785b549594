package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type options struct {
	cases     []benchCase
	scales    []int
	prepare   bool
	slowPeers bool
	noPeers   bool
	budget    time.Duration
	reference string
	baseline  string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	opts, err := parseFlags(os.Args[1:])
	if err == nil {
		err = run(opts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags(args []string) (opts options, err error) {
	all := allCases()
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	cases := flags.String("cases", strings.Join(names, ","), "the cases to run")
	sizes := flags.String("sizes", "1,10", "the sizes to run, as multiples of the usual one")
	flags.BoolVar(&opts.prepare, "prepare", false, "fetch and generate the inputs, and measure nothing")
	flags.BoolVar(&opts.slowPeers, "slow-peers", false, "run the slow peers and floors at every size")
	flags.BoolVar(&opts.noPeers, "no-peers", false, "run no peer and no floor")
	flags.StringVar(&opts.baseline, "baseline", "", "also measure the gfxkit at this `path`, and give the ratio")
	flags.DurationVar(&opts.budget, "time", 5*time.Second, "how long to repeat the commands of each case and size")
	flags.StringVar(&opts.reference, "reference", filepath.Join("..", "shared"), "the tests' reference `directory`")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if flags.NArg() > 0 {
		return opts, fmt.Errorf("%q is not a flag; name cases with -cases", flags.Arg(0))
	}
	if opts.noPeers && opts.slowPeers {
		return opts, errors.New("give -no-peers or -slow-peers, not both")
	}
	for name := range strings.SplitSeq(*cases, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return opts, fmt.Errorf("no case is named %q; there are %s", name, strings.Join(names, ", "))
		}
		opts.cases = append(opts.cases, all[i])
	}
	for size := range strings.SplitSeq(*sizes, ",") {
		scale, err := strconv.Atoi(size)
		if err != nil || scale < 1 {
			return opts, fmt.Errorf("-sizes: %q is not a whole number above 0", size)
		}
		opts.scales = append(opts.scales, scale)
	}
	slices.Sort(opts.scales) // a larger size may be estimated from size 1
	return opts, nil
}

// run continues after a case fails, so that a missing tool affects only the cases that need it.
func run(opts options) error {
	started := time.Now()
	userCache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "gfxkit-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // the results do not depend on it
	testCache := cmp.Or(os.Getenv("GFXKIT_TEST_CACHE"), filepath.Join(userCache, "gfxkit-test"))
	ws := &workspace{work: work, cache: filepath.Join(testCache, "bench"), reference: opts.reference}
	if opts.baseline != "" {
		if err := copyProgram(opts.baseline, ws.program("gfxkit-baseline")); err != nil {
			return fmt.Errorf("-baseline: %w", err)
		}
	}
	if err := ws.buildPrograms(); err != nil {
		return err
	}
	results := table{out: os.Stdout, withBaseline: opts.baseline != ""}
	if !opts.prepare {
		results.printHeading()
	}
	var failed []string
	for _, c := range opts.cases {
		var usual *benchmark
		for _, scale := range opts.scales {
			log.Printf("%s ×%d, at %s", c.name, scale, time.Since(started).Round(time.Second))
			b, err := c.setUp(ws, scale)
			if errors.Is(err, errUsualSizeOnly) {
				continue
			}
			if err == nil && !opts.prepare {
				opts.selectCommands(ws, b, usual, scale)
				err = b.measure(work, opts.budget)
			}
			if err != nil {
				log.Print(err)
				failed = append(failed, fmt.Sprintf("%s ×%d", c.name, scale))
				continue
			}
			if !opts.prepare {
				results.printRows(b, scale)
			}
			if scale == 1 {
				usual = b
			}
		}
	}
	log.Printf("took %s", time.Since(started).Round(time.Second))
	if failed != nil {
		return errors.New("failed: " + strings.Join(failed, ", "))
	}
	return nil
}

// selectCommands adds and skips commands as the flags say. usual is the same case at size 1, or nil.
func (opts options) selectCommands(ws *workspace, b, usual *benchmark, scale int) {
	if opts.baseline != "" {
		b.addBaseline(ws.program("gfxkit"), ws.program("gfxkit-baseline"))
	}
	switch {
	case opts.noPeers:
		b.skipPeersAndFloor()
	case scale > 1:
		b.skipSlow(usual, scale, opts.slowPeers)
	}
}

// workspace holds the directories of the programs, the generated inputs and the reference data.
type workspace struct{ work, cache, reference string }

func (ws *workspace) program(name string) string { return filepath.Join(ws.work, name) }

// buildPrograms builds gfxkit as go install does and as a release does, and the floors.
func (ws *workspace) buildPrograms() error {
	const module = "github.com/gfxkit/gfxkit/"
	for _, p := range []struct {
		name, pkg string
		release   bool
	}{
		{"gfxkit", "cmd/gfxkit", false},
		{"gfxkit-release", "cmd/gfxkit", true},
		{"headers", "tools/bench/floor/headers", true},
		{"bulk", "tools/bench/floor/bulk", true},
	} {
		build := exec.Command("go", "build", "-o", ws.program("built-"+p.name))
		if p.release {
			build.Args = append(build.Args, "-trimpath", "-ldflags=-s -w")
			build.Env = append(os.Environ(), "CGO_ENABLED=0")
		}
		build.Args = append(build.Args, module+p.pkg)
		if _, err := output(build); err != nil {
			return err
		}
		if err := copyProgram(ws.program("built-"+p.name), ws.program(p.name)); err != nil {
			return err
		}
	}
	return nil
}

// copyProgram copies an executable, so that all programs start alike. Go's linker writes through a mapping, which
// leaves the file in the page cache in single pages. Until it is copied, a program then starts up to 1 ms slower.
func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, program, 0o755)
}

// output runs a program that must succeed, and returns what it printed.
func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}
