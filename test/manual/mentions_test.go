package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/cli"
)

// otherProgramsFlags are those that a page names without their program. In a whole command line they need no entry.
var otherProgramsFlags = []string{
	"--cap-add", "--device", "--group-add", "--security-opt", // docker
	"--constraint", "--exclude", "--nodelist", // Slurm
	"--offload-arch", "--offload-compress", "--offload-new-driver", "--target", // clang
	"--no-cache-dir", // pip
}

func TestLinkedHeadingsExist(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range markdown(text).withoutBlocks().captures(`\]\(([^):#]*#[^)]*)\)`) {
			file, anchor, _ := strings.Cut(link, "#")
			linked := path
			if file != "" {
				linked = filepath.Join(filepath.Dir(path), file)
			}
			page, err := os.ReadFile(linked)
			if err != nil || !slices.Contains(markdown(page).anchors(), anchor) {
				t.Errorf("%s: %s leads to no heading", filepath.Base(path), link)
			}
		}
	}
}

// anchors returns the names that GitHub gives to the headings.
func (m markdown) anchors() []string {
	punctuation := regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
	var anchors []string
	uses := map[string]int{}
	for _, heading := range m.withoutBlocks().captures(`(?m)^#+ (.*)$`) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
		anchor := name
		if uses[name] > 0 {
			anchor += "-" + strconv.Itoa(uses[name])
		}
		uses[name]++
		anchors = append(anchors, anchor)
	}
	return anchors
}

func TestNamedCommandsAndFlagsExist(t *testing.T) {
	root := cli.Definition()
	root.InitDefaultHelpCmd()
	for path, text := range pages(t) {
		for _, fault := range unknownNames(root, markdown(text)) {
			t.Errorf("%s: %s", filepath.Base(path), fault)
		}
	}
}

func TestUnknownNamesAreFound(t *testing.T) {
	root := cli.Definition()
	for text, want := range map[markdown]int{
		"gfxkit says `gfxkit check x --gpu=y`, `check --strict` and `--risk LEVEL`": 0,
		"`gfxkit run -- ls --all`, `gfxkit detect | grep --count x`, `ls --all`":    0,
		"```console\n$ gfxkit detect # or --all\ngfxkit prints --all\n```":          0,
		"`gfxkit chekc x`": 1,
		"`gfxkit detect --strict`, `detect --strict` and `--stirct`":    3,
		"```sh\nx=$(gfxkit plan --strict) && gfxkit nothing\n```":       2,
		"```sh\ngfxkit simulate -- gfxkit run \\\n --strict -- ls\n```": 1,
		"```console\n$ srun gfxkit detect --strict\n```":                1,
	} {
		if got := unknownNames(root, text); len(got) != want {
			t.Errorf("%q has %d unknown names, and these were found: %q", text, want, got)
		}
	}
}

// unknownNames describes each of gfxkit's commands and flags that a page names, and that does not exist.
func unknownNames(root *cobra.Command, page markdown) []string {
	var faults []string
	lines := page.shellLines()
	for _, span := range page.spans() {
		first, _, _ := strings.Cut(span, " ")
		if subcommand(root, first) != nil {
			span = "gfxkit " + span
		}
		lines = append(lines, markdown(span))
		if !strings.HasPrefix(first, "--") {
			continue
		}
		for _, flag := range longFlags(span) {
			takesIt := func(c *cobra.Command) bool { return takesFlag(c, flag) }
			isKnown := takesIt(root) || slices.ContainsFunc(root.Commands(), takesIt)
			if !isKnown && !slices.Contains(otherProgramsFlags, flag) {
				faults = append(faults, "no command has "+flag+"; if it is another program's, see otherProgramsFlags")
			}
		}
	}
	for _, line := range lines {
		faults = append(faults, unknownInCommandLine(root, line)...)
	}
	return faults
}

func unknownInCommandLine(root *cobra.Command, line markdown) []string {
	var faults []string
	endOfCommand := regexp.MustCompile(`[|;&()]| --( |$)`)
	for _, command := range endOfCommand.Split(string(line), -1) {
		words := strings.Fields(command)
		at := slices.IndexFunc(words, regexp.MustCompile(`^([^=]*/)?gfxkit$`).MatchString)
		if at < 0 || at == len(words)-1 {
			continue
		}
		name := words[at+1]
		found := subcommand(root, name)
		if found == nil {
			// After another word, gfxkit may be an argument, as in "cp gfxkit bin".
			if at == 0 && regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(name) {
				faults = append(faults, "there is no command gfxkit "+name)
			}
			continue
		}
		for _, flag := range longFlags(strings.Join(words[at:], " ")) {
			if !takesFlag(found, flag) {
				faults = append(faults, "gfxkit "+name+" has no flag "+flag)
			}
		}
	}
	return faults
}

// shellLines returns the lines of the code blocks that may be commands, without their comments.
func (m markdown) shellLines() []markdown {
	comment := regexp.MustCompile(`(^|\s)#.*`)
	blocks := regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	var lines []markdown
	for _, block := range blocks.FindAllStringSubmatch(string(m), -1) {
		language, text := block[1], strings.ReplaceAll(block[2], "\\\n", " ")
		if slices.Contains([]string{"", "text", "go", "json"}, language) {
			continue
		}
		for line := range strings.Lines(text) {
			line, hasPrompt := strings.CutPrefix(line, "$ ")
			if hasPrompt || language != "console" {
				lines = append(lines, markdown(comment.ReplaceAllString(strings.TrimSpace(line), "")))
			}
		}
	}
	return lines
}

func longFlags(text string) []string {
	return markdown(text).captures(`(?:^|[\s\[])(--[a-z][a-z0-9-]*)`)
}

func subcommand(root *cobra.Command, name string) *cobra.Command {
	for _, command := range root.Commands() {
		if command.Name() == name {
			return command
		}
	}
	return nil
}

func takesFlag(command *cobra.Command, flag string) bool {
	return flag == "--help" || command.Flag(strings.TrimPrefix(flag, "--")) != nil
}
