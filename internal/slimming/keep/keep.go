// Package keep decides which GPU code stays when software is slimmed: what the loader may select on some machines.
package keep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Rule answers for any bundle or set of side files, and remembers what it kept. It is safe for concurrent use.
type Rule struct {
	scenarios []loader.Scenario

	mu sync.Mutex
	// answers is by the text of the question. Most bundles are alike.
	answers  map[string][]target.Processor
	selected []loader.Selection
}

// New returns the rule for some installs on some machines. runtime, if set, replaces each install's own.
// A file can belong to several installs or to none, so it keeps what any of their runtimes would select.
func New(installs []inventory.Install, machines []device.Machine, runtime inventory.Runtime) *Rule {
	rule := &Rule{answers: map[string][]target.Processor{}}
	isAdded := map[string]bool{}
	for i := range installs {
		install := &installs[i]
		for _, machine := range machines {
			s := loader.Scenario{
				Runtime: loader.ResolveRuntime(cmp.Or(runtime, install.Runtime)),
				GPUs:    machine.GPUs(),
				Env:     device.Env(install.Env).With(machine.Env),
				OS:      cmp.Or(machine.OS, install.OS),
			}
			if key := scenarioKey(&s); !isAdded[key] {
				isAdded[key] = true
				rule.scenarios = append(rule.scenarios, s)
			}
		}
	}
	return rule
}

// scenarioKey is the same for scenarios that select the same code.
func scenarioKey(s *loader.Scenario) string {
	var key strings.Builder
	fmt.Fprintln(&key, s.Runtime.Candidates, s.Runtime.Debian, s.Runtime.Patched, s.Env, s.OS)
	view := device.Machine{OS: s.OS, Devices: s.GPUs, Env: s.Env}.View()
	for i, seen := range view.GPUs {
		fmt.Fprintln(&key, s.GPUs[i].Target, seen.Target, seen.State)
	}
	return key.String()
}

// InBundle returns the processors whose entries stay in a bundle.
func (r *Rule) InBundle(b *inventory.Bundle) []target.Processor {
	var question strings.Builder
	fmt.Fprintln(&question, b.Container)
	for i := range b.Entries {
		entry := &b.Entries[i]
		fmt.Fprintf(&question, "%q %s %d %t\n", entry.Label, entry.Target, entry.TableEnd, entry.Size == 0)
	}
	return r.answer(question.String(), func(s *loader.Scenario) []loader.Selection { return s.MaySelect(b) })
}

// OfSideFiles returns those of the processors of a set of side files whose files stay.
func (r *Rule) OfSideFiles(offered []target.Processor) []target.Processor {
	return r.answer(fmt.Sprint(offered), func(s *loader.Scenario) []loader.Selection { return s.MayPick(offered) })
}

func (r *Rule) answer(question string, ask func(*loader.Scenario) []loader.Selection) []target.Processor {
	r.mu.Lock()
	defer r.mu.Unlock()
	processors, isKnown := r.answers[question]
	if !isKnown {
		for i := range r.scenarios {
			for _, selection := range ask(&r.scenarios[i]) {
				processors = sliceutil.AppendUnique(processors, selection.Code)
				r.selected = sliceutil.AppendUnique(r.selected, selection)
			}
		}
		r.answers[question] = processors
	}
	return slices.Clone(processors)
}

// Selected returns all that the answers so far have kept, and for which GPUs, in order.
func (r *Rule) Selected() []loader.Selection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(slices.Values(r.selected), func(a, b loader.Selection) int {
		return cmp.Or(a.Code.Compare(b.Code), a.GPU.Compare(b.GPU), a.SeenAs.Compare(b.SeenAs))
	})
}
