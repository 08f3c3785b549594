package explain

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestASecondGPUIsSuspectedOnlyIfThereMayBeOne(t *testing.T) {
	const card = "AMD Radeon RX 6700 XT, gfx1031"
	for log, want := range map[string]bool{
		ggmlLog(0, card): false,
		ggmlLog(0, card, "AMD Radeon Graphics, gfx1036"): true,
		"ROCm error: invalid device function":            true,
	} {
		diagnoses := testenv.Must(Read(strings.NewReader(log))).Diagnoses
		got := slices.ContainsFunc(diagnoses, func(d Diagnosis) bool { return d.Kind == fault.OtherGPU })
		if got != want || diagnoses[0].Kind != fault.MissingCode {
			t.Errorf("%s\ngives %+v", log, diagnoses)
		}
	}
}
