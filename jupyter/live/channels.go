package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/weft/weft/jupyter/live/internal/wire"
)

// request is a verified message, and the connection on which to answer it.
type request struct {
	*wire.Message
	from *wire.Peer
}

// listen opens the five channels. Clients are served between start and stop.
func (k *kernel) listen(ctx context.Context, c wire.Connection) (start, stop func(), err error) {
	channels := []struct {
		name  string
		port  int
		kind  zmq4.SocketType
		serve func(*wire.Peer)
	}{
		{"shell", c.Shell, zmq4.Router, func(p *wire.Peer) { k.receive(p, func(r request) { k.requests <- r }) }},
		{"control", c.Control, zmq4.Router, func(p *wire.Peer) { k.receive(p, func(r request) { k.answer(r, k.control) }) }},
		{"stdin", c.Stdin, zmq4.Router, k.serveKeyboard},
		{"iopub", c.IOPub, zmq4.XPub, k.serveSubscriber},
		{"heartbeat", c.Heartbeat, zmq4.Rep, echo},
	}
	var listeners []net.Listener
	stop = func() {
		k.iopub.drain()
		for _, l := range listeners {
			_ = l.Close() // which removes an ipc socket's file
		}
	}
	for _, channel := range channels {
		l, err := c.Listen(ctx, channel.port)
		if err != nil {
			return nil, stop, fmt.Errorf("opening the %s channel: %w", channel.name, err)
		}
		listeners = append(listeners, l)
	}
	return func() {
		for i, channel := range channels {
			go accept(listeners[i], channel.kind, channel.serve)
		}
	}, stop, nil
}

func accept(l net.Listener, kind zmq4.SocketType, serve func(*wire.Peer)) {
	for {
		raw, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // such as too many open files, which may pass
			time.Sleep(100 * time.Millisecond)
			continue
		}
		go func() {
			if peer, err := wire.Greet(raw, kind, ""); err == nil {
				serve(peer)
			}
		}()
	}
}

func echo(p *wire.Peer) {
	for frames := range p.Messages {
		_ = p.Send(frames) // a failure ends the loop
	}
}

// receive hands on those of a peer's messages that are properly signed.
func (k *kernel) receive(p *wire.Peer, handle func(request)) {
	var complain sync.Once
	for frames := range p.Messages {
		if m, err := k.session.Decode(frames); err == nil {
			handle(request{m, p})
		} else {
			complain.Do(func() { k.log.Print("ignored a message: ", err) })
		}
	}
}

// send is for a client that may have left, which is no fault.
func (k *kernel) send(to *wire.Peer, kind string, parent *wire.Message, content wire.Object) {
	_ = to.Send(k.session.Encode(k.session.New(kind, parent, content)))
}

func (k *kernel) publish(kind string, parent *wire.Message, content wire.Object) {
	m := k.session.New(kind, parent, content)
	m.Route = [][]byte{[]byte(kind)}
	k.iopub.send(k.session.Encode(m))
}

// publisher is the iopub channel. Each subscriber has a queue of its own, so a slow one holds up nobody.
type publisher struct {
	mu          sync.Mutex
	subscribers []*subscriber
	joined      chan struct{} // closed at the first subscription
	first       sync.Once
}

type subscriber struct {
	topics [][]byte
	queue  chan [][]byte
}

// offer drops the message if the subscriber is far behind, as any ZeroMQ publisher does.
func (s *subscriber) offer(frames [][]byte) {
	select {
	case s.queue <- frames:
	default:
	}
}

func (p *publisher) send(frames [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.subscribers {
		if slices.ContainsFunc(s.topics, func(topic []byte) bool { return bytes.HasPrefix(frames[0], topic) }) {
			s.offer(frames)
		}
	}
}

// drain gives the subscribers a moment to be sent what is left.
func (p *publisher) drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	deadline := time.Now().Add(200 * time.Millisecond)
	for behind := true; behind && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		behind = slices.ContainsFunc(p.subscribers, func(s *subscriber) bool { return len(s.queue) > 0 })
	}
}

func (k *kernel) serveSubscriber(peer *wire.Peer) {
	p, s := &k.iopub, &subscriber{queue: make(chan [][]byte, 1<<14)}
	locked := func(change func()) {
		p.mu.Lock()
		defer p.mu.Unlock()
		change()
	}
	locked(func() { p.subscribers = append(p.subscribers, s) })
	defer close(s.queue)
	defer locked(func() {
		p.subscribers = slices.DeleteFunc(p.subscribers, func(other *subscriber) bool { return other == s })
	})
	go func() {
		for frames := range s.queue {
			_ = peer.Send(frames) // a failure ends the loop below
		}
	}()
	const longestTopic, mostTopics = 256, 256
	for frames := range peer.Messages {
		if len(frames[0]) == 0 || len(frames[0]) > longestTopic || len(s.topics) == mostTopics {
			continue
		}
		subscribes, topic := frames[0][0] == 1, frames[0][1:]
		locked(func() {
			if s.topics = slices.DeleteFunc(s.topics, func(t []byte) bool { return bytes.Equal(t, topic) }); subscribes {
				welcome := k.session.New("iopub_welcome", nil, wire.Object{"subscription": string(topic)})
				welcome.Route, s.topics = [][]byte{topic}, append(s.topics, topic)
				s.offer(k.session.Encode(welcome))
				p.first.Do(func() { close(p.joined) })
			}
		})
	}
}
