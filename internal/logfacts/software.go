package logfacts

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The indexes of programs. A program comes before those that it is built on.
const (
	lmStudio = iota
	ollama
	koboldCpp
	whisperCpp
	stableDiffusionCpp
	llamaCpp
	zluda
	vLLM
	comfyUI
	pyTorch
	tensorFlow
)

// programs has the names of package rocm, for those that it knows.
var programs = [...]struct {
	name   string
	engine Engine
}{
	lmStudio:           {"LM Studio", GGML},
	ollama:             {string(rocm.Ollama), GGML},
	koboldCpp:          {"KoboldCpp", GGML},
	whisperCpp:         {"whisper.cpp", GGML},
	stableDiffusionCpp: {"stable-diffusion.cpp", GGML},
	llamaCpp:           {string(rocm.LlamaCpp), GGML},
	zluda:              {name: "ZLUDA"}, // its torch is a build for CUDA
	vLLM:               {"vLLM", Torch},
	comfyUI:            {"ComfyUI", Torch},
	pyTorch:            {string(rocm.PyTorch), Torch},
	tensorFlow:         {name: "TensorFlow"},
}

// runs returns the reader of a line that shows a program.
func runs(program int) func(*Collector, match) {
	return func(c *Collector, _ match) { c.addProgram(program) }
}

func (c *Collector) addProgram(program int) {
	if c.program == 0 || program < c.program {
		c.program = program + 1
	}
	if program == zluda {
		c.facts.Build = ""
	}
}

func readTorchVersion(c *Collector, m match) {
	if strings.Contains(m.before(), " install ") { // a command, or advice
		return
	}
	c.addProgram(pyTorch)
	c.facts.Torch, c.facts.Build = m.group(1), ""
	switch _, tag, _ := strings.Cut(c.facts.Torch, "+"); {
	case strings.HasPrefix(tag, "cpu"):
		c.facts.Build = inventory.CPUBuild
	case strings.HasPrefix(tag, "cu") && c.program != zluda+1:
		c.facts.Build = inventory.NVIDIABuild
	}
}

func readRelease(c *Collector, m match) {
	release, err := inventory.ParseVersion(strings.NewReplacer("_", ".", ", ", ".").Replace(m.group(1)))
	if err == nil && !isKernelVersion(release) {
		c.facts.ROCm = appendFew(c.facts.ROCm, release)
	}
}

// isKernelVersion reports whether a version lies after the last release of its major number.
// People give that of the kernel module, such as 6.12.12, for ROCm's.
func isKernelVersion(version inventory.Version) bool {
	for _, row := range rocm.Releases {
		if release := row.ROCm.Version(); release.Compare(version) >= 0 {
			return release.Major > version.Major
		}
	}
	return false
}

func readPackedRelease(c *Collector, m match) {
	major, _ := strconv.Atoi(m.group(1)) // both groups are digits
	minor, _ := strconv.Atoi(m.group(2))
	c.facts.ROCm = appendFew(c.facts.ROCm, inventory.Version{Major: major, Minor: minor})
}

func readHIPVersion(c *Collector, m match) {
	hip, _ := inventory.ParseVersion(m.group(1))
	c.facts.HIP = cmp.Or(c.facts.HIP, hip)
}

// readWindows outweighs any sign of Linux: a library can quote the paths of the machine that built it.
func readWindows(c *Collector, _ match) { c.facts.Machine.OS = target.Windows }

func readEngineLibrary(c *Collector, m match) { c.engineLibrary = cleanPath(m.group(1)) }

// readEnvironment keeps the first Python environment, unless a later one has torch.
func readEnvironment(c *Collector, m match) {
	isTorch := m.group(1) == rocm.TorchPackage
	if isTorch {
		c.addProgram(pyTorch)
	}
	if c.environmentHasTorch || c.facts.Environment != "" && !isTorch {
		return
	}
	if path := cleanPath(pathAtEnd.Get().FindString(m.before())); path != "" {
		c.facts.Environment, c.environmentHasTorch = strings.Clone(path), isTorch
	}
}

// pathAtEnd matches an absolute path at the end of some text. Only a drive or a quote can start one with spaces.
var pathAtEnd = lazy.Regexp{Pattern: `(?:\b[A-Za-z]:[/\\][^:"]*|"/[^:"]*|(?:^|[\s('=\[])/[^\s:"]*)$`}

// cleanPath returns a path without what surrounds it in a line, and with single separators.
// It returns "" for one that is not absolute, which says nothing outside the program.
func cleanPath(path string) string {
	path = strings.TrimRight(strings.TrimLeft(path, " \t\"'(=["), `"/\`)
	switch {
	case len(path) > maxValueLength:
		return ""
	case hasDrive(path):
		isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
		return strings.Join(strings.FieldsFunc(path, isSeparator), `\`)
	case strings.HasPrefix(path, "/"):
		return path
	}
	return ""
}

func hasDrive(path string) bool {
	return len(path) > 2 && unicode.IsLetter(rune(path[0])) && (path[1:3] == `:\` || path[1:3] == ":/")
}

// readVariables keeps the last value of each variable.
func readVariables(c *Collector, m match) {
	env := &c.facts.Machine.Env
	if m.group(1) != "" { // Ollama was started anew, and lists all that are set
		*env = nil
	}
	for name, value := range pasted.Variables(m.line, rocm.IsRuntimeVariable) {
		if len(*env) < maxItems && len(name+value) <= maxValueLength {
			*env = env.With(device.Env{strings.Clone(name): strings.Clone(value)})
			c.overrideCameFirst = c.overrideCameFirst || name == rocm.EnvOverride && len(c.seen) == 0
		}
	}
}
