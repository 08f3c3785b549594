// Package inventory is the plain data that says what GPU code a piece of software
// holds. Package scan fills it, and package compat judges it.
package inventory

// Inventory is everything that a scan found.
type Inventory struct {
	Installs []Install
	// Problems lists what could not be read. Any of it may have held GPU code.
	Problems []Problem
}

// Problem is a file or folder that could not be read, and the cause.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// InPart is set if a part's own damage says the same, so that the part's role decides what it costs.
	InPart bool `json:"-"`
}

// Error returns the path and the cause on one line.
func (p Problem) Error() string { return p.Path + ": " + p.Message }
