package inventory

// Inventory is everything that a scan found.
type Inventory struct {
	// Installs are sorted by Root.
	Installs []Install
	// Problems lists what could not be read. Any of it may have held GPU code.
	Problems []Problem
}

// Problem is a file or directory that could not be read, and the cause.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// InPart is set if the same error is in the Damage of a part or of one of its choices.
	// The part's role then decides how much it affects the verdict.
	InPart bool `json:"-"`
}

// Error returns the path and the cause on one line.
func (p Problem) Error() string { return p.Path + ": " + p.Message }
