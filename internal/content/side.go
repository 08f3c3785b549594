package content

import "io"

// Side holds the facts of files that are not binaries but bear on a verdict.
type Side struct{}

func sideMatters(string, []byte) bool { return false }

func readSide(*File, string, io.ReaderAt, int64, []byte, Options) {}
