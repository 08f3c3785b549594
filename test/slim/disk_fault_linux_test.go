package slim_test

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// diskFault is what befalls a command as it enters a system call: a signal, or the call's failure.
type diskFault struct {
	name   string
	signal syscall.Signal
	errno  syscall.Errno
}

var (
	diskKill    = diskFault{name: "SIGKILL", signal: unix.SIGKILL}
	diskCtrlC   = diskFault{name: "SIGINT", signal: unix.SIGINT}
	diskIOError = diskFault{name: "EIO", errno: unix.EIO}
	diskNoSpace = diskFault{name: "ENOSPC", errno: unix.ENOSPC}
)

// diskFilter has the kernel report each system call that changes a file. It leaves out write, which Go's
// scheduler uses too: a file's writes lie between calls that are reported.
func diskFilter() []unix.SockFilter {
	const load, equal, hasBits, result = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ,
		unix.BPF_JMP | unix.BPF_JSET, unix.BPF_RET
	const numberOffset, flagsOffset = 0, 32 // in struct seccomp_data
	report := unix.SockFilter{Code: result, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{{Code: load, K: numberOffset}}
	for _, number := range []uint32{
		unix.SYS_COPY_FILE_RANGE, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_UTIMENSAT,
		unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2,
		unix.SYS_MKDIRAT, unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
	} {
		filter = append(filter, unix.SockFilter{Code: equal, K: number, Jf: 1}, report)
	}
	return append(filter,
		unix.SockFilter{Code: equal, K: unix.SYS_OPENAT, Jf: 3},
		unix.SockFilter{Code: load, K: flagsOffset},
		unix.SockFilter{Code: hasBits, K: unix.O_CREAT, Jf: 1},
		report,
		unix.SockFilter{Code: result, K: unix.SECCOMP_RET_ALLOW})
}

// diskStartFiltered starts a command under diskFilter, and returns the descriptor that gives the reports.
func diskStartFiltered(t *testing.T, command *exec.Cmd) (listener uintptr) {
	var errno syscall.Errno
	var started sync.WaitGroup
	started.Go(func() {
		runtime.LockOSThread() // never unlocked, so that the thread and its filter end with the goroutine
		filter := diskFilter()
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		testenv.Check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
			unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			testenv.Check(command.Start())
		}
	})
	started.Wait()
	if errno != 0 {
		testenv.Missing(t, "seccomp's reporting of system calls ("+errno.Error()+")")
	}
	return listener
}

// diskRunWithFault runs a command, with a fault at the call of an index. It returns how many calls there were.
// strace cannot do this: it counts for each thread, and a goroutine moves between threads.
func diskRunWithFault(t *testing.T, command *exec.Cmd, at int, fault diskFault) (calls int) {
	command.Env = append(command.Env, "GODEBUG=asyncpreemptoff=1") // a call that is interrupted counts twice
	listener := diskStartFiltered(t, command)
	defer func() { _ = unix.Close(int(listener)) }()
	process := testenv.Must(unix.PidfdOpen(command.Process.Pid, 0))
	defer func() { _ = unix.Close(process) }()
	for {
		events := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(process), Events: unix.POLLIN}}
		if _, _ = unix.Poll(events, -1); events[1].Revents != 0 {
			_ = command.Wait() // the caller looks at the status
			return calls
		}
		var call [10]uint64 // struct seccomp_notif, which starts with its ID
		if events[0].Revents&unix.POLLIN == 0 ||
			!diskIoctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) {
			continue
		}
		answer := struct {
			id, value    uint64
			errno, flags int32
		}{id: call[0], flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if calls == at && fault.errno != 0 {
			answer.errno, answer.flags = -int32(fault.errno), 0
		} else if calls == at {
			testenv.Check(command.Process.Signal(fault.signal))
		}
		if calls != at || fault != diskKill {
			diskIoctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
		}
		calls++
	}
}

// diskIoctl reports false if the caller of the system call was interrupted in the meantime.
func diskIoctl(listener, request uintptr, argument unsafe.Pointer) bool {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, request, uintptr(argument)); errno != unix.EINTR {
			return errno == 0
		}
	}
}
