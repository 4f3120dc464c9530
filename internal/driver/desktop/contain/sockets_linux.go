package contain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A socket belongs to the network in which it was made, whoever holds it. So a
// copy of this program starts in the sandbox, makes sockets there, hands them out
// and then becomes the app. That opens exactly the named doors, with no relay inside.
const (
	doormanVariable = "RUMMAGE_SANDBOX_DOORS"
	doormanPath     = "/run/rummage-doorman"
	// channel is the descriptor of a command's first extra file.
	channel = 3
	// spareSockets allow a few connections into one sandbox.
	spareSockets = 4
	// handOverTime is far more than a program needs to start on a busy machine.
	handOverTime = 30 * time.Second
)

func init() {
	if addresses, asked := os.LookupEnv(doormanVariable); asked && os.Args[0] == doormanPath {
		fmt.Fprintln(os.Stderr, "cannot open the sandbox's ports:", doorman(strings.Fields(addresses)))
		os.Exit(1)
	}
}

// doorman returns only if it fails.
func doorman(addresses []string) error {
	sockets := make([]int, len(addresses)+spareSockets)
	for i := range sockets {
		var err error
		if sockets[i], err = syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0); err != nil {
			return err
		}
	}
	for i, text := range addresses {
		address := netip.MustParseAddrPort(text)
		if err := syscall.Bind(sockets[i], &syscall.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}); err != nil {
			return fmt.Errorf("%s: %w", address, err)
		}
		if err := syscall.Listen(sockets[i], syscall.SOMAXCONN); err != nil {
			return err
		}
	}
	if err := syscall.Sendmsg(channel, []byte{0}, syscall.UnixRights(sockets...), nil, 0); err != nil {
		return err
	}
	if err := errors.Join(syscall.Close(channel), os.Unsetenv(doormanVariable)); err != nil {
		return err
	}
	return syscall.Exec(os.Args[1], os.Args[1:], os.Environ())
}

// Detach takes a command off the terminal, into which it could otherwise type.
func Detach(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Doors are the ways into and out of one sandbox's network.
type Doors struct {
	servers      []Server
	ours, theirs *os.File
	listeners    []net.Listener
	spare        []int
}

// CommandWithDoors is Command for a program that may reach the servers, and whose
// ports Rummage may dial. The caller must Open the doors once the command has
// started, and Close them in any case.
func (b Box) CommandWithDoors(servers []Server, env []string, command ...string) (*exec.Cmd, *Doors, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	d := &Doors{servers: servers, ours: os.NewFile(uintptr(pair[0]), "doors"), theirs: os.NewFile(uintptr(pair[1]), "doors")}
	var addresses []string
	for _, s := range servers {
		addresses = append(addresses, s.inside.String())
		b.LowPorts = b.LowPorts || s.inside.Port() < 1024
	}
	b.Mounts = append([]Mount{{From: self, To: doormanPath}}, b.Mounts...)
	cmd := b.Command(append([]string{doormanPath}, command...)...)
	cmd.Env = append([]string{doormanVariable + "=" + strings.Join(addresses, " ")}, env...)
	cmd.ExtraFiles = []*os.File{d.theirs}
	return cmd, d, nil
}

// Open takes over the sandbox's sockets, and relays to the servers until ctx ends.
func (d *Doors) Open(ctx context.Context) error {
	_ = d.theirs.Close() // The sandbox has its own copy.
	sockets, err := d.receive(len(d.servers) + spareSockets)
	if err != nil {
		return fmt.Errorf("the sandbox did not hand over its ports: %w", err)
	}
	d.spare = sockets[len(d.servers):]
	for i, server := range d.servers {
		file := os.NewFile(uintptr(sockets[i]), server.Address)
		listener, err := net.FileListener(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		d.listeners = append(d.listeners, listener)
		go server.relay(ctx, listener)
	}
	return nil
}

func (d *Doors) receive(n int) ([]int, error) {
	conn, err := net.FileConn(d.ours)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(handOverTime)) // It fails only if the read will too.
	control := make([]byte, syscall.CmsgSpace(4*n))
	_, size, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(errors.New("no sockets came"), err)
	}
	return syscall.ParseUnixRights(&messages[0])
}

// Dial connects to a port of the sandbox's loopback.
func (d *Doors) Dial(port int) (net.Conn, error) {
	if len(d.spare) == 0 {
		return nil, errors.New("the sandbox allows no more connections")
	}
	// A socket that was refused can try again.
	if err := syscall.Connect(d.spare[0], &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(d.spare[0]), "sandbox")
	defer func() { _ = file.Close() }()
	d.spare = d.spare[1:]
	return net.FileConn(file)
}

// Close shuts the doors. Errors only say that one was shut already.
func (d *Doors) Close() {
	_, _ = d.ours.Close(), d.theirs.Close()
	for _, listener := range d.listeners {
		_ = listener.Close()
	}
	for _, socket := range d.spare {
		_ = syscall.Close(socket)
	}
	d.spare = nil
}
