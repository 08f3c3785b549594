// Package sourcecode recognizes source code and assembly, and says how to compile them for a GPU.
// Registers are allocated by the compiler, so a user who lists the kernels of such a file has to be told that.
package sourcecode

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
)

// HeadSize is how much of a file [Detect] can use. It reaches past a licence and the includes.
const HeadSize = 64 << 10

// Language is the name of a kind of source, as a message has it.
type Language string

// The languages that are told apart. Those for the CPU and Bundled have no command of their own.
const (
	HIP          Language = "HIP source"
	CUDA         Language = "CUDA source"
	CPlusPlus    Language = "C or C++ source"
	OpenCL       Language = "OpenCL source"
	Fortran      Language = "Fortran source"
	Assembly     Language = "AMD GPU assembly"
	HostAssembly Language = "assembly"
	IR           Language = "LLVM IR text"
	HostIR       Language = "LLVM IR text for another processor"
	// Bundled is what "clang -S" writes for several targets.
	Bundled Language = "an offload bundle of assembly or IR text"
)

// File is a file of source code.
type File struct {
	Language Language
	// Target is the target ID that assembly or IR states, or "".
	Target string
}

// Detect recognizes source code by its start, and by its name if it has one. A binary is never source.
func Detect(name string, head []byte) (file File, ok bool) {
	if !bytes.HasPrefix(head, []byte("\xff\xfe")) && !bytes.HasPrefix(head, []byte("\xfe\xff")) &&
		bytes.IndexByte(head, 0) >= 0 {
		return File{}, false
	}
	decoded, err := textfile.Decode(head)
	if err != nil {
		return File{}, false
	}
	text := string(decoded)
	file.Language = languageOf(strings.ToLower(path.Ext(name)), text)
	if file.Language == Assembly || file.Language == IR {
		const statement = `(?:\.amdgcn_target\s+"amdgcn-[a-z-]*-|"target-cpu"=")(gfx[0-9a-z-]+(?::[a-z]+[+-])*)"`
		if match := regexp.MustCompile(statement).FindStringSubmatch(text); match != nil {
			file.Target = match[1]
		}
	}
	return file, file.Language != ""
}

func languageOf(ext, text string) Language {
	has := func(pattern string) bool { return regexp.MustCompile("(?m)" + pattern).MatchString(text) }
	is := func(exts ...string) bool { return slices.Contains(exts, ext) }
	// The name decides where it can, since C++ may quote assembly or OpenCL.
	isCFamily := is(".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".i", ".ii")
	switch {
	case has(`\A\s*(#|;|//) __CLANG_OFFLOAD_BUNDLE____START__ `):
		return Bundled
	case is(".hip", ".hipi"):
		return HIP
	case is(".cu", ".cuh"):
		return CUDA
	case is(".cl", ".clcpp"):
		return OpenCL
	case is(".f", ".f90", ".f95", ".f03", ".f08"):
		return Fortran
	case is(".ll") || !isCFamily && has(`\A; ModuleID = |^target triple = "|^define [^\n]*@\S+\(`):
		if has(`^target triple = "`) && !has(`^target triple = "amdg`) {
			return HostIR
		}
		return IR
	case !isCFamily && has(`^\s*(\.amdgcn_target|\.amdhsa_\w+|\.hsa_code_object_\w+|s_endpgm)\b`):
		return Assembly
	case is(".s", ".asm") || !isCFamily && has(`^\s*\.(text|globl)\b`):
		return HostAssembly
	case !isCFamily && !is("", ".txt", ".inc", ".in"): // a page of documentation or a script may quote a kernel
		return ""
	case has(`^\s*#\s*include\s*[<"]cuda`):
		return CUDA
	case has(`^[\w \t<>,"]*\b__global__\b|^\s*#\s*include\s*[<"]hip/`):
		return HIP
	case !isCFamily && has(`^\s*(__kernel\s|kernel\s+void\s)`):
		return OpenCL
	case isCFamily || has(`\A\s*(/\*|//)|^\s*#\s*(include\s*[<"]|pragma\s|define\s+[A-Z_])`):
		return CPlusPlus
	}
	return ""
}
