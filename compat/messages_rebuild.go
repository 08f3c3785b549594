package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// rebuildText names each thing to replace, and how to compile those that users compile.
func rebuildText(s *step) string {
	const listed = 20
	replaced := s.rebuild.replaced
	names := make([]string, len(replaced))
	for i := range replaced {
		names[i] = replacementText(&replaced[i])
	}
	things, settings := english.List(names, listed), compileText(s)
	isOnlyFile := len(replaced) == 1 && replaced[0].isFileName && s.rebuild.isAll
	targets := english.List(s.Targets, 0)
	switch {
	case len(s.Targets) == 0 && isOnlyFile && settings != "":
		return "rebuild it" + strings.TrimPrefix(settings, "compile")
	case len(s.Targets) == 0 && len(replaced) == 1:
		return fmt.Sprintf("use a build of %s for ROCm %s%s", things, s.rebuild.release, parenthesis(settings))
	case len(s.Targets) == 0:
		return fmt.Sprintf("replace %s with builds for ROCm %s%s", things, s.rebuild.release, parenthesis(settings))
	case isOnlyFile:
		return fmt.Sprintf("use a build that has %s%s", targets, parenthesis(settings))
	case len(replaced) == 1:
		return fmt.Sprintf("use a build of %s that has %s%s", things, targets, parenthesis(settings))
	}
	return fmt.Sprintf("replace %s with builds that have %s%s", things, targets, parenthesis(settings))
}

func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func replacementText(r *replacement) string {
	if r.owner.Name == "" || strings.EqualFold(r.owner.Name, r.name) {
		return r.name
	}
	return fmt.Sprintf("%s (package %s)", r.name, r.owner.Name)
}

// compileText gives the settings of each build system, and says for what unless all have the same.
func compileText(s *step) string {
	const listed = 5
	var settings []string
	names := map[string][]string{}
	for i := range s.rebuild.replaced {
		if r := &s.rebuild.replaced[i]; r.build != inventory.Prebuilt {
			text := english.List(buildSettings(s, r), 0)
			settings, names[text] = sliceutil.AppendUnique(settings, text), append(names[text], r.name)
		}
	}
	switch {
	case len(settings) == 0:
		return ""
	case len(names[settings[0]]) == len(s.rebuild.replaced):
		return "compile with " + settings[0]
	}
	for i, text := range settings {
		settings[i] = english.List(names[text], listed) + " with " + text
	}
	return "compile " + strings.Join(settings, "; ")
}

// buildSettings returns a step's settings in the words of one thing's build system.
func buildSettings(s *step, r *replacement) []string {
	assign := func(name, value string) string { return name + "=" + shell.Quote(s.system, value) }
	targetsVariable, flagsVariable := "-D"+rocm.CMakePackageTargets, "-D"+rocm.CMakeFlags
	if r.build == inventory.TorchExtensionBuild {
		targetsVariable, flagsVariable = rocm.PyTorchTargets, rocm.HipccFlags
	}
	var settings []string
	switch {
	case r.build == "":
		settings = slices.Clone(s.CompilerFlags)
	case len(s.Targets) > 0:
		settings = append(settings, assign(targetsVariable, english.Join(r.targets, rocm.TargetListSeparator)))
	}
	if r.build != "" && len(s.rebuild.formatFlags) > 0 {
		settings = append(settings, assign(flagsVariable, strings.Join(s.rebuild.formatFlags, " ")))
	}
	for _, name := range slices.Sorted(maps.Keys(s.CompilerEnv)) {
		settings = append(settings, fmt.Sprintf("%s=%s in the compiler's environment", name, s.CompilerEnv[name]))
	}
	return settings
}

func rebuildRisks(s *step) []string {
	if s.rebuild.unreadable == 0 {
		return nil
	}
	return []string{english.Count(s.rebuild.unreadable, "path") + " could not be read, and may need replacing too."}
}
