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

// childFlag is the first argument of a child process. The backend and the timeout follow.
const childFlag = "--gfxkit-probe-child"

// initialized is set by Init. A program that did not call Init would start copies of itself without end.
var initialized atomic.Bool

// Init must be the first call in main, or in TestMain, of a program that calls [Detect].
// In a child process that Detect started it queries one driver and exits. Otherwise it returns at once.
func Init() {
	if len(os.Args) == 4 && os.Args[1] == childFlag {
		backend, timeout := os.Args[2], os.Args[3]
		os.Exit(runChild(device.Backend(backend), timeout))
	}
	initialized.Store(true)
}

// reply is the JSON message that a child sends to its parent.
type reply struct {
	Status  device.Status
	Detail  string
	Devices []driver.Device
}

// runChild queries one driver, sends the reply, and returns the exit status.
func runChild(backend device.Backend, timeout string) (status int) {
	if limit, err := time.ParseDuration(timeout); err == nil {
		// The parent kills a child that hangs. This covers the case that the parent was killed first.
		time.AfterFunc(limit+killWait, func() { os.Exit(1) })
	}
	r := newReply(listDevices(backend))
	// Drivers print to standard output and standard error, and on Windows a child inherits no other
	// stream. So the parent passes the write end of a pipe as standard input.
	if err := json.NewEncoder(os.Stdin).Encode(r); err != nil {
		fmt.Fprintln(os.Stderr, "cannot answer the parent process:", err)
		return 1
	}
	return 0
}

func listDevices(backend device.Backend) (driver.Listing, error) {
	for _, d := range drivers {
		if d.backend == backend {
			return d.list()
		}
	}
	return driver.Listing{}, fmt.Errorf("%q is not a backend", backend)
}

func newReply(listing driver.Listing, err error) reply {
	switch {
	case errors.As(err, new(driver.AbsentError)):
		return reply{Status: device.StatusAbsent, Detail: err.Error()}
	case err != nil:
		return reply{Status: device.StatusError, Detail: err.Error(), Devices: listing.Devices}
	case len(listing.Devices) == 0:
		return reply{Status: device.StatusAbsent, Detail: listing.Source + " finds no device"}
	}
	return reply{Status: device.StatusOK, Detail: listing.Source, Devices: listing.Devices}
}
