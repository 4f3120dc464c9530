package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/proc"
)

// describeRole makes a copy of the test program a server that tells what it can see.
const describeRole = "describe"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == describeRole {
		describe()
	}
	Init()
	m.Run()
}

func describe() {
	listener, err := net.Listen("tcp", "127.0.0.1:"+Port)
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			interfaces, _ := net.Interfaces()
			for _, i := range interfaces {
				if i.Flags&net.FlagUp != 0 {
					fmt.Fprint(conn, i.Name, " ")
				}
			}
			fmt.Fprint(conn, "root=", os.Geteuid() == 0)
			err = conn.Close()
		}
	}
	panic(err)
}

func TestServerHasOnlyLoopbackAndNoPrivileges(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "sandbox-") // The parent of t.TempDir may be closed to other users.
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	must(exec.Command("cp", os.Args[0], filepath.Join(dir, describeRole)).Run())
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	door, err := listener.File()
	must(err)
	cmd, err := Server(door, dir, "./"+describeRole)
	must(err)
	cmd.Stderr = os.Stderr
	server, err := proc.Start(cmd)
	must(err)
	defer server.Kill()
	must(door.Close())
	must(listener.Close())

	var answer []byte
	for end := time.Now().Add(time.Minute); len(answer) == 0 && time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", listener.Addr().String())
		must(err)
		answer, _ = io.ReadAll(conn) // It is empty until the server listens.
		must(conn.Close())
	}
	if want := "lo root=false"; string(answer) != want {
		t.Errorf("the server sees %q, want %q", answer, want)
	}
}
