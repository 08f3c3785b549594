package slim

import (
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/target"
)

func TestALossIsSeenWhereTheSoftwareAlreadyFails(t *testing.T) {
	install := func(root, part string, v compat.Verdict) compat.GPU {
		parts := []compat.Part{{Path: "broken.so", Verdict: compat.Fails}, {Path: part, Verdict: v}}
		return compat.GPU{Install: root, Verdict: compat.Fails, Parts: parts}
	}
	for name, c := range map[string]struct {
		before, after []compat.GPU
		want          int
	}{
		"a part that fails in another install": {
			before: []compat.GPU{install("a", "lib.so", compat.Fails), install("b", "lib.so", compat.OK)},
			after:  []compat.GPU{install("a", "lib.so", compat.Fails), install("b", "lib.so", compat.Fails)},
			want:   1,
		},
		"a renamed part": {
			before: []compat.GPU{install("a", "k_*.co", compat.OK)},
			after:  []compat.GPU{install("a", "k_gfx90a.co", compat.Fails)},
			want:   1,
		},
		"a renamed part that failed before": {
			before: []compat.GPU{install("a", "k_*.co", compat.Fails)},
			after:  []compat.GPU{install("a", "k_gfx90a.co", compat.Fails)},
		},
	} {
		on := func(gpus []compat.GPU) []verdict {
			return verdictsOn(&compat.Machine{GPUs: gpus}, []target.Processor{""})
		}
		j := &job{input: &diskInput{Tree: &tree.Tree{Root: t.TempDir()}}}
		if got := j.losses(on(c.before), on(c.after)); len(got) != c.want {
			t.Errorf("%s: the losses are %+v, want %d", name, got, c.want)
		}
	}
}
