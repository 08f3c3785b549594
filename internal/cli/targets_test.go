package cli_test

import (
	"fmt"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
)

func TestTargetsJSON(t *testing.T) {
	type list struct {
		Processors []struct {
			Name, Arch, ISA, Family, Generic string
			Aliases                          []string
			XNACK, SRAMECC, Wave32           bool
		}
	}
	got := clitest.Decode[list](t, clitest.Run(t, "targets", "--json", "rx6700xt", "oland", "MI250X", "cayman"))
	want := "[{gfx1031 amdgcn 10.3.1 RDNA2 gfx10-3-generic [] false false true} {gfx602 amdgcn 6.0.2 GCN1  [hainan oland] false false false} " +
		"{gfx90a amdgcn 9.0.10 CDNA2  [] true true false} {cayman r600 0.0.0 TeraScale3  [aruba] false false false}]"
	if fmt.Sprint(got.Processors) != want {
		t.Errorf("got  %v\nwant %s", got.Processors, want)
	}
	clitest.Decode[list](t, clitest.Run(t, "targets", "--json", "--products"))
}

func TestTargetsText(t *testing.T) {
	clitest.Run(t, "targets").Expect(t, 0, "r600", "tongapro", "gfx12-generic")
	clitest.Run(t, "targets", "RX", "7900", "XT").Expect(t, 0, "Radeon RX 7900 XT is gfx1100, with 84 CUs (42 WGPs)")
	clitest.Run(t, "targets", "gfx12-generic").Expect(t, 0, "gfx1200 and gfx1201")
	clitest.Run(t, "targets", "rdna4", "--products").Expect(t, 0, "Radeon RX 9060 XT", "Radeon AI PRO R9700")
	clitest.Run(t, "targets", "780M", "Radeon 840M").Expect(t, 2, "gfx1103", "gfx1152 or gfx1153")
	clitest.Run(t, "targets", "gfx1100", "gfx1O30").Expect(t, 2, "RDNA3", "did you mean gfx1030?")
	clitest.Run(t, "targets", "RX 6750 GRE 10GB").Expect(t, 0, "is gfx1031", "treats it as gfx1032")
	clitest.Run(t, "targets", "generic").Expect(t, 0, "ISA version 6.0.0")
	clitest.Run(t, "targets", "generic-hsa", "--json").Expect(t, 0, `"isa": "7.0.0"`)
	clitest.Run(t, "targets", "gfx1410").Expect(t, 2, "not a known processor")
}
