package cli_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func TestDetectRefusesATimeoutOfNothing(t *testing.T) {
	clitest.Run(t, "detect", "--timeout", "0").Expect(t, 2, "--timeout 0s")
}

func TestCheckJudgesAMockMachineButNoGPUOutsideROCm(t *testing.T) {
	uncovered := gputest.Devices(gputest.GFX906)[0]
	m := gputest.Machine(uncovered, gputest.Devices(gputest.GFX90A)[0])
	clitest.Run(t, "check", hiptest.Sample(t), "--machine", gputest.MachineFile(t, m)).Expect(t, 1, "gfx906")

	m.Devices[0].Access = device.OutsideROCm
	file := gputest.MachineFile(t, m)
	clitest.Run(t, "check", hiptest.Sample(t), "--machine", file).Expect(t, 0, "gfx90a")
	clitest.Run(t, "detect", "--machine", file).Expect(t, 0, "AMD GPU that ROCm does not list")
}
