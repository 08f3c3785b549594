package codeobject

import "testing"

func TestHostCallOfCodeObjectV2(t *testing.T) {
	const note = `Kernels:
  - Name: logs
    Args:
      - ValueKind: GlobalBuffer
      - ValueKind: HiddenHostcallBuffer
    CodeProps:
      WavefrontSize: 64
  - Name: add
    Args:
      - Name: HiddenHostcallBuffer
        ValueKind: HiddenNone
    CodeProps:
      WavefrontSize: 64
`
	var list kernelList
	if err := list.addYAML([]byte(note)); err != nil || !list.kernels[0].HostCall || list.kernels[1].HostCall {
		t.Errorf("got %+v, %v", list.kernels, err)
	}
}
