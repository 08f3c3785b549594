package compat

// refusalStep holds the operands of a step that lets a binary be loaded.
type refusalStep struct{} // HOOK(loading)

// refusalNote holds the operands of a note on a binary that may not load.
type refusalNote struct{} // HOOK(loading)

// addRefusals adds a part to the prepared software for each binary that cannot be loaded under the options.
// It may also change the software's list of missing libraries, and p.refusalNotes.
func (p *preparedInstall) addRefusals(Options) {} // HOOK(loading): this is the refusedParts of your brief

// refusalNotes returns the warnings on binaries that may not load.
func refusalNotes(p *preparedInstall) []note { return p.refusalNotes } // HOOK(loading)

// removeRefusals returns the remedies that let the refused binaries be loaded.
func removeRefusals(*fixSearch) []remedy { return nil } // HOOK(loading)
