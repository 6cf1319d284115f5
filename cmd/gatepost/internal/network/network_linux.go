package network

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
)

// Options describe one contained command.
type Options struct {
	Engine *policy.Engine
	View   *workspace.View
	Spec   *sandbox.Spec
	Caller gate.Caller
	// Line is the command as the agent would type it, and QuotedLine how a message gives it as a shell word.
	Line, QuotedLine string
	// Reach holds the destinations that were approved with the command.
	Reach []string
	// Tell passes a message on to whoever reads the command's output. It is not yet redacted.
	Tell func(string)
}

// Network serves one sandbox. Call Bubblewrap, ForkExec, Attach and Close, in that order.
type Network struct {
	filter  *sandbox.Filter
	permits *permits
	dialer  *dialer
	names   *names
	spec    *sandbox.Spec
	// replaced holds the text that the sandbox sees at some real paths.
	replaced map[string]string
	passed   []*os.File

	ctx  context.Context
	stop context.CancelFunc

	attached chan struct{}
	initPID  int
	// inside is made when the command first uses the network, which most never do.
	inside  func() (*inside, error)
	mu      sync.Mutex
	started *inside
}

// inside is what this process runs in the sandbox's network namespace.
type inside struct {
	namespace *namespace
	relay     *relay
	ports     *ports
}

// Open prepares the network of a command, and may ask the user for a registry's token.
// An error means that this machine cannot serve a sandbox.
func Open(opts Options) (*Network, error) {
	filter, err := sandbox.InstallFilter()
	if err != nil {
		return nil, err
	}
	n := &Network{filter: filter, spec: opts.Spec, names: newNames(), attached: make(chan struct{})}
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.permits = newPermits(n.ctx, opts)
	n.dialer = newDialer(n.permits)
	n.inside = sync.OnceValues(n.enter)
	n.replaced = n.permits.loginFiles()
	maps.Copy(n.replaced, resolverFiles())
	go serveCalls(filter.Notices, n.handle)
	return n, nil
}

// Bubblewrap appends the options that replace files in the sandbox, and the descriptors
// that they read. They must come after the options that hide files.
func (n *Network) Bubblewrap(args []string, files []uintptr) ([]string, []uintptr, error) {
	for path, text := range n.replaced {
		fd, err := unix.MemfdCreate("gatepost", unix.MFD_CLOEXEC)
		if err != nil {
			return nil, nil, err
		}
		content := os.NewFile(uintptr(fd), path)
		n.passed = append(n.passed, content)
		if _, err := content.WriteAt([]byte(text), 0); err != nil {
			return nil, nil, err
		}
		args = append(args, "--ro-bind-data", strconv.Itoa(len(files)), path)
		files = append(files, uintptr(fd))
	}
	return append(args, standInForDocker(n.permits.View.Dirs)...), files, nil
}

// ForkExec starts bubblewrap under the filter, from a thread that lasts as long as this process.
func (n *Network) ForkExec(program string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	n.filter.Run(func() { pid, err = syscall.ForkExec(program, argv, attr) })
	for _, content := range n.passed {
		content.Close()
	}
	return pid, err
}

// Attach names the sandbox's first process.
func (n *Network) Attach(initPID int) {
	n.initPID = initPID
	close(n.attached)
}

// enter starts the name server and the relay in the sandbox's namespace.
func (n *Network) enter() (*inside, error) {
	<-n.attached
	ns, err := openNamespace(n.initPID)
	in := &inside{namespace: ns}
	if err == nil {
		in.relay, err = startRelay(ns)
	}
	if err == nil {
		err = n.names.start(ns, n.permits.noteIfFailed)
	}
	if err != nil {
		n.permits.tell(fmt.Sprintf("This command has no network, which could not be set up (%v). %s", err, n.permits.wholeNetwork()))
		return nil, err
	}
	in.ports = newPorts(n.ctx, ns, n.permits)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.started = in
	return in, nil
}

// Explain tells of what was refused in silence. It is for a command that has failed, since that may be why.
func (n *Network) Explain() { n.permits.tellNotes() }

// Close ends the service once the sandbox has ended.
func (n *Network) Close() {
	n.mu.Lock()
	in := n.started
	n.mu.Unlock()
	n.stop()
	if in != nil {
		in.ports.close()
		in.relay.sending.wait()
	}
}

// rootPath returns a path as the sandbox sees it.
func (n *Network) rootPath(path string) string {
	return file.Join("/proc/"+strconv.Itoa(n.initPID)+"/root", path[1:])
}

// errnoOf returns the number with which a system call should fail for err.
func errnoOf(err error) syscall.Errno {
	var errno syscall.Errno
	switch {
	case err == nil:
		return 0
	case errors.As(err, &errno):
		return errno
	case errors.As(err, new(refusal)):
		return unix.EACCES
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return unix.ETIMEDOUT
	}
	return unix.EHOSTUNREACH
}
