package probe

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
)

func TestMain(m *testing.M) {
	Init()
	os.Exit(m.Run())
}

func TestAForgottenInitIsAnError(t *testing.T) {
	initialized.Store(false)
	defer initialized.Store(true)
	if _, err := Detect(t.Context(), Options{}); !errors.Is(err, ErrNoInit) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownBackendIsAnError(t *testing.T) {
	if _, err := Detect(t.Context(), Options{Backends: []device.Backend{"glide"}}); err == nil || !strings.Contains(err.Error(), "vulkan") {
		t.Errorf("want an error that lists the backends, got %v", err)
	}
}

func TestROCmBackend(t *testing.T) {
	if _, err := os.Stat("/dev/kfd"); err == nil || runtime.GOOS != "linux" {
		t.Skip("this machine cannot imitate WSL")
	}
	defer func(was string) { wslDevice = was }(wslDevice)
	wslDevice = t.TempDir()
	if got := ROCmBackend(); got != device.HIP {
		t.Errorf("with WSL's device: %s", got)
	}
	wslDevice += "/missing"
	if got := ROCmBackend(); got != device.KFD {
		t.Errorf("without it: %s", got)
	}
}

func TestDriversGetNoVariableThatHidesOrOverrides(t *testing.T) {
	kept := []string{"LD_LIBRARY_PATH=/opt/rocm/lib", "HSA_ENABLE_DXG_DETECTION=1", `=C:=C:\`}
	removed := []string{
		"HSA_OVERRIDE_GFX_VERSION=10.3.0", "HSA_OVERRIDE_GFX_VERSION_2=11.0.0", "HSA_XNACK=1", "ROCR_VISIBLE_DEVICES=",
		"Hip_Visible_Devices=1", "CUDA_VISIBLE_DEVICES=0", "GPU_DEVICE_ORDINAL=1", "GPU_ENABLE_WGP_MODE=0", "ROC_GLOBAL_CU_MASK=0xf",
	}
	if got := hardwareEnviron(slices.Concat(removed, kept)); !slices.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
}
