package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
)

// Where a rule or a fact is not known for sure, the judgement is run once for each way
// that it could be. If all runs agree, the doubt does not matter. If not, the verdict is
// unknown, and names the doubts that decide it.

// guess is one answer to an open question.
type guess struct {
	question       string
	answer, ofMany int
}

// guesses are the answers of one run, in the order in which it asked.
type guesses []guess

// choose returns a number below n, and the same one each time that a run asks.
func (g *guesses) choose(question string, n int) int {
	if n == 1 {
		return 0
	}
	if answer, asked := g.answer(question); asked {
		return answer
	}
	*g = append(*g, guess{question, 0, n})
	return 0
}

func (g *guesses) answer(question string) (answer int, asked bool) {
	for _, made := range *g {
		if made.question == question {
			return made.answer, true
		}
	}
	return 0, false
}

// next returns the answers that the following run starts from, or nil after the last.
func (g *guesses) next() guesses {
	for i, made := range slices.Backward(*g) {
		if made.answer+1 < made.ofMany {
			following := slices.Clone((*g)[:i+1])
			following[i].answer++
			return following
		}
	}
	return nil
}

// soleDifference returns the question on which two runs differ, if there is just one.
func (g *guesses) soleDifference(other guesses) (question string, sole bool) {
	differences := 0
	for _, made := range *g {
		if answer, asked := other.answer(made.question); asked && answer != made.answer {
			question = made.question
			differences++
		}
	}
	return question, differences == 1
}

// judge runs a scenario under every set of guesses, and merges the outcomes.
func (s scenario) judge() outcome {
	var runs []outcome
	for g := (guesses{}); g != nil; g = runs[len(runs)-1].guesses.next() {
		runs = append(runs, s.try(g))
	}
	merged := runs[0]
	merged.gpus = slices.Clone(merged.gpus)
	for i := range merged.gpus {
		if doubts := decidingDoubts(runs, i); len(doubts) > 0 {
			merged.gpus[i] = mergeGPU(runs, i, "it is not known "+english.List(doubts, 0))
		}
	}
	return merged
}

func decidingDoubts(runs []outcome, gpu int) []string {
	var doubts []string
	for i, a := range runs {
		for _, b := range runs[:i] {
			if a.gpus[gpu].verdict == b.gpus[gpu].verdict {
				continue
			}
			if doubt, sole := a.guesses.soleDifference(b.guesses); sole && !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}

// mergeGPU starts from the worst run, so that the report shows what would go wrong.
func mergeGPU(runs []outcome, gpu int, doubt string) judgedGPU {
	worst := runs[0].gpus[gpu]
	for _, run := range runs {
		if run.gpus[gpu].verdict.Compare(worst.verdict) > 0 {
			worst = run.gpus[gpu]
		}
	}
	worst.parts = slices.Clone(worst.parts)
	for p := range worst.parts {
		part := &worst.parts[p]
		if slices.ContainsFunc(runs, func(run outcome) bool {
			parts := run.gpus[gpu].parts
			return parts != nil && parts[p].verdict != part.verdict
		}) && part.verdict == Fails {
			part.verdict = Unknown
			part.cause = "if the doubt turns out badly: " + part.cause
		}
	}
	if worst.verdict == Limited && !slices.ContainsFunc(runs, func(run outcome) bool { return run.gpus[gpu].verdict == "" }) {
		worst.cause += "; " + doubt
		return worst
	}
	worst.verdict, worst.cause = Unknown, doubt
	return worst
}
