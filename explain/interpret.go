package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/logscan"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// A message is a match with what it means in its log.
type message struct {
	logscan.Match
	rocm.Meaning
}

func (m message) allows(kind fault.Kind) bool {
	return slices.ContainsFunc(m.Causes, func(c *rocm.Cause) bool { return c.Kind == kind })
}

// agreesWith reports whether a message can come from a fault of some kind.
func (m message) agreesWith(kind fault.Kind) bool {
	// The facts tell these apart, where the message alone does not.
	isAboutCode := kind == fault.OtherGPU || kind == fault.BrokenInstall || kind == fault.BadOverride
	return m.allows(kind) || isAboutCode && m.allows(fault.MissingCode)
}

// messages returns those that count, by precedence and then in the order of the text.
func (d diagnoser) messages() []message {
	var messages []message
	for _, match := range d.Matches {
		messages = append(messages, d.interpret(match))
	}
	slices.SortStableFunc(messages, func(a, b message) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(b.Confidence, a.Confidence))
	})
	if len(messages) == 0 {
		return nil
	}
	// What follows from a failure yields to it. A warning may have nothing to do with a status, so both stay.
	lowest := min(messages[0].Rank, rocm.Warning)
	if messages[0].Rank == rocm.Warning {
		lowest = rocm.Status
	}
	return slices.DeleteFunc(messages, func(m message) bool { return m.Rank < lowest })
}

// interpret returns what a message means beside the rest of the log.
func (d diagnoser) interpret(match *logscan.Match) message {
	m := message{*match, match.Row.Meaning}
	for _, c := range m.Row.Cases {
		if d.countSigns(c.If) == len(c.If) && d.countSigns(c.Unless) == 0 {
			m.Meaning = c.Meaning
			if telling := d.Telling[c.If[0]]; telling != nil {
				m.Text, m.Line = telling.Text, telling.Line
			}
			break
		}
	}
	// A message with no other cause shows that the system was mistaken, as under WSL.
	if causes := slices.DeleteFunc(slices.Clone(m.Causes), d.rulesOut); len(causes) > 0 {
		if causes[0] != m.Causes[0] {
			m.Confidence = rocm.Possible
		}
		m.Causes = causes
	}
	// An override that the text shows is a suspect wherever the GPU fails for no clear reason.
	mayBeOverride := m.allows(fault.MissingCode) || m.allows(fault.Driver) || m.allows(fault.NoDevice)
	if d.Signs[rocm.SignOfOverride] && m.Confidence == rocm.Possible && mayBeOverride && !m.allows(fault.BadOverride) {
		m.Causes = slices.Insert(slices.Clone(m.Causes), 1, rocm.OverrideDiffers)
	}
	if m.Row.AnyProgram && !d.Signs[rocm.SignOfGPUWork] {
		m.Confidence, m.Next = rocm.Possible, cmp.Or(m.Next, rocm.ProbeSystem)
	}
	if m.Rank > rocm.Noise && (m.Row.AnyVendor || m.Row.AnyProgram) && m.Causes[0].Kind != fault.NotAMD {
		m.Meaning = d.allowForNVIDIA(m.Meaning, m.Text)
	}
	return m
}

// isOnNVIDIA reports whether the text shows an NVIDIA GPU, and nothing of AMD's.
func (d diagnoser) isOnNVIDIA() bool { return d.Signs[rocm.SignOfNVIDIA] && !d.Signs[rocm.SignOfAMD] }

func saysCUDA(line string) bool {
	has := func(word string) bool { return strings.Contains(strings.ToLower(line), word) }
	return slices.ContainsFunc([]string{"cuda", "cublas", "libcu", "nvidia", "nvrtc"}, has)
}

// allowForNVIDIA adjusts the meaning of a line that either vendor's software can print.
// ROCm's torch and ggml say CUDA too, so that word alone only makes NVIDIA possible.
func (d diagnoser) allowForNVIDIA(meaning rocm.Meaning, line string) rocm.Meaning {
	meaning.Causes = slices.Clone(meaning.Causes) // they may be the table's
	amd, nvidia := d.Signs[rocm.SignOfAMD], d.Signs[rocm.SignOfNVIDIA] && !d.Signs[rocm.SignOfZLUDA]
	switch {
	case d.isOnNVIDIA():
		causes := slices.DeleteFunc(meaning.Causes, func(c *rocm.Cause) bool { return c.Kind != fault.OutOfMemory })
		return rocm.Meaning{
			Rank: meaning.Rank, Causes: slices.Insert(causes, 0, rocm.OnNVIDIA), Confidence: rocm.Likely,
		}
	case saysCUDA(line) && (nvidia || !amd):
		meaning.Causes = slices.Insert(meaning.Causes, min(len(meaning.Causes), maxDiagnoses-1), rocm.MaybeNVIDIA)
		meaning.Confidence = min(meaning.Confidence, rocm.Likely)
	}
	return meaning
}

func (d diagnoser) countSigns(signs []*rocm.Sign) int {
	n := 0
	for _, sign := range signs {
		if d.Signs[sign] {
			n++
		}
	}
	return n
}

// rulesOut reports whether a cause cannot occur on the log's system.
func (d diagnoser) rulesOut(cause *rocm.Cause) bool {
	switch cause.Kind {
	case fault.BadOverride, fault.Permission, fault.PCIeAtomics:
		return d.Signs[rocm.SignOfWindows]
	case fault.OtherGPU:
		// ggml lists every GPU that the program sees, so with one there is none left to hide.
		seesOneGPU := d.Facts.Engine == logfacts.GGML && d.Facts.Listed == 1
		return seesOneGPU && slices.Contains(cause.Remedies, rocm.HideOtherGPU)
	case fault.NotAMD:
		return cause == rocm.MaybeNVIDIA && d.Signs[rocm.SignOfAMD]
	}
	return false
}
