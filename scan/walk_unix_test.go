//go:build unix

package scan_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/scan"
)

func TestOddFilesNeitherHangNorStop(t *testing.T) {
	dir := it.Merge(it.Tensile("gfx1100").In("rocblas/library"), it.Files{
		"libk.so": kernels, "app": program("$ORIGIN", "", "libpipe.so", "libloop.so"),
		"libloop.so": it.Link("b"), "b": it.Link("libloop.so"), "dangling": it.Link("nowhere"), "self": it.Link("."), "sub/up": it.Link(".."), "top": it.Link("/"),
		"zero": it.Link("/dev/zero"), "rocblas/library/self": it.Link("."), "rocblas/library/loop": it.Link("loop"),
	}).Write(t)
	for _, name := range []string{"libpipe.so", "rocblas/library/pipe.co"} {
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir) // a socket's path has to be short
	listener, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // nothing was sent

	inv := scanned(t, scan.Options{AllTargets: true}, dir, filepath.Join(dir, "libpipe.so"), filepath.Join(dir, "b"), filepath.Join(dir, "dangling"))
	if got, want := outline(dir, inv), "libk.so rocblas/library ?libloop.so ?libpipe.so !b !dangling !libpipe.so"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	listed := map[string]bool{}
	for _, skipped := range inv.Installs[0].Skipped {
		listed[relative(dir, skipped.Path)] = true
	}
	for _, name := range []string{"libloop.so", "b", "dangling", "top", "zero", "libpipe.so", "socket"} {
		if !listed[name] {
			t.Errorf("%s is not listed: %v", name, inv.Installs[0].Skipped)
		}
	}
}

func TestUnreadableDirectoryIsListed(t *testing.T) {
	dir := it.Files{"libk.so": kernels, "closed/libj.so": kernels, "secret.so": kernels}.Write(t)
	for _, name := range []string{"closed", "secret.so"} {
		if err := os.Chmod(filepath.Join(dir, name), 0); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, name), 0o700) })
	}
	if os.Geteuid() == 0 { // modes do not bind root
		if err := errors.Join(os.Chmod(dir, 0o755), os.Chmod(filepath.Dir(dir), 0o755), syscall.Seteuid(65534)); err != nil {
			t.Skip(err)
		}
		defer syscall.Seteuid(0) //nolint:errcheck // the cleanups would fail
	}
	if got, want := outline(dir, scanned(t, scan.Options{}, dir)), "libk.so !closed !secret.so"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCancelledScan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := scan.Scan(ctx, []string{it.Files{"libk.so": kernels}.Write(t)}, scan.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
