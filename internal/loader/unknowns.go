package loader

import (
	"iter"
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Question is a fact that a simulation needs and that is not known.
type Question struct {
	Topic     Topic
	Release   rocm.Release
	Behavior  *rocm.Behavior
	Processor target.Processor
	Path      string
}

// Topic is what a question asks.
type Topic uint8

// Each topic's comment names the fields of [Question] that it sets.
const (
	// WhichRelease asks which release the runtime is.
	WhichRelease Topic = iota + 1
	// HasBehavior asks whether Release has Behavior.
	HasBehavior
	// KnowsProcessor asks whether Release knows Processor, which is "" for a GPU that was not identified.
	KnowsProcessor
	// SRAMECCIsOn asks whether a GPU with Processor has sramecc on.
	SRAMECCIsOn
	// LoadsLibrary asks whether the program loads the optional library at Path.
	LoadsLibrary
)

// assumption is one of the possible answers to a question. Answers are numbered from 0.
type assumption struct {
	question        Question
	answer, answers int
}

// assumptions are the answers of one simulation, in the order in which it asked.
type assumptions []assumption

// pick returns a number below n, which is the same each time that a simulation asks the question.
func (a *assumptions) pick(question Question, n int) int {
	if n == 1 {
		return 0
	}
	if answer, asked := a.lookup(question); asked {
		return answer
	}
	*a = append(*a, assumption{question: question, answers: n})
	return 0
}

// assume answers a question with yes or no. The first simulation gets yes.
func (a *assumptions) assume(question Question) bool { return a.pick(question, 2) == 0 }

func (a *assumptions) lookup(question Question) (answer int, asked bool) {
	for _, made := range *a {
		if made.question == question {
			return made.answer, true
		}
	}
	return 0, false
}

// next returns the answers that the following simulation starts from, or nil after the last.
// It is a depth-first search, since an answer can decide which questions come after it.
func (a *assumptions) next() assumptions {
	for i, made := range slices.Backward(*a) {
		if made.answer+1 < made.answers {
			following := slices.Clone((*a)[:i+1])
			following[i].answer++
			return following
		}
	}
	return nil
}

// soleDifference returns the question on which two simulations differ, if there is exactly one.
func (a *assumptions) soleDifference(other assumptions) (question Question, ok bool) {
	differences := 0
	for _, made := range *a {
		if answer, asked := other.lookup(made.question); asked && answer != made.answer {
			question = made.question
			differences++
		}
	}
	return question, differences == 1
}

// simulations yields one simulation for each combination of answers.
// The questions that the caller's use of one raises decide which come next.
func (s *Scenario) simulations() iter.Seq[*simulation] {
	return func(yield func(*simulation) bool) {
		for assumed := (assumptions{}); assumed != nil; {
			sim := newSimulation(s, assumed)
			if !yield(sim) {
				return
			}
			assumed = sim.hip.assumed.next()
		}
	}
}

// run is the result of one simulation, and what it assumed.
type run struct {
	Result
	assumed assumptions
}

// mergeRuns returns the first run's result, changed for each GPU on which the runs disagree.
func mergeRuns(runs []run) Result {
	merged := runs[0].Result
	if len(runs) == 1 {
		return merged
	}
	merged.GPUs = slices.Clone(merged.GPUs)
	byVerdicts := map[string][]Question{} // comparing all runs with each other is slow, and many GPUs fare alike
	verdicts := make([]byte, len(runs))
	for i := range merged.GPUs {
		for r := range runs {
			verdicts[r] = byte(runs[r].GPUs[i].Verdict)
		}
		questions, isKnown := byVerdicts[string(verdicts)]
		if !isKnown {
			questions = decidingQuestions(runs, i)
			byVerdicts[string(verdicts)] = questions
		}
		if len(questions) > 0 {
			merged.GPUs[i] = mergeGPU(runs, i, questions)
		}
	}
	return merged
}

// decidingQuestions returns the questions whose answer alone changes a GPU's verdict.
func decidingQuestions(runs []run, gpu int) []Question {
	var questions []Question
	for i, a := range runs {
		for _, b := range runs[:i] {
			if a.GPUs[gpu].Verdict == b.GPUs[gpu].Verdict {
				continue
			}
			if question, ok := a.assumed.soleDifference(b.assumed); ok {
				questions = sliceutil.AppendUnique(questions, question)
			}
		}
	}
	return questions
}

// mergeGPU starts from the worst run, so that the report shows what would go wrong.
func mergeGPU(runs []run, gpu int, questions []Question) GPUResult {
	worst := runs[0].GPUs[gpu]
	alwaysJudged := true
	for _, r := range runs {
		if r.GPUs[gpu].Verdict > worst.Verdict {
			worst = r.GPUs[gpu]
		}
		alwaysJudged = alwaysJudged && r.GPUs[gpu].Verdict != NotJudged
	}

	worst.Parts = slices.Clone(worst.Parts)
	for p := range worst.Parts {
		part := &worst.Parts[p]
		doesNotFail := func(r run) bool { return r.GPUs[gpu].Parts != nil && r.GPUs[gpu].Parts[p].Verdict != Fails }
		if part.Verdict == Fails && slices.ContainsFunc(runs, doesNotFail) {
			part.Verdict = Unknown
			part.Conditional = true
		}
	}

	// If the worst that can happen is Limited, the software runs whatever the answers are.
	if worst.Verdict != Limited || !alwaysJudged {
		worst.Verdict = Unknown
		worst.Cause = Cause{Reason: Uncertain, Build: worst.Build}
		worst.Worst = 0
	}
	worst.Questions = questions
	return worst
}
