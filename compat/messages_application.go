package compat

import "github.com/gfxkit/gfxkit/internal/loader"

// applicationCause words the reasons that lie in an application's own rules, and returns "" for the others.
func applicationCause(c *loader.Cause) string {
	switch c.Reason { // HOOK(apps)
	case loader.ApplicationSkipsGPU, loader.ApplicationSkipsIGPU, loader.ApplicationRefusesGPU:
		return "the program does not use this GPU"
	}
	return ""
}

// applicationStepText words a step of the kind [FixApplicationSetting].
func applicationStepText(s *step) string { return string(s.Kind) } // HOOK(apps)

// applicationStepRisks returns what can go wrong with such a step.
func applicationStepRisks(*step) []string { return nil } // HOOK(apps)

// applicationRemedyText says where an application takes the environment variables of a remedy from, or returns "".
func applicationRemedyText(*remedy) string { return "" } // HOOK(apps)

// applicationNoteText words a note of the kind noteApplication.
func applicationNoteText(*note) string { return "It has rules of its own." } // HOOK(apps)
