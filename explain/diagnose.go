package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/logscan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

const maxDiagnoses = 4

type diagnoser struct {
	*logscan.Log
}

// newDiagnoser adds the signs that come from the facts.
func newDiagnoser(log *logscan.Log) diagnoser {
	facts := log.Facts
	isAboutGPUs := func(m *logscan.Match) bool { return !m.Row.AnyProgram }
	isAMDs := func(m *logscan.Match) bool {
		return isAboutGPUs(m) && !m.Row.AnyVendor && m.Row.Meaning.Rank != rocm.Noise
	}
	env := facts.Machine.Env
	if len(facts.Machine.GPUs()) > 0 || slices.ContainsFunc(log.Matches, isAMDs) {
		log.Signs[rocm.SignOfAMD] = true
	}
	if log.Signs[rocm.SignOfAMD] || slices.ContainsFunc(log.Matches, isAboutGPUs) {
		log.Signs[rocm.SignOfGPUWork] = true
	}
	log.Signs[rocm.SignOfWindows] = facts.Machine.OS == target.Windows
	log.Signs[rocm.SignOfOverride] = env[rocm.EnvOverride] != ""
	hasHIPList := env[rocm.EnvHIPVisible] != "" || env[rocm.EnvCUDAVisible] != ""
	log.Signs[rocm.SignOfTwoLists] = hasHIPList && env[rocm.EnvROCrVisible] != ""
	log.Signs[rocm.SignOfForeignTorch] = facts.Build != "" && !log.Signs[rocm.SignOfZLUDA]
	return diagnoser{log}
}

func (d diagnoser) fill(report *Report) {
	messages := d.messages()
	// A program says why before it aborts. The usual causes of an abort would only distract from that line.
	if d.Unknown != nil {
		messages = slices.DeleteFunc(messages, func(m message) bool { return m.Row == rocm.Abort })
	}
	switch {
	case len(messages) > 0 && messages[0].Rank > rocm.Noise:
		report.Result = Diagnosed
		if d.Unknown != nil && messages[0].Rank == rocm.Exit {
			report.Unrecognized = d.Unknown.Text
		}
		report.Diagnoses = d.diagnose(messages)
		if d.Signs[rocm.SignOfQuotation] {
			report.Diagnoses[0].Certainty, messages[0].Next = Possible, cmp.Or(messages[0].Next, rocm.ProbeSystem)
		}
		if report.Diagnoses[0].Certainty != Certain {
			report.Next = d.command(messages[0].Next)
		}
	case d.Unknown != nil && d.isOnNVIDIA() && saysCUDA(d.Unknown.Text):
		m := message{Match: *d.Unknown}
		m.Row = &rocm.Error{By: "NVIDIA's software"}
		report.Result, report.Diagnoses = Diagnosed, []Diagnosis{d.diagnosis(m, rocm.OnNVIDIA, Likely)}
	case d.Unknown != nil:
		report.Result, report.Unrecognized = Unrecognized, d.Unknown.Text
		report.Next = d.command(rocm.ProbeSystem)
	default:
		for i, m := range messages {
			hasSameCause := func(other message) bool { return other.Causes[0] == m.Causes[0] }
			if !slices.ContainsFunc(messages[:i], hasSameCause) {
				report.Diagnoses = append(report.Diagnoses, d.diagnosis(m, m.Causes[0], Likely))
			}
		}
	}
	report.Diagnoses = report.Diagnoses[:min(len(report.Diagnoses), maxDiagnoses)]
}

// diagnose returns one diagnosis for each kind of cause. The first message leads, and all else is possible.
func (d diagnoser) diagnose(messages []message) []Diagnosis {
	lead := messages[0]
	diagnoses := d.judged(lead)
	if len(diagnoses) == 0 {
		certainties := [...]Certainty{rocm.Possible: Possible, rocm.Likely: Likely, rocm.Certain: Certain}
		diagnoses = []Diagnosis{d.diagnosis(lead, lead.Causes[0], certainties[lead.Confidence])}
	}
	// A second failure that the first cause does not account for may be the one that matters.
	first := diagnoses[0]
	others := slices.DeleteFunc(slices.Clone(messages[1:]), func(m message) bool { return m.agreesWith(first.Kind) })
	if first.Certainty == Certain {
		if len(others) == 0 || others[0].Rank < rocm.Symptom {
			return diagnoses[:1]
		}
		diagnoses[0].Certainty = Likely
	}
	add := func(m message, causes []*rocm.Cause) {
		for _, cause := range causes {
			if !slices.ContainsFunc(diagnoses, func(other Diagnosis) bool { return other.Kind == cause.Kind }) {
				diagnoses = append(diagnoses, d.diagnosis(m, cause, Possible))
			}
		}
	}
	for _, m := range slices.Concat(messages[:1], others) {
		if m.Confidence > rocm.Possible && m.Rank >= min(lead.Rank, rocm.Symptom) {
			add(m, m.Causes[:1])
		}
	}
	for _, m := range slices.Concat(messages[:1], others) {
		add(m, m.Causes)
	}
	return diagnoses
}

// judged returns check's answer, if the text has the facts for it.
func (d diagnoser) judged(lead message) []Diagnosis {
	var answer judgement
	var ok bool
	switch {
	case lead.Causes[0] == rocm.NoHipBLASLtKernels:
		answer, ok = judgeOptional(d.Facts)
	case lead.Causes[0].Kind == fault.MissingCode && lead.Rank >= rocm.Warning,
		lead.allows(fault.AllowList) && len(d.Facts.Lacks) > 0,
		lead.allows(fault.MissingCode) && len(d.Facts.Held) > 0:
		answer, ok = judge(d.Facts)
	}
	if !ok && lead.allows(fault.BadOverride) {
		answer, ok = judgeOverride(d.Facts)
	}
	if !ok || answer.kind == fault.Harmless { // the rows say when an Ollama that leaves out a GPU is well
		return nil
	}
	var diagnoses []Diagnosis
	for _, j := range slices.Concat([]judgement{answer}, answer.also) {
		diagnosis := d.diagnosis(lead, &rocm.Cause{Kind: j.kind}, Possible)
		diagnosis.Message, diagnosis.Fixes = j.cause, append(diagnosis.Fixes, j.fixes...)
		diagnoses = append(diagnoses, diagnosis)
	}
	switch {
	case answer.sure && lead.Rank >= rocm.Symptom:
		diagnoses[0].Certainty = Certain
	case answer.sure || lead.Confidence > rocm.Possible || answer.kind == fault.BadOverride:
		diagnoses[0].Certainty = Likely
	}
	return diagnoses
}

func (d diagnoser) diagnosis(m message, cause *rocm.Cause, certainty Certainty) Diagnosis {
	situation := advice.Situation{
		OS:          d.Facts.Machine.OS,
		InContainer: d.Signs[rocm.SignOfContainer],
		UnderWSL:    d.Signs[rocm.SignOfWSL],
		UnderZLUDA:  d.Signs[rocm.SignOfZLUDA],
		Program:     d.Facts.Program,
		Processors:  d.Facts.Processors(),
		Operand:     m.Operand,
	}
	fixes := []compat.Fix{}
	for _, remedy := range cause.Remedies {
		fixes = append(fixes, situation.Fixes(remedy)...)
	}
	return Diagnosis{
		Kind:      cause.Kind,
		Certainty: certainty,
		Message:   strings.ReplaceAll(cause.Says, rocm.OperandPlaceholder, m.Operand),
		Evidence:  m.Text,
		Line:      m.Line,
		PrintedBy: m.Row.By,
		Fixes:     fixes,
	}
}

// command returns the command line of a probe.
func (d diagnoser) command(probe rocm.Probe) string {
	const doctor = "gfxkit doctor"
	logOf := func(variable, command string) string {
		if d.Signs[rocm.SignOfWindows] {
			return `cmd /c "set ` + variable + `&& ` + command + ` 2>&1" | gfxkit explain`
		}
		return variable + " " + command + " 2>&1 | gfxkit explain"
	}
	switch probe {
	case rocm.NoProbe:
		return ""
	case rocm.ProbeSoftware:
		return cmp.Or(checkCommand(d.Facts), doctor)
	case rocm.ProbeKernelLog:
		if !d.Signs[rocm.SignOfWindows] && !d.Signs[rocm.SignOfWSL] {
			return "sudo dmesg | gfxkit explain"
		}
	case rocm.ProbeRuntimeLog:
		return logOf(rocm.EnvLogLevel+"=1", "COMMAND")
	case rocm.ProbeRCCLLog:
		return logOf(rocm.EnvRCCLLog+"=WARN", "COMMAND")
	}
	return doctor
}
