package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// judgeSoftware sums up the parts, and what could not be read or found.
func (t *trial) judgeSoftware(parts []finding) finding {
	var required, optional tally
	for p, found := range parts {
		if t.parts[p].Role == inventory.Optional {
			optional.add(found)
		} else {
			required.add(found)
		}
	}
	var missing []string
	for _, lib := range t.missing {
		if lib.Role != inventory.Optional {
			missing = append(missing, lib.Name)
		}
	}
	switch {
	case required.worst.verdict == Fails:
		return required.sum(Fails, "required")
	case len(t.unreadable) > 0:
		return finding{verdict: Unknown, cause: english.Count(len(t.unreadable), "path") + " could not be read"}
	case required.worst.verdict == Unknown:
		return required.sum(Unknown, "required")
	case len(missing) > 0:
		return finding{verdict: Unknown, cause: explainMissing(missing, required.total)}
	case len(parts) == 0:
		return t.judgeBuilds()
	case optional.bad > 0:
		return optional.sum(Limited, "optional")
	case len(t.missing) > 0:
		return finding{verdict: Limited, cause: "the optional " + t.missing[0].Name + " is missing"}
	case len(parts) == 1:
		return finding{verdict: OK, cause: "it has code that this runtime loads"}
	case len(parts) == 2:
		return finding{verdict: OK, cause: "both parts have code that this runtime loads"}
	}
	return finding{verdict: OK, cause: "all " + english.Count(len(parts), "part") + " have code that this runtime loads"}
}

func explainMissing(names []string, passing int) string {
	cause := names[0] + " is missing"
	if len(names) > 1 {
		cause = english.Number(len(names)) + " libraries are missing"
	}
	if passing == 0 {
		return cause + ", and may hold GPU code"
	}
	return cause + "; the " + english.Plural(passing, "required part that is here passes", english.Number(passing)+" required parts that are here pass")
}

// judgeBuilds names software that holds no AMD GPU code.
func (t *trial) judgeBuilds() finding {
	builds := t.install.Builds
	if len(builds) == 0 {
		return finding{verdict: NoCode, cause: "no AMD GPU code was found"}
	}
	verdict, build := NoCode, builds[0]
	if i := slices.IndexFunc(builds, func(b inventory.Build) bool { return b.Kind == inventory.RunTimeBuild }); i >= 0 {
		verdict, build = Unknown, builds[i]
	}
	return finding{verdict: verdict, cause: build.Reason, advice: build.Advice}
}

// tally counts the parts of one role that have the worst verdict among them.
type tally struct {
	worst      finding
	bad, total int
	// mixed is set if those parts fail for different kinds of reason.
	mixed bool
}

func (t *tally) add(found finding) {
	t.total++
	switch {
	case found.verdict == OK:
	case found.verdict.Compare(t.worst.verdict) > 0:
		t.worst, t.bad, t.mixed = found, 1, false
	case found.verdict == t.worst.verdict:
		t.bad++
		t.mixed = t.mixed || found.fault != t.worst.fault
		if t.worst.fault == faultNeighbour {
			t.worst = found // a fault of the GPU's own matters more
		}
		t.worst.symptom = cmp.Or(t.worst.symptom, found.symptom)
	}
}

func (t *tally) sum(verdict Verdict, role string) finding {
	subject := fmt.Sprintf("%d of %d %s parts", t.bad, t.total, role)
	if t.total == 1 {
		subject = "the " + role + " part"
	}
	var predicate string
	switch {
	case t.worst.verdict == Unknown:
		predicate = "could not be judged"
	case t.worst.fault == faultNoCode && !t.mixed:
		predicate = english.Plural(t.bad, "has", "have") + " no code for it"
	case t.worst.fault == faultNeighbour:
		predicate = "will not load, because of another GPU"
	default:
		predicate = "will not load on it"
	}
	return finding{verdict: verdict, fault: t.worst.fault, symptom: t.worst.symptom, cause: subject + " " + predicate}
}
