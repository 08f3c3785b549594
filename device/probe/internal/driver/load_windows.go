//go:build !static && (amd64 || arm64)

package driver

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func load(name string) (uintptr, error) {
	// The working directory is not searched: it may hold the very downloads that are being checked.
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.IsAbs(name) {
		if _, err := os.Stat(name); err != nil {
			return 0, errNotFound
		}
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	// A broken driver must not open a dialog box.
	windows.SetErrorMode(windows.SEM_FAILCRITICALERRORS | windows.SEM_NOGPFAULTERRORBOX)
	handle, err := windows.LoadLibraryEx(name, 0, flags)
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) && !filepath.IsAbs(name) {
		return 0, errNotFound
	}
	return uintptr(handle), err
}

func symbol(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name) // the address is 0 on an error
	return address
}
