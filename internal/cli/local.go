package cli

import (
	"context"

	"github.com/gfxkit/gfxkit/device"
)

// localBackends are those that detect's --backend takes, in the order in which they are asked.
func localBackends() []device.Backend { return []device.Backend{device.KFD} }

// detectLocal returns this machine as the given backends see it.
func (a *app) detectLocal(_ context.Context, _ []device.Backend) device.Machine {
	return device.Local(a.Environ)
}

// localToJudge returns this machine as quickly as its AMD GPUs can be learnt.
func (a *app) localToJudge(_ context.Context) device.Machine {
	return device.Local(a.Environ)
}
