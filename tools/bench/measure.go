package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// command is a process to measure, with the answer that it must give.
// A slow one without args cannot be run at this size, and is always estimated.
type command struct {
	name   string
	args   []string
	status int
	answer answer
	// answersOnStderr counts standard error as output.
	answersOnStderr bool
	// slow marks a peer or floor that takes seconds. It runs once, and only at the usual size.
	slow bool
	// creates is a path that the command writes, or "". It is removed around each run, outside the timing.
	creates string
	// baseline is the same command run with another build of gfxkit. It may be nil.
	baseline *command
	// tenth is the same command on a tenth of the input. It may be nil.
	tenth *command

	times  []time.Duration
	peakKB int
	// writtenBlocks counts the blocks of 512 bytes that the first run wrote to files, temporary ones included.
	writtenBlocks int
	// skipped is set if the command is not run. Its times, if any, are then an estimate.
	skipped bool
}

// answer is text that the output holds a number of times. Without text, the exit status alone counts.
type answer struct {
	text  string
	times int
}

func once(format string, args ...any) answer { return answer{fmt.Sprintf(format, args...), 1} }

func (c *command) median() time.Duration {
	if c == nil || len(c.times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(c.times))[len(c.times)/2]
}

// benchmark is one case at one size.
type benchmark struct {
	input           string
	subjects, peers []*command
	// control is a further command to compare with. It and the floor may be nil.
	floor, control *command
	// long is set if every command takes so long that it runs only once.
	long bool
	// showsWrites is set where the temporary files are part of the result.
	showsWrites bool
	// warm lists files and directories to read first, for the commands that run only once.
	warm []string
}

func (b *benchmark) commands() []*command {
	all := slices.Concat(b.subjects, b.peers, []*command{b.floor, b.control})
	for _, c := range b.subjects {
		all = append(all, c.baseline, c.tenth)
	}
	return slices.DeleteFunc(all, func(c *command) bool { return c == nil })
}

func (b *benchmark) fastestPeer() (fastest time.Duration) {
	for _, peer := range b.peers {
		took := peer.median()
		if fastest == 0 || took < fastest {
			fastest = took
		}
	}
	return fastest
}

// addBaseline pairs each subject that runs the program with the same command for another build.
// That build may word its output differently, so only its exit status is checked.
func (b *benchmark) addBaseline(program, baseline string) {
	for _, c := range b.subjects {
		if c.args[0] == program {
			args := slices.Concat([]string{baseline}, c.args[1:])
			c.baseline = &command{name: c.name + ", baseline", args: args, status: c.status, creates: c.creates}
			c.baseline.answersOnStderr = c.answersOnStderr
		}
	}
}

func (b *benchmark) skipPeersAndFloor() {
	for _, peer := range b.peers {
		peer.skipped = true
	}
	if b.floor != nil {
		b.floor.skipped = true
	}
}

// skipSlow skips the slow commands, or with runSlow only those that cannot be run.
// If usual is not nil, it estimates their times in proportion to those at size 1.
func (b *benchmark) skipSlow(usual *benchmark, scale int, runSlow bool) {
	for i, c := range b.commands() {
		c.skipped = c.slow && (!runSlow || c.args == nil)
		if c.skipped && usual != nil {
			c.times = []time.Duration{time.Duration(scale) * usual.commands()[i].median()}
		}
	}
}

const (
	minRounds    = 3
	maxRounds    = 30
	timePerRound = 200 * time.Millisecond
	maxPerRound  = 10
)

// measure checks each command's answer, and then times them all in shuffled rounds.
func (b *benchmark) measure(work string, budget time.Duration) error {
	if err := readAll(b.warm); err != nil {
		return err
	}
	var round []*command
	for _, c := range b.commands() {
		if c.skipped {
			continue
		}
		took, err := c.check(work)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", c.name, err)
		case c.slow || b.long:
			c.times = []time.Duration{took}
		default:
			// A quick command varies most, and costs little to repeat.
			repeats := int(min(1+timePerRound/took, maxPerRound))
			round = append(round, slices.Repeat([]*command{c}, repeats)...)
		}
	}
	started := time.Now()
	for n := range maxRounds {
		if n >= minRounds && time.Since(started) >= budget {
			break
		}
		rand.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		for _, c := range round {
			took, err := c.run(c.args, nil)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.times = append(c.times, took)
		}
	}
	return nil
}

// check runs the command for its answer and its peak memory. GNU time starts it, since Linux
// counts the memory of a process's parent into its peak, and that parent is tiny.
func (c *command) check(work string) (time.Duration, error) {
	var out *os.File
	outPath, peakPath := filepath.Join(work, "out"), filepath.Join(work, "peak")
	if c.answer.text != "" {
		var err error
		if out, err = os.Create(outPath); err != nil {
			return 0, err
		}
		defer out.Close() //nolint:errcheck // the child wrote it
	}
	gnuTime := []string{"time", "--quiet", "--format=%M %O", "--output=" + peakPath}
	took, err := c.run(slices.Concat(gnuTime, c.args), out)
	if err != nil {
		return 0, err
	}
	if out != nil {
		text, err := os.ReadFile(outPath)
		if err != nil {
			return 0, err
		}
		if n := bytes.Count(text, []byte(c.answer.text)); n != c.answer.times {
			return 0, fmt.Errorf("the output holds %q %d times, not %d:\n%.600s",
				c.answer.text, n, c.answer.times, text)
		}
	}
	peak, err := os.ReadFile(peakPath)
	if err == nil {
		_, err = fmt.Sscan(string(peak), &c.peakKB, &c.writtenBlocks)
	}
	return took, err
}

// run times one process from its start to its exit. Without a file, its output is discarded.
func (c *command) run(args []string, out *os.File) (time.Duration, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	if out != nil {
		cmd.Stdout = out
	}
	if c.answersOnStderr {
		cmd.Stderr = cmd.Stdout
	}
	if err := os.RemoveAll(c.creates); err != nil { // an interrupted benchmark leaves it
		return 0, err
	}
	started := time.Now()
	err := cmd.Run()
	took := time.Since(started)
	if cmd.ProcessState == nil {
		return 0, err
	}
	if err := os.RemoveAll(c.creates); err != nil {
		return 0, err
	}
	if status := cmd.ProcessState.ExitCode(); status != c.status {
		return 0, fmt.Errorf("the exit status is %d, not %d", status, c.status)
	}
	return took, nil
}

// readAll brings files into the page cache, many at a time as a cold disk needs.
func readAll(roots []string) error {
	paths := make(chan string)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(paths)
	for range 32 {
		readers.Go(func() {
			for path := range paths {
				// A file that cannot be read fails the commands that need it.
				if file, err := os.Open(path); err == nil {
					_, _ = io.Copy(io.Discard, file)
					_ = file.Close()
				}
			}
		})
	}
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				paths <- path
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
