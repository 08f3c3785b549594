package driver

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

// Constants from EGL/egl.h, EGL/eglext.h and GL/gl.h.
const (
	eglSurfaceType    = 0x3033
	eglNone           = 0x3038
	eglRenderableType = 0x3040
	eglExtensions     = 0x3055
	eglClientVersion  = 0x3098
	eglOpenGLESAPI    = 0x30a0
	eglOpenGLAPI      = 0x30a2
	eglPlatformDevice = 0x313f
	eglDRMDeviceFile  = 0x3233
	eglOpenGLES2Bit   = 4
	eglOpenGLBit      = 8

	glRenderer              = 0x1f01
	glVersion               = 0x1f02
	glMaxSharedMemory       = 0x8262
	glDedicatedMemoryKiB    = 0x9047
	glMaxInvocations        = 0x90eb
	glMaxWorkGroupDimension = 0x91bf
	glSubgroupSize          = 0x9532
)

// eglAPI holds the functions of EGL, and those of OpenGL that EGL provides.
// An EGL function returns 0 on failure.
type eglAPI struct {
	lib            *library
	getProcAddress func(name string) uintptr
	queryString    func(display uintptr, name int32) string
	getError       func() int32
	getDisplay     func(native uintptr) uintptr
	initialize     func(display uintptr, major, minor *int32) uint32
	bindAPI        func(api uint32) uint32
	chooseConfig   func(display uintptr, attributes []int32, config *uintptr, capacity int32, count *int32) uint32
	createContext  func(display, config, share uintptr, attributes []int32) uintptr
	makeCurrent    func(display, draw, read, context uintptr) uint32

	getString  func(name uint32) string
	getInteger func(name uint32, value *int32)
	getIndexed func(name, index uint32, value *int32)
}

// OpenGL lists the renderers that EGL can reach without a window.
func OpenGL() (Listing, error) {
	runtime.LockOSThread() // a context is current on one thread only
	defer runtime.UnlockOSThread()
	lib, err := openLibrary(libraryNames{"linux": {"libEGL.so.1"}, "windows": {"libEGL.dll"}})
	if err != nil {
		return Listing{}, err
	}
	egl := eglAPI{lib: lib}
	lib.bind(&egl.getProcAddress, "eglGetProcAddress")
	lib.bind(&egl.queryString, "eglQueryString")
	lib.bind(&egl.getError, "eglGetError")
	lib.bind(&egl.getDisplay, "eglGetDisplay")
	lib.bind(&egl.initialize, "eglInitialize")
	lib.bind(&egl.bindAPI, "eglBindAPI")
	lib.bind(&egl.chooseConfig, "eglChooseConfig")
	lib.bind(&egl.createContext, "eglCreateContext")
	lib.bind(&egl.makeCurrent, "eglMakeCurrent")
	if lib.err != nil {
		return Listing{}, lib.err
	}

	listing := Listing{Source: lib.name}
	var firstErr error
	for _, display := range egl.displays() {
		if egl.initialize(display.handle, nil, nil) == 0 {
			continue // EGL also lists devices that it has no driver for
		}
		d, err := egl.device(display.handle)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		readPCI(&d, display.drmFile)
		listing.Devices = append(listing.Devices, d)
	}
	return listing, cmp.Or(lib.err, firstErr)
}

// bindProc binds a function that the library does not export. Success does not prove that the
// function exists: eglGetProcAddress returns an address for any name that starts with "gl".
func (egl *eglAPI) bindProc(fn any, name string) {
	egl.lib.bindAddress(fn, name, egl.getProcAddress(name))
}

// eglDisplay is EGL's connection to one device.
type eglDisplay struct {
	handle  uintptr
	drmFile string // its file in /dev/dri, if it has one
}

// displays returns one display for each device, or the default one if devices cannot be listed.
func (egl *eglAPI) displays() []eglDisplay {
	if !slices.Contains(strings.Fields(egl.queryString(0, eglExtensions)), "EGL_EXT_platform_device") {
		return []eglDisplay{{handle: egl.getDisplay(0)}}
	}
	var (
		queryDevices    func(capacity int32, devices []uintptr, count *int32) uint32
		deviceString    func(device uintptr, name int32) string
		platformDisplay func(platform uint32, device uintptr, attributes *int32) uintptr
	)
	egl.bindProc(&queryDevices, "eglQueryDevicesEXT")
	egl.bindProc(&deviceString, "eglQueryDeviceStringEXT")
	egl.bindProc(&platformDisplay, "eglGetPlatformDisplayEXT")
	var count int32
	devices := make([]uintptr, maxDevices)
	if egl.lib.err != nil || queryDevices(maxDevices, devices, &count) == 0 {
		return nil
	}
	var displays []eglDisplay
	for _, device := range devices[:max(0, min(count, maxDevices))] {
		displays = append(displays, eglDisplay{
			handle:  platformDisplay(eglPlatformDevice, device, nil),
			drmFile: deviceString(device, eglDRMDeviceFile),
		})
	}
	return displays
}

// activateContext creates a context and makes it current. It tries desktop OpenGL, and then OpenGL ES.
func (egl *eglAPI) activateContext(display uintptr) bool {
	try := func(api uint32, renderable int32, attributes ...int32) bool {
		var config uintptr
		var count int32
		wanted := []int32{eglSurfaceType, 0, eglRenderableType, renderable, eglNone}
		if egl.bindAPI(api) == 0 || egl.chooseConfig(display, wanted, &config, 1, &count) == 0 {
			return false
		}
		context := egl.createContext(display, config, 0, append(attributes, eglNone))
		return context != 0 && egl.makeCurrent(display, 0, 0, context) != 0
	}
	return try(eglOpenGLAPI, eglOpenGLBit) || try(eglOpenGLESAPI, eglOpenGLES2Bit, eglClientVersion, 2)
}

func (egl *eglAPI) device(display uintptr) (Device, error) {
	if !egl.activateContext(display) {
		return Device{}, fmt.Errorf("cannot make an OpenGL context: EGL error %#x", egl.getError())
	}
	egl.bindProc(&egl.getString, "glGetString")
	egl.bindProc(&egl.getInteger, "glGetIntegerv")
	if egl.lib.err != nil {
		return Device{}, egl.lib.err
	}
	// OpenGL leaves the value unchanged if it does not know the name.
	integer := func(name uint32) int {
		var value int32
		egl.getInteger(name, &value)
		return int(value)
	}
	d := Device{
		Name:               egl.getString(glRenderer),
		ComputeVersion:     glVersionNumber(egl.getString(glVersion)),
		MaxThreadsPerBlock: integer(glMaxInvocations),
		WarpSize:           integer(glSubgroupSize),
		SharedMemory:       int64(integer(glMaxSharedMemory)),
		Memory:             int64(integer(glDedicatedMemoryKiB)) << 10,
	}
	if d.MaxThreadsPerBlock > 0 { // it has compute shaders, and so this function
		egl.bindProc(&egl.getIndexed, "glGetIntegeri_v")
		if egl.lib.err != nil {
			return Device{}, egl.lib.err
		}
		var extent [3]int32
		for axis := range extent {
			egl.getIndexed(glMaxWorkGroupDimension, uint32(axis), &extent[axis])
		}
		d.MaxThreadDims = dims(extent)
	}
	return d, nil
}

// glVersionNumber returns "4.6" for "4.6.0 NVIDIA 550.54", and "ES 3.2" for "OpenGL ES 3.2 Mesa".
func glVersionNumber(full string) string {
	full, es := strings.CutPrefix(full, "OpenGL ES ")
	var major, minor int32
	if _, err := fmt.Sscanf(full, "%d.%d", &major, &minor); err != nil {
		return ""
	}
	if es {
		return "ES " + formatVersion(major, minor)
	}
	return formatVersion(major, minor)
}

// drmClass is where Linux describes the device behind each file of /dev/dri.
var drmClass = "/sys/class/drm"

// readPCI sets the PCI address and IDs of d from sysfs. OpenGL does not report them.
func readPCI(d *Device, drmFile string) {
	if drmFile == "" {
		return
	}
	dir, err := filepath.EvalSymlinks(filepath.Join(drmClass, filepath.Base(drmFile), "device"))
	if err != nil {
		return
	}
	id := func(file string) uint32 {
		data, _ := os.ReadFile(filepath.Join(dir, file)) // a GPU that is not on PCI has none
		n, _ := strconv.ParseUint(cString(data), 0, 16)
		return uint32(n)
	}
	d.Address = pci.ParseAddress(filepath.Base(dir))
	d.VendorID = id("vendor")
	d.DeviceID = id("device")
}
