package compat

import "github.com/gfxkit/gfxkit/internal/loader"

// refusalCause words the reasons why a binary cannot be loaded, and returns "" for the others.
func refusalCause(c *loader.Cause) string {
	switch c.Reason { // HOOK(loading)
	case loader.WrongFrameworkBuild, loader.ExecutableStack, loader.NeededLibraryMissing:
		return "cannot be loaded"
	}
	return ""
}

// refusalStepText words a step that lets a binary be loaded.
func refusalStepText(s *step) string { return string(s.Kind) } // HOOK(loading)

// refusalStepRisks returns what can go wrong with such a step.
func refusalStepRisks(*step) []string { return nil } // HOOK(loading)

// refusalNoteText words a note of the kind noteRefusal.
func refusalNoteText(*note) string { return "It may not load." } // HOOK(loading)
