package kernels

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/target"
)

// The counts are random, as those of a corrupt file may be. Package test/kernels tries the advice on a compiler.
func TestAdviceIsConsistentAndSurvivesSaving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	processors := []target.Processor{"gfx700", "gfx802", "gfx908", "gfx942", "gfx1010", "gfx1100", "gfx1250", "gfx9999"}
	causes := map[SpillCause]int{}
	for range 1000 {
		k := &codeobject.Kernel{Name: "k", AGPRs: pick(0, 0, 32, 64), VGPRSpills: pick(0, 1, 561, 1<<31-1), SGPRSpills: pick(0, 9)}
		k.VGPRs, k.SGPRs, k.LDSBytes = pick(0, 40, 64, 128, 192, 256, 512, 1<<30), pick(10, 106), pick(0, 65536)
		k.WaveSize, k.MaxBlock, k.CUMode = pick(0, 32, 64, 7), pick(0, 1, 256, 768, 1024, 4096), pick(0, 1) == 1
		if pick(0, 1) == 1 {
			k.RequiredBlock = [3]int{k.MaxBlock, 1, 1}
		}
		id := target.ID{Processor: processors[random.IntN(len(processors))]}
		row := rowInterner{}.rowWithOccupancy(k, Shared{File: &File{Path: "lib.so"}, Target: id})
		advice := row.Advice()
		if k.VGPRSpills > 0 && strings.Contains(advice.Short()+advice.String(), "fewer VGPR") {
			t.Fatalf("%s %+v: %s", id, k, advice)
		}
		if s := advice.Spills.VGPRs; s != nil {
			causes[s.Cause]++
			lifts := s.Cause == BlockBound || s.Cause == RequiredBlock
			if lifts != (s.Lift.Cap > s.Cap && s.Lift.Block < row.blockBound() && s.Lift.WavesPerSIMD > 0) {
				t.Fatalf("%s %+v: %+v", id, k, s)
			}
		}

		var record, loaded Record
		record.Set(&row, Block{})
		text, _ := json.Marshal(record)
		if err := json.Unmarshal(text, &loaded); err != nil {
			t.Fatal(err)
		}
		if saved := loaded.toRow(row.File, rowInterner{}); saved.Advice().String() != advice.String() {
			t.Fatalf("%s\nhad %s\nhas %s", text, advice, saved.Advice())
		}
	}
	if len(causes) != 5 {
		t.Errorf("got only %v", causes)
	}
}
