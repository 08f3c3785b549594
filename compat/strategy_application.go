package compat

import "github.com/gfxkit/gfxkit/internal/loader"

// applicationStep holds the operands of a step of the kind [FixApplicationSetting].
type applicationStep struct{} // HOOK(apps)

// applicationNote holds the operands of a note on an application's own rules.
type applicationNote struct{} // HOOK(apps)

// changeApplicationSettings makes an application use a GPU that its own rules leave out.
func changeApplicationSettings(*fixSearch) []remedy { return nil } // HOOK(apps)

// applicationNotes returns what an application's own rules mean for a GPU, besides its verdict.
func applicationNotes(scenario, loader.Result, int) []note { return nil } // HOOK(apps)
