package content

// Side holds the facts of files that are not binaries but bear on a verdict.
type Side struct{}
