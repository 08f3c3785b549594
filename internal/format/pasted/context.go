package pasted

import (
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

// osSigns has literals that only one system's programs print.
var osSigns = [...]struct {
	os    target.OS
	signs []string
}{
	{target.Linux, []string{
		"/opt/rocm", "/home/", "/usr/lib", "/usr/local/", "/dev/kfd", "/sys/module", "linux-gnu", "glibc-",
		"amd_linux.go", "RADV", "Platform: Linux", "OS: posix", "OS: linux",
		"Kernel: Linux", "for Linux x86", "GPU: AMD ATI",
	}},
	{target.Windows, []string{
		`C:\`, `D:\`, `E:\`, `F:\`, ".dll", "MSC v.", "windows-msvc", "for Windows AMD64", "amd_windows.go",
		"Microsoft Windows", "Platform: Windows", "OS: Windows", "OS: win32", "OS: nt\n",
		"_VideoController", "_videocontroller", `PCI\VEN_`, `PCI\\VEN_`, "AdapterRAM", "Card name:",
		"Radeon Graphics Processor (0x", "FriendlyName", "Name\nAMD Radeon", "Name\n----\nAMD Radeon",
		"VK_KHR_win32_surface",
	}},
	{target.MacOS, []string{"OS: macOS", "apple-darwin"}},
}

// OS returns the system that cleaned text comes from, or "" if it shows none or several.
func OS(text string) target.OS {
	var found target.OS
	for _, system := range osSigns {
		if !strutil.ContainsOneOf(text, system.signs...) {
			continue
		}
		if found != "" {
			return ""
		}
		found = system.os
	}
	return found
}

// NamesOtherVendor reports whether text names a GPU of NVIDIA or Intel.
func NamesOtherVendor(text string) bool { return otherVendor.Get().MatchString(text) }

var otherVendor = lazy.Regexp{
	Pattern: `GeForce|NVIDIA (?:RTX|[A-Z]\d)|Tesla [A-Z]\d|Intel(?:\(R\))? (?:Arc|Iris|U?HD Graphics)`,
}

// ollamaSettings is in the line that has all of Ollama's variables, as NAME:VALUE. One that is not set is empty.
const ollamaSettings = "server config"

var (
	// assignment matches NAME=VALUE, and Python's, YAML's and JSON's ways to write it.
	assignment = lazy.Regexp{
		Pattern: `\b([A-Z][A-Z\d]*_\w+)(?:(?:["']\])? ?= ?["']|=| = |["'], ?["']|["']?: ["']?\b)([^\s"';]*)`,
	}
	unsetCommand  = lazy.Regexp{Pattern: `^(?:.*[$#%❯] )?unset ([\w ]+)`}
	placeholder   = lazy.Regexp{Pattern: `(?i)[$<{%]|^(?:none|null|not|unset|n/a|x\b)`}
	ollamaSetting = lazy.Regexp{Pattern: `\b([A-Z][A-Z\d]*_\w+):([^\s\]"]+)`}
	// setsVariable matches what comes before an assignment that takes effect, as opposed to one that a
	// person or a message speaks of: a prompt, a command that sets it, or Ollama's report of it.
	setsVariable = lazy.Regexp{
		Pattern: `^(?:(?:.*[$#%❯] |.*[\w\\]> ?)?` +
			`(?:(?:sudo|export|set|SET|env|ENV) |\$[Ee]nv:|Environment="?|\w+=(?:[^\s"]*"?|"[^"]*") )*"?|` +
			`(?:os\.)?(?:environ\[|environ\.setdefault\(|putenv\()["']|.*\{(?:"\w+": ?"[^"]*", ?)*"|` +
			`(?:.*\s)?(?:-e|--env)[ =]"?|.*(?:user overrode .*|compatibility check)(?:"| with) )$`,
	}
)

// Variables returns the environment variables that cleaned text sets, of those whose names are
// wanted. The last value of each counts.
func Variables(text string, wanted func(name string) bool) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(text) {
		pattern := &assignment
		isSettings := strings.Contains(line, ollamaSettings)
		switch {
		case isSettings:
			pattern = &ollamaSetting
			clear(variables) // the service was started anew
		case len(line) > maxLineLength || !hasWord(line, wanted):
			continue
		}
		if match := unsetCommand.Get().FindStringSubmatch(line); match != nil {
			for name := range strings.FieldsSeq(match[1]) {
				delete(variables, name)
			}
		}
		for _, at := range pattern.Get().FindAllStringSubmatchIndex(line, -1) {
			before, name, value := line[:at[0]], line[at[2]:at[3]], line[at[4]:at[5]]
			isSet := wanted(name) && (isSettings || setsVariable.Get().MatchString(before))
			if isSet && !placeholder.Get().MatchString(value) {
				variables[name] = value
			}
		}
	}
	return variables
}

// hasWord reports whether line has a wanted name. It spares nearly every line the slow patterns.
func hasWord(line string, wanted func(name string) bool) bool {
	endsName := func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(line, endsName) {
		if strings.IndexByte(word, '_') > 0 && wanted(word) {
			return true
		}
	}
	return false
}
