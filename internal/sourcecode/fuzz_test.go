package sourcecode_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/sourcecode"
)

// Of a file's text, only a target ID may reach the command that the user is told to run.
func FuzzDetect(f *testing.F) {
	f.Add("a.s", []byte(`.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack+"`))
	f.Add("", []byte("define void @k() {}\nattributes #0 = { \"target-cpu\"=\"gfx1100\" }"))
	f.Add("a.cpp", []byte("#include <hip/hip_runtime.h>\n"))
	f.Add("a.hip", []byte("\x7fELF\x00"))
	f.Fuzz(func(t *testing.T, name string, head []byte) {
		file, ok := sourcecode.Detect(name, head)
		if !ok {
			if file != (sourcecode.File{}) {
				t.Errorf("got %+v for what is not source", file)
			}
			return
		}
		if strings.Trim(file.Target, "abcdefghijklmnopqrstuvwxyz0123456789:+-") != "" {
			t.Errorf("the target is %q", file.Target)
		}
		if advice := file.Advice("", ""); !strings.Contains(advice, string(file.Language)) {
			t.Errorf("the advice for %+v is %q", file, advice)
		}
	})
}
