package jacoco

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

// The blocks of JaCoCo's execution data and remote control.
const (
	blockHeader  = 0x01
	blockSession = 0x10
	blockClass   = 0x11
	blockDone    = 0x20
	blockDump    = 0x40
)

const (
	// header is the magic number and the format's version, unchanged since JaCoCo 0.7.5.
	header = "\xc0\xc0\x10\x07"
	// A dump takes a millisecond, so this is only reached by a program that is stopped.
	dumpTimeout = 10 * time.Second
	// A class has at most 65,535 methods of 64 KB, and real ones stay far below this.
	maxProbes = 1 << 24
)

// A Class holds the probes of one class.
type Class struct {
	// ID is JaCoCo's checksum of the class file.
	ID   uint64
	Name string
	// Probes has a bit for each probe, the first in the lowest bit of the first byte.
	Probes []byte
}

// A Dialer connects to the port of an agent.
type Dialer func(ctx context.Context) (net.Conn, error)

// An Agent is a connection to JaCoCo's agent in one program. One goroutine uses it at a time.
type Agent struct {
	dial Dialer
	conn net.Conn
	in   *bufio.Reader
}

// NewAgent returns an agent that connects at its first dump, and again after a failure.
func NewAgent(dial Dialer) *Agent { return &Agent{dial: dial} }

// Dump returns all probes that the program has hit since it started. A program
// that has just exited still gives the dump that it sent as it did so.
func (a *Agent) Dump(ctx context.Context) ([]Class, error) {
	request := []byte{blockDump, 1, 0}
	if a.conn == nil {
		conn, err := a.dial(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot reach JaCoCo's agent: %w", err)
		}
		a.conn, a.in = conn, bufio.NewReaderSize(promptReader{conn}, 64<<10)
		request = append(append([]byte{blockHeader}, header...), request...)
	}
	conn := a.conn
	_ = conn.SetDeadline(time.Now().Add(dumpTimeout)) // A closed connection fails the read too.
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	_, _ = conn.Write(request) // The last dump of a program can be read though the write fails.
	classes, err := readDump(a.in)
	if err != nil {
		a.Close()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
			return nil, errors.New("the program ended before it had sent the coverage of its last action")
		}
		return nil, fmt.Errorf("cannot read from JaCoCo's agent: %w", err)
	}
	return classes, nil
}

// Close drops the connection.
func (a *Agent) Close() {
	if a.conn != nil {
		_ = a.conn.Close() // Nothing was left to write.
		a.conn = nil
	}
}

// A promptReader acknowledges what it reads at once. The agent writes in small
// pieces and waits for each acknowledgement, which the system delays by 40 ms.
type promptReader struct{ net.Conn }

func (r promptReader) Read(p []byte) (int, error) {
	quickAck(r.Conn)
	return r.Conn.Read(p)
}

func readDump(in *bufio.Reader) ([]Class, error) {
	var classes []Class
	for d := (decoder{in: in}); ; {
		switch block := d.bytes(1)[0]; {
		case d.err != nil:
			return nil, d.err
		case block == blockDone:
			return classes, nil
		case block == blockHeader:
			if string(d.bytes(len(header))) != header && d.err == nil {
				return nil, errors.New("its format is not that of JaCoCo 0.7.5 or later")
			}
		case block == blockSession:
			d.text()
			d.bytes(16) // Two times.
		case block == blockClass:
			if class := (Class{ID: binary.BigEndian.Uint64(d.bytes(8)), Name: d.text(), Probes: d.bits()}); d.err == nil {
				classes = append(classes, class)
			}
		default:
			return nil, fmt.Errorf("it sent a block of the unknown type %#x", block)
		}
	}
}

// A decoder reads Java's data formats, and keeps its first error.
type decoder struct {
	in  *bufio.Reader
	err error
}

func (d *decoder) bytes(n int) []byte {
	data := make([]byte, n)
	if d.err == nil {
		_, d.err = io.ReadFull(d.in, data)
	}
	return data
}

func (d *decoder) text() string { return string(d.bytes(int(binary.BigEndian.Uint16(d.bytes(2))))) }

func (d *decoder) bits() []byte {
	if d.err != nil {
		return nil
	}
	var n uint64
	if n, d.err = binary.ReadUvarint(d.in); n > maxProbes {
		d.err = fmt.Errorf("it sent a class of %d probes", n)
		return nil
	}
	return d.bytes(int(n+7) / 8)
}
