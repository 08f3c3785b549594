package driver

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

const preloadVariable = "LD_PRELOAD"

// defaultVariables returns the variables that a simulated program gets unless it has its own values.
func defaultVariables() map[string]string {
	return map[string]string{
		// With images, Debian's builds of ROCr abort on GFX7, GFX8 and some APUs.
		"HSA_DISABLE_IMAGE": "1",
		// When Mesa's driver fails on the simulated GPUs, Vulkan's loader lists no device, not even the CPU.
		"VK_LOADER_DRIVERS_DISABLE": "radeon_icd*,amd_icd*",
		// A simulation leaves no file behind, and comgr would fill the user's cache.
		"AMD_COMGR_CACHE": "0",
	}
}

// preload returns env with the variables that put a program in the simulation in dir, and in no other.
// src/exec.c restores them for a child that is given an environment without them.
func preload(dir string, env []string) []string {
	list, _ := environ.Lookup(env, preloadVariable)
	others := strings.FieldsFunc(list, func(c rune) bool { return c == ':' || c == ' ' })
	if outer, isNested := environ.Lookup(env, simdir.Variable); isNested {
		outerLibrary := filepath.Join(outer, simdir.Library)
		others = slices.DeleteFunc(others, func(path string) bool { return path == outerLibrary })
	}
	set := map[string]string{
		preloadVariable: strings.Join(slices.Insert(others, 0, filepath.Join(dir, simdir.Library)), ":"),
		simdir.Variable: dir,
	}
	for name, value := range defaultVariables() {
		if _, isSet := environ.Lookup(env, name); !isSet {
			set[name] = value
		}
	}
	return environ.Change(env, set, nil)
}
