package install

import (
	"context"
	"fmt"
	"path"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// FindRuntime describes the HIP runtime at a path of this machine: the library itself,
// or a directory that holds it. Its errors do not repeat the path.
func FindRuntime(osPath string) (inventory.Runtime, error) {
	disk := vfs.NewDisk(filescan.Options{})
	arg, err := disk.Name(osPath)
	if err != nil {
		return inventory.Runtime{}, err
	}
	host := &sysroot.Root{FS: disk, Dir: "/", Host: true}
	root, name := host.Locate(arg)
	realName, entry, err := root.Resolve(name)
	if err != nil {
		return inventory.Runtime{}, err
	}
	if entry.Type == vfs.Dir {
		below := hipruntime.FindBelow(root, realName)
		if below == "" {
			return inventory.Runtime{}, errNoRuntime
		}
		root, name = root.Locate(below)
	}

	fsys := scanfs.New(context.Background(), disk, nil)
	fsys.AddArg(realName, arg)
	scopes := &scope.Table{}
	linker := ldso.New(fsys, scanfs.Env{Root: host}, nil, ldso.Options{})
	library := linker.Open(scopes.Enclosing(root, name), path.Dir(name), path.Base(name))
	if err := checkRuntime(library); err != nil {
		return inventory.Runtime{}, err
	}
	return describeRuntime(fsys, hipruntime.Describe(scopes, library)), nil
}

// checkRuntime returns an error unless a file, which can be nil, is HIP's runtime library.
func checkRuntime(file *scope.File) error {
	switch {
	case file == nil:
		return errNotARuntime
	case file.Content.Err != nil:
		return fmt.Errorf("%s: %w", path.Base(file.RealName), file.Content.Err)
	case file.Host() == nil, !file.IsHIP() && !rocm.IsHIPLibrary(file.RealName):
		return errNotARuntime
	}
	return nil
}
