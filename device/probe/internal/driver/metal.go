package driver

import (
	"cmp"
	"runtime"
)

// mtlSize is Metal's MTLSize.
type mtlSize struct{ width, height, depth uint64 }

// objcAPI calls Objective-C methods. Every field but selector is objc_msgSend, with the
// signature of one kind of method.
type objcAPI struct {
	selector func(name string) uintptr
	object   func(receiver, selector uintptr) uintptr
	element  func(receiver, selector uintptr, index uint64) uintptr
	number   func(receiver, selector uintptr) uint64
	flag     func(receiver, selector uintptr) bool
	text     func(receiver, selector uintptr) string
	size     func(receiver, selector uintptr) mtlSize
	responds func(receiver, selector, asked uintptr) bool
}

// Metal lists the devices of Apple's Metal.
func Metal() (Listing, error) {
	framework := libraryNames{"darwin": {"/System/Library/Frameworks/Metal.framework/Metal"}}
	objcRuntime := libraryNames{"darwin": {"/usr/lib/libobjc.A.dylib"}}
	return metal(framework, objcRuntime)
}

func metal(framework, objcRuntime libraryNames) (Listing, error) {
	runtime.LockOSThread() // autorelease pools belong to a thread
	defer runtime.UnlockOSThread()
	lib, err := openLibrary(framework)
	if err != nil {
		return Listing{}, err
	}
	objcLib, err := openLibrary(objcRuntime)
	if err != nil {
		return Listing{}, err
	}
	var (
		objc           objcAPI
		copyAllDevices func() uintptr
	)
	lib.bind(&copyAllDevices, "MTLCopyAllDevices")
	objcLib.bind(&objc.selector, "sel_registerName")
	for _, fn := range []any{&objc.object, &objc.element, &objc.number, &objc.flag, &objc.text, &objc.responds} {
		objcLib.bind(fn, "objc_msgSend")
	}
	if runtime.GOARCH == "amd64" {
		// There a structure of over 16 bytes is returned through a hidden first argument.
		objcLib.bind(&objc.size, "objc_msgSend_stret")
	} else {
		objcLib.bind(&objc.size, "objc_msgSend")
	}
	if err := cmp.Or(lib.err, objcLib.err); err != nil {
		return Listing{}, err
	}

	listing := Listing{Source: "Metal.framework"}
	all := copyAllDevices()
	count := objc.number(all, objc.selector("count"))
	if err := checkCount("MTLCopyAllDevices", count); err != nil {
		return listing, err
	}
	for i := range count {
		handle := objc.element(all, objc.selector("objectAtIndex:"), i)
		listing.Devices = append(listing.Devices, objc.device(handle))
	}
	return listing, nil
}

func (objc *objcAPI) device(handle uintptr) Device {
	// An older macOS lacks some properties, and raises an exception if asked for one.
	has := func(name string) bool {
		return objc.responds(handle, objc.selector("respondsToSelector:"), objc.selector(name))
	}
	bytes := func(name string) int64 {
		if !has(name) {
			return 0
		}
		return int64(objc.number(handle, objc.selector(name)))
	}
	threads := objc.size(handle, objc.selector("maxThreadsPerThreadgroup"))
	return Device{
		Name:       objc.text(objc.object(handle, objc.selector("name")), objc.selector("UTF8String")),
		Integrated: has("hasUnifiedMemory") && objc.flag(handle, objc.selector("hasUnifiedMemory")),
		// Metal gives the total only for a compiled kernel. A one-dimensional group can be this large.
		MaxThreadsPerBlock: int(threads.width),
		MaxThreadDims:      dims([3]uint64{threads.width, threads.height, threads.depth}),
		SharedMemory:       bytes("maxThreadgroupMemoryLength"),
		Memory:             bytes("recommendedMaxWorkingSetSize"),
		MaxAllocation:      bytes("maxBufferLength"),
	}
}
