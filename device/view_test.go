package device_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// The expected values are what HIP 6.3.3 lists on such machines, or follow ROCr's source
// where a simulated driver cannot show it (UUIDs, the kernel's xnack rule, Windows).
func TestView(t *testing.T) {
	const three = "gfx1036 gfx1100 gfx1031"
	for _, c := range []struct {
		gpus, env, want string
		os              target.OS
	}{
		{gpus: three, want: three},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=2,0", want: "gfx1031 gfx1036"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=2,0", os: target.Windows, want: "gfx1036 gfx1031"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=1,1,0", want: "gfx1100 gfx1036"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=1,,0", want: "gfx1100"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=1, 0", want: "gfx1100"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=01"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=-1"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=;CUDA_VISIBLE_DEVICES=1"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=GPU-1a", want: "gfx1100"},
		{gpus: three, env: "HIP_VISIBLE_DEVICES=GPU-1A"},
		{gpus: three, env: "ROCR_VISIBLE_DEVICES=gpu-1A, 0x2,1,0", want: "gfx1100 gfx1031"},
		{gpus: three, env: "ROCR_VISIBLE_DEVICES=1,", want: "gfx1100"},
		{gpus: three, env: "ROCR_VISIBLE_DEVICES=1,,0"},
		{gpus: three, env: "ROCR_VISIBLE_DEVICES=1;HIP_VISIBLE_DEVICES=1"},
		{gpus: three, env: "ROCR_VISIBLE_DEVICES=1", os: target.Windows, want: three},

		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION=10.3.0", want: "gfx1030 gfx1030 gfx1030"},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION=10.3.0", os: target.Windows, want: three},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION=10.3.0;HSA_OVERRIDE_GFX_VERSION_2=11.0.2", want: "gfx1030 gfx1102 gfx1030"},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION_0=10.3.0", want: three},
		{gpus: "-gfx1100 gfx1031", env: "HSA_OVERRIDE_GFX_VERSION_1=10.3.0", want: "gfx1030"},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION="},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION=10.3"},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION=10.3.0 "},
		{gpus: three, env: "HSA_OVERRIDE_GFX_VERSION_3=9.0.a"},
		{gpus: "gfx900", env: "HSA_OVERRIDE_GFX_VERSION=9.0.6", want: "gfx906:sramecc-:xnack-"},

		{gpus: "gfx90a:sramecc+", env: "HSA_XNACK=1", want: "gfx90a:sramecc+:xnack+"},
		{gpus: "gfx90a:sramecc+", env: "HSA_XNACK=true", want: "gfx90a:sramecc+:xnack-"},
		{gpus: "gfx90a:sramecc+ gfx1100", env: "HSA_XNACK=1;HIP_VISIBLE_DEVICES=0", want: "gfx90a:sramecc+:xnack-"},
		{gpus: "gfx90a:sramecc+ -gfx1100", env: "HSA_XNACK=1", want: "gfx90a:sramecc+:xnack+"},
		{gpus: "gfx90a:sramecc+", env: "HSA_ENABLE_SRAMECC=0", want: "gfx90a:sramecc-:xnack-"},
	} {
		machine := device.Machine{OS: c.os, Env: device.RuntimeEnv(strings.Split(c.env, ";"))}
		for i, name := range strings.Fields(c.gpus) {
			name, notPassed := strings.CutPrefix(name, "-")
			id, err := target.ParseID(name)
			if err != nil {
				t.Fatal(err)
			}
			gpu := device.Device{AMD: true, Target: id, Node: new(i + 1), UUID: fmt.Sprintf("GPU-%dabcdef012345678", i)}
			if notPassed {
				gpu.Access = device.NotPassed
			}
			machine.Devices = append(machine.Devices, gpu)
		}
		view := machine.View()
		var got []string
		for _, i := range view.Order {
			got = append(got, view.GPUs[i].Target.String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s with %q on %q: sees %v, want %q", c.gpus, c.env, c.os, got, c.want)
		}
	}
}
