package inventory

// Package is a package of a package manager.
type Package struct { // HOOK(fixes)
	Name string `json:"name"`
}
