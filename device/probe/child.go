package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe/internal/driver"
)

// childFlag is the first argument of a child process. The backend and the time-out follow.
const childFlag = "--gfxkit-probe-child"

// initialized stands between a forgotten Init and a program that starts itself without end.
var initialized atomic.Bool

// Init must be the first call in main, or in TestMain, of a program that calls [Detect].
// In a child process that Detect started it asks one driver and exits. Otherwise it returns at once.
func Init() {
	if len(os.Args) == 4 && os.Args[1] == childFlag {
		os.Exit(runChild(device.Backend(os.Args[2]), os.Args[3]))
	}
	initialized.Store(true)
}

// reply is what a child tells its parent.
type reply struct {
	Status  device.Status
	Detail  string
	Devices []driver.Device
}

func runChild(backend device.Backend, timeout string) (status int) {
	if limit, err := time.ParseDuration(timeout); err == nil {
		// The parent ends a child that hangs, unless it has been killed itself.
		time.AfterFunc(limit+grace, func() { os.Exit(1) })
	}
	err := fmt.Errorf("%q is not a backend", backend)
	var listing driver.Listing
	for _, d := range drivers {
		if d.backend == backend {
			listing, err = d.list()
		}
	}
	// Drivers print on the output and the error stream, and Windows hands down no further
	// one. So the parent puts the writing end of a pipe in the place of the input.
	if err := json.NewEncoder(os.Stdin).Encode(newReply(listing, err)); err != nil {
		fmt.Fprintln(os.Stderr, "cannot answer the parent process:", err)
		return 1
	}
	return 0
}

func newReply(listing driver.Listing, err error) reply {
	switch {
	case errors.As(err, new(driver.Absent)):
		return reply{Status: device.StatusAbsent, Detail: err.Error()}
	case err != nil:
		return reply{device.StatusError, err.Error(), listing.Devices}
	case len(listing.Devices) == 0:
		return reply{Status: device.StatusAbsent, Detail: listing.Source + " finds no device"}
	}
	return reply{device.StatusOK, listing.Source, listing.Devices}
}
