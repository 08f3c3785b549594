//go:build !static && (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package driver

import "github.com/ebitengine/purego"

// CanLoad reports whether this build can load libraries.
const CanLoad = true

func register(fn any, address uintptr) { purego.RegisterFunc(fn, address) }
