// Command bench measures gfxkit's speed claims, each beside its peer and its floor, and prints
// a Markdown table. Run it from the repository's root; docs/performance.md has the method.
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
	budget    time.Duration
	reference string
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
	flags.DurationVar(&opts.budget, "time", 5*time.Second, "how long to repeat the commands of each case and size")
	flags.StringVar(&opts.reference, "reference", filepath.Join("..", "shared"), "the reference `folder`, as the tests use it")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if flags.NArg() > 0 {
		return opts, fmt.Errorf("%q is not a flag; name cases with -cases", flags.Arg(0))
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
	slices.Sort(opts.scales) // a larger size may borrow a figure from the usual one
	return opts, nil
}

// run goes on after a case fails, so that one missing tool does not cost the other figures.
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
	defer os.RemoveAll(work) //nolint:errcheck // the figures stand without it
	l := &lab{
		work: work, reference: opts.reference,
		cache: filepath.Join(cmp.Or(os.Getenv("GFXKIT_TEST_CACHE"), filepath.Join(userCache, "gfxkit-test")), "bench"),
	}
	if err := l.buildPrograms(); err != nil {
		return err
	}
	if !opts.prepare {
		printHeading(os.Stdout)
	}
	var failed []string
	for _, c := range opts.cases {
		var usual *trial
		for _, scale := range opts.scales {
			log.Printf("%s ×%d, at %s", c.name, scale, time.Since(started).Round(time.Second))
			t, err := c.setUp(l, scale)
			if err == nil && !opts.prepare {
				if scale > 1 && !opts.slowPeers {
					t.skipSlow(usual, scale)
				}
				err = t.measure(work, opts.budget)
			}
			if err != nil {
				log.Print(err)
				failed = append(failed, fmt.Sprintf("%s ×%d", c.name, scale))
			} else if !opts.prepare {
				if printRows(os.Stdout, t, scale); scale == 1 {
					usual = t
				}
			}
		}
	}
	log.Printf("took %s", time.Since(started).Round(time.Second))
	if failed != nil {
		return errors.New("failed: " + strings.Join(failed, ", "))
	}
	return nil
}

// lab is where the programs and inputs are.
type lab struct{ work, cache, reference string }

func (l *lab) program(name string) string { return filepath.Join(l.work, name) }

// buildPrograms builds gfxkit as go install does and as a release does, and the floors.
func (l *lab) buildPrograms() error {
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
		build := exec.Command("go", "build", "-o", l.program("built-"+p.name))
		if p.release {
			build.Args = append(build.Args, "-trimpath", "-ldflags=-s -w")
			build.Env = append(os.Environ(), "CGO_ENABLED=0")
		}
		build.Args = append(build.Args, module+p.pkg)
		if _, err := output(build); err != nil {
			return err
		}
		// Go's linker writes through a mapping, which leaves the file in the page cache in single
		// pages. Until it is copied or read from disk again, a program then starts up to 1 ms slower.
		program, err := os.ReadFile(l.program("built-" + p.name))
		if err == nil {
			err = os.WriteFile(l.program(p.name), program, 0o755)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
