package cli

import (
	"context"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
)

// detectLocal returns this machine as the given backends see it.
func (a *app) detectLocal(ctx context.Context, backends []device.Backend, timeout time.Duration) (device.Machine, error) {
	defer a.busy("Asking the GPU drivers")()
	environ := append([]string{}, a.Environ...) // nil would mean the process's own
	return probe.Detect(ctx, probe.Options{Backends: backends, Environ: environ, Timeout: timeout})
}

// localToJudge returns this machine with just the GPUs that ROCm can use.
func (a *app) localToJudge(ctx context.Context) (device.Machine, error) {
	return a.detectLocal(ctx, []device.Backend{probe.ROCmBackend()}, probe.DefaultTimeout)
}
