// Package triple reads LLVM's target triples for AMD's GPUs of GCN and later.
//
// LLVM 22 has one architecture for them all, "amdgcn". Later releases call it "amdgpu", and add the version of the
// instruction set: "amdgpu11.00-amd-amdhsa" is for gfx1100, and "amdgpu11-amd-amdhsa" for gfx11-generic.
//
// Source: LLVM 24's Triple.h and AMDGPUTargetParserDef.inc (2026-10-25).
package triple

import "strings"

// IsAMDGCN reports whether text starts with the architecture of these GPUs, in any of its spellings.
func IsAMDGCN(text string) bool {
	_, ok := version(text)
	return ok
}

// version returns the version in the architecture that text starts with, such as "9.0a". It may be empty.
func version(text string) (string, bool) {
	arch, _, _ := strings.Cut(text, "-")
	if arch == "amdgcn" {
		return "", true
	}
	v, ok := strings.CutPrefix(arch, "amdgpu")
	if !ok || v == "" {
		return "", ok
	}
	major, rest, hasDot := strings.Cut(v, ".")
	isNumber := major != "" && strings.Trim(major, "0123456789") == ""
	isSuffix := rest != "" && strings.Trim(rest, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
	return v, isNumber && (isSuffix || !hasDot)
}

// Processor returns the processor or generic target that a triple's version stands for, or "" if there is none.
func Processor(text string) string {
	v, ok := version(text)
	major, rest, _ := strings.Cut(v, ".")
	const minorAndStepping = 2
	switch {
	case !ok, v == "", v == "6", v == "7", v == "8": // those generations have no generic target
		return ""
	case rest == "":
		return "gfx" + major + "-generic"
	case len(rest) < minorAndStepping:
		return "gfx" + major + "-" + rest + "-generic"
	case rest[minorAndStepping:] == "":
		return "gfx" + major + rest
	case rest[minorAndStepping:] == "s":
		return "gfx" + major + rest[:minorAndStepping] + "-strict"
	}
	return ""
}

// TrimHSA removes ROCm's triple from the start of a target's full name, as in "amdgcn-amd-amdhsa--gfx90a" and
// "amdgpu9.0a-amd-amdhsa-unknown-gfx90a". It returns other text as it is.
func TrimHSA(text string) string {
	if !IsAMDGCN(text) {
		return text
	}
	_, afterArch, _ := strings.Cut(text, "-")
	for _, prefix := range [...]string{"amd-amdhsa--", "amd-amdhsa-unknown-"} {
		if id, ok := strings.CutPrefix(afterArch, prefix); ok {
			return id
		}
	}
	return text
}
