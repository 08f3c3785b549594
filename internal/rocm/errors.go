package rocm

import (
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/fault"
)

// Error is a message that ROCm, a library or an application prints: a row of the table in messages_*.go.
// The loader predicts these messages, and package explain finds them in logs.
// Two errors are the same if their pointers are equal.
type Error struct {
	// Text is the message as it is printed. It may hold [ArchPlaceholder].
	Text string
	// By names what prints it.
	By string
	// Patterns are regular expressions for its wordings, in the syntax that Go and grep -E share. Case is ignored.
	// Each needs some literal text outside any group, since a log is searched for that first.
	// A group that starts with [OperandGroup] captures the operand, such as a library's name.
	Patterns []string
	// Unless matches the lines on which those words mean something else.
	Unless string
	// AnyVendor is set if the message also appears with NVIDIA's GPUs, so that it does not show an AMD one.
	AnyVendor bool
	// AnyProgram is set if programs that use no GPU print it too. It is then at most possible, without [SignOfGPUWork].
	// It implies AnyVendor.
	AnyProgram bool
	// Meaning holds unless one of Cases does. The first of those that holds replaces it.
	Meaning Meaning
	Cases   []Case
}

// OperandGroup opens the group of a pattern that captures the operand.
const OperandGroup = "(?P<operand>"

// OperandPlaceholder stands for the operand in [Cause.Says].
const OperandPlaceholder = "@OPERAND@"

// Meaning is what a message says about a failure.
type Meaning struct {
	Rank Rank
	// Causes are those seen with the message, the likeliest first.
	Causes []*Cause
	// Confidence is that of the first cause. The others are possible.
	Confidence Confidence
	// Next decides between the causes.
	Next Probe
}

// Case is the meaning of a message in a log that shows all the signs in If, and none of those in Unless.
type Case struct {
	If, Unless []*Sign
	Meaning    Meaning
}

// Sign is text anywhere in a log that changes what a message means.
type Sign struct {
	// Name is for tests. It also keeps signs that have no patterns apart.
	Name string
	// Patterns and Unless are as in [Error].
	Patterns []string
	Unless   string
	// Telling is set if its line shows the cause better than the message's own does.
	Telling bool
}

// Rank is a message's precedence over the others in a log.
type Rank int

// The ranks, from the lowest.
const (
	// Noise looks like an error and is none.
	Noise Rank = iota
	// Exit only says that the process ended.
	Exit
	// Status is a general failure that is passed up from a more telling one.
	Status
	// Warning names a fault that the program can survive.
	Warning
	// Symptom is a failure that has a few usual causes.
	Symptom
	// Root is a failure that names its cause.
	Root
)

// Confidence says how far a message alone shows a cause.
type Confidence int

// The levels of confidence, from the lowest. Certain is for a message that is printed for no other reason.
const (
	Possible Confidence = iota
	Likely
	Certain
)

// Cause is one reason for a message.
type Cause struct {
	Kind fault.Kind
	// Says states the cause in whole sentences. It may hold [OperandPlaceholder].
	Says string
	// Remedies come with the best first.
	Remedies []Remedy
}

// Probe is a command that tells the causes of a message apart.
type Probe int

// NoProbe is for a message whose causes no command tells apart.
const (
	NoProbe Probe = iota
	// ProbeSystem looks at the driver, the device files and the environment.
	ProbeSystem
	// ProbeSoftware judges the software's files against the GPUs.
	ProbeSoftware
	// ProbeKernelLog reads the kernel's log.
	ProbeKernelLog
	// ProbeRuntimeLog and ProbeRCCLLog run the program again with the log of HIP or of RCCL on.
	ProbeRuntimeLog
	ProbeRCCLLog
)

// Errors returns the rows of the table.
func Errors() []*Error { return slices.Clone(errorRows()) }

// errorRows makes the rows on first use. They refer to other variables, so Go would make them at every start.
var errorRows = sync.OnceValue(func() []*Error {
	return slices.Concat(codeErrors(), deviceErrors(), crashErrors(), linkerErrors(), libraryErrors(),
		applicationErrors(), unusedErrors(), buildErrors(), memoryErrors(), nvidiaErrors(), noiseErrors())
})

// Signs returns the signs that the rows depend on, each once.
func Signs() []*Sign {
	signs := []*Sign{
		SignOfError, SignOfCrash, SignOfQuotation,
		SignOfGPUWork, SignOfAMD, SignOfNVIDIA, SignOfZLUDA, SignOfContainer, SignOfWSL,
	}
	for _, row := range Errors() {
		for _, c := range row.Cases {
			for _, sign := range slices.Concat(c.If, c.Unless) {
				if !slices.Contains(signs, sign) {
					signs = append(signs, sign)
				}
			}
		}
	}
	return signs
}

// ErrorPatterns returns the patterns of all rows and signs, for grep -E -i.
func ErrorPatterns() []string {
	var patterns []string
	for _, row := range Errors() {
		patterns = append(patterns, row.Patterns...)
	}
	for _, sign := range Signs() {
		patterns = append(patterns, sign.Patterns...)
	}
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(pattern, OperandGroup, "(")
	}
	return patterns
}

// LaunchErrors are what a release prints when it cannot launch a kernel.
type LaunchErrors struct {
	// NoEntry is for a bundle that has no entry for the first GPU, and LaterGPU for one that fails only after it.
	NoEntry, LaterGPU *Error
	// Rejected is for an entry whose code object is not accepted.
	Rejected *Error
	// SpaceInPath is for [FailsOnSpaceInPath].
	SpaceInPath *Error
	// NoArchive is for a split binary that has no kpack archive for the GPU. It is nil where that is not known.
	NoArchive *Error
}

// LaunchErrorsOf returns the errors of a release. LaterGPU and SpaceInPath are nil where they are the same as NoEntry.
func LaunchErrorsOf(r Release) *LaunchErrors {
	i := len(launchErrors) - 1
	for i > 0 && launchErrors[i].from > r {
		i--
	}
	return &launchErrors[i].LaunchErrors
}
