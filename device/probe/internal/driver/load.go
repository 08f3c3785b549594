//go:build !static && (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package driver

import "github.com/ebitengine/purego"

// Linked reports whether this build can load libraries.
const Linked = true

func register(fn any, address uintptr) { purego.RegisterFunc(fn, address) }
