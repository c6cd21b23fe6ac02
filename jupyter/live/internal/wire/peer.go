package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// The limits of one message, and how long the other end may take over a greeting or over reading a message.
const (
	MaxBytes  = 256 << 20
	maxFrames = 1000
	patience  = time.Minute
)

// Peer is one ZeroMQ connection. zmq4's own sockets are not used, because they serve their peers in turn: one that
// connects and says nothing keeps all later ones out, and a subscriber that stops reading stops the others.
type Peer struct {
	raw     net.Conn
	conn    *zmq4.Conn
	sending sync.Mutex
}

// Greet speaks to raw as a socket of the given type and identity. If that fails, it closes raw.
func Greet(raw net.Conn, kind zmq4.SocketType, identity string) (p *Peer, err error) {
	defer func() {
		if complaint := recover(); complaint != nil { // zmq4 panics at a malformed greeting
			err = fmt.Errorf("not a ZeroMQ peer: %v", complaint)
		}
		if err != nil {
			_ = raw.Close() // the first error says more
		}
	}()
	if err := raw.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	const greeting = 64
	conn, err := zmq4.Open(&bounded{Conn: raw, in: bufio.NewReader(raw), left: greeting}, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	if err != nil {
		return nil, err
	}
	return &Peer{raw: raw, conn: conn}, raw.SetDeadline(time.Time{})
}

// Identity returns what the other end calls itself. A client has the same on its shell and stdin connections.
func (p *Peer) Identity() string { return p.conn.Peer.Meta["Identity"] }

// Send writes a message. If that fails, it closes the connection, and a ZeroMQ client makes a new one.
func (p *Peer) Send(frames [][]byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	err := errors.Join(p.raw.SetWriteDeadline(time.Now().Add(patience)), p.conn.SendMsg(zmq4.NewMsgFrom(frames...)))
	if err != nil {
		p.Close()
	}
	return err
}

// Messages yields each message's frames until the connection ends, and then closes it.
func (p *Peer) Messages(yield func([][]byte) bool) {
	defer p.Close()
	for {
		m, err := p.conn.RecvMsg()
		if err != nil || m.Type != zmq4.CmdMsg && !yield(m.Frames) {
			return
		}
	}
}

// Close ends the connection.
func (p *Peer) Close() { _ = p.raw.Close() } // it can only have been closed before

// bounded ends a connection that announces too large a message. zmq4 would allocate whatever size it is told, before
// any signature could be checked.
type bounded struct {
	net.Conn
	in            *bufio.Reader
	left          uint64 // bytes before the next frame
	bytes, frames uint64 // of the message so far
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.left == 0 {
		if err := b.nextFrame(); err != nil {
			return 0, err
		}
	}
	n, err := b.in.Read(p[:min(uint64(len(p)), b.left)])
	b.left -= uint64(n)
	return n, err
}

// nextFrame looks at a frame's header: a byte of flags, then a size of one byte or eight.
func (b *bounded) nextFrame() error {
	const more, long = 1, 2
	header, err := b.in.Peek(2)
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&long != 0 {
		if header, err = b.in.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > MaxBytes-b.bytes || b.frames == maxFrames {
		return errors.New("the message is too large")
	}
	b.left, b.bytes, b.frames = uint64(len(header))+size, b.bytes+size, b.frames+1
	if header[0]&more == 0 {
		b.bytes, b.frames = 0, 0
	}
	return nil
}
