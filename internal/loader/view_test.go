package loader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// The expected values follow the source of ROCr and HIP.
func TestViewOfOlderReleases(t *testing.T) {
	const all = "gfx1036 gfx1100 gfx1031"
	lacks1036 := func(p target.Processor) bool { return p == "gfx1036" }
	for _, c := range []struct {
		env    string
		quirks quirks
		want   string
	}{
		{"HIP_VISIBLE_DEVICES=;CUDA_VISIBLE_DEVICES=1", quirks{}, ""},
		{"HIP_VISIBLE_DEVICES=;CUDA_VISIBLE_DEVICES=1", quirks{emptyHIPListIsUnset: true}, "gfx1100"},
		{"ROCR_VISIBLE_DEVICES=1", quirks{rocrLacks: lacks1036}, "gfx1100"},
		{"HIP_VISIBLE_DEVICES=1", quirks{rocrLacks: lacks1036}, "gfx1031"},
		{"HIP_VISIBLE_DEVICES=1", quirks{hipLacks: lacks1036}, "gfx1100"},
		{"ROCR_VISIBLE_DEVICES=2,0,1;HIP_VISIBLE_DEVICES=2,1,0", quirks{hipLacks: lacks1036}, "gfx1100 gfx1031"},
		{"HIP_VISIBLE_DEVICES=2,GPU-1a,0", quirks{}, "gfx1031 gfx1100 gfx1036"},
		{"HIP_VISIBLE_DEVICES=2,GPU-1a,0", quirks{noHIPUUID: true}, "gfx1031"},
		{"HSA_OVERRIDE_GFX_VERSION_1=10.3.0", quirks{noNodeOverride: true}, all},
	} {
		machine := device.Machine{Env: device.RuntimeEnv(strings.Split(c.env, ";"))}
		for i, name := range strings.Fields(all) {
			machine.Devices = append(machine.Devices, device.Device{
				AMD: true, Target: target.ID{Processor: target.Processor(name)}, UUID: fmt.Sprintf("GPU-%dabcdef012345678", i),
			})
		}
		view := c.quirks.view(machine)
		var got []string
		for _, i := range view.Order {
			got = append(got, view.GPUs[i].Target.String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: sees %v, want %q", c.env, got, c.want)
		}
	}
}
