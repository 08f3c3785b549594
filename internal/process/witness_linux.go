package process

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// witness tells a signal that was sent to the whole process group, such as Ctrl-C, from one that was sent to this
// process alone. The signal itself does not say which it is.
//
// It is a shell in the same group that reports the signals it gets. Linux signals the newest member of a group
// first, and a shell runs its traps before its next command. So when this process has a signal and asks,
// the report comes before the answer. A witness that could not start, or has ended, sees nothing.
type witness struct {
	shell *exec.Cmd
	// conn is a socket, whose other end is the shell's standard input and output.
	conn  *os.File
	lines *bufio.Scanner
	seen  map[os.Signal]bool
}

// witnessScript prints the number of each signal, and answers each line of input with an empty line.
// A signal makes read fail just as the end of input does.
const witnessScript = `for n do trap "echo $n; woken=1" $n; done
while woken=; do
	if read -r line; then echo; elif [ -z "$woken" ]; then exit; fi
done`

func startWitness(signals []os.Signal) *witness {
	w := &witness{seen: map[os.Signal]bool{}}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return w
	}
	_ = syscall.SetNonblock(ends[0], true) // for the deadline
	ours, theirs := os.NewFile(uintptr(ends[0]), "witness"), os.NewFile(uintptr(ends[1]), "witness")

	shell := exec.Command(Shell, "-c", witnessScript, "signal-witness")
	for _, s := range signals {
		shell.Args = append(shell.Args, strconv.Itoa(int(s.(syscall.Signal))))
	}
	shell.Env, shell.Dir = []string{}, "/"
	shell.Stdin, shell.Stdout = theirs, theirs
	err = shell.Start()
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return w
	}
	w.shell, w.conn, w.lines = shell, ours, bufio.NewScanner(ours)
	return w
}

// saw reports whether the witness got a signal since it was last asked about it.
func (w *witness) saw(s os.Signal) bool {
	w.collect()
	defer delete(w.seen, s)
	return w.seen[s]
}

// collect reads the reports up to now. The first call also waits until the traps are set.
func (w *witness) collect() {
	const replyTimeout = 5 * time.Second // someone may have stopped the shell
	if w.shell == nil {
		return
	}
	_ = w.conn.SetReadDeadline(time.Now().Add(replyTimeout))
	if raw, err := w.conn.SyscallConn(); err == nil {
		// A plain write to a shell that has ended would raise a SIGPIPE, which would be relayed.
		_ = raw.Control(func(fd uintptr) { _ = syscall.Sendmsg(int(fd), []byte("\n"), nil, nil, syscall.MSG_NOSIGNAL) })
	}
	for w.lines.Scan() {
		number, err := strconv.Atoi(w.lines.Text())
		if err != nil {
			return // the answer
		}
		w.seen[syscall.Signal(number)] = true
	}
	w.stop()
}

func (w *witness) stop() {
	if w.shell == nil {
		return
	}
	_ = w.shell.Process.Kill()
	_ = w.shell.Wait()
	_ = w.conn.Close()
	w.shell = nil
}
