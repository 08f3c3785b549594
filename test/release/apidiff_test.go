//go:build linux && amd64

package release

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestAPIDiffFailsOnlyOnABrokenPromise(t *testing.T) {
	testenv.Tool(t, "apidiff")
	r := newRepository(t, ".ci/apidiff")
	compare := func() clitest.Result { return run(t, r.dir, ".ci/apidiff") }
	release := func(tag, source string) {
		r.write("public/p.go", "package public\n"+source)
		r.commit()
		r.git("tag", tag)
	}
	r.write("go.mod", "module example.com/m\n")
	r.write("internal/private/p.go", "package private\nfunc Old() {}")
	compare().Expect(t, 0, "no release")

	r.write("public/p.go", "package public\nfunc Recorded() {}")
	r.write("test/promises/testdata/v1.0/flags.txt", "")
	r.commit()
	r.write("public/p.go", "package public")
	r.commit()
	compare().Expect(t, 1, "Recorded: removed")

	// A later release that lacks it too does not end the promise.
	r.write("public/p.go", "package public\nfunc Later() {}")
	r.write("test/promises/testdata/v1.1/flags.txt", "")
	r.commit()
	compare().Expect(t, 1, "incompatible with v1.0 (", "Recorded: removed", "apidiff: compatible with v1.1 (")
	r.write("public/p.go", "package public\nfunc Recorded() {}")
	compare().Expect(t, 1, "apidiff: compatible with v1.0 (", "incompatible with v1.1 (", "Later: removed")

	r.git("rm", "-r", "test")
	release("v1.9.0", "func First() {}")
	release("v1.10.0-rc.1", "func First() {}\nfunc Candidate() {}")
	release("v1.10.0", "func First() {}\nfunc Second(int) {}")

	r.write("internal/private/p.go", "package private\nfunc New() {}")
	r.write("public/new.go", "package public\nfunc Third() {}")
	compare().Expect(t, 0, "compatible with v1.10.0\n")

	r.write("public/p.go", "package public\nfunc First() {}\nfunc Second(string) {}")
	compare().Expect(t, 1, "incompatible with v1.10.0", "Second: changed")

	r.git("rm", "-rf", "public/p.go")
	r.git("clean", "-f", "public")
	compare().Expect(t, 1, "example.com/m/public: removed")
}
