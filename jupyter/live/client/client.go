package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/weft/weft/jupyter/ipynb"
	"github.com/weft/weft/jupyter/live/internal/wire"
)

// Client is a connection to a kernel. It makes one request at a time, except that Interrupt may be called at any.
type Client struct {
	// File is the connection file, with which another client can Connect.
	File string
	// Input answers a cell that asks for a line. If it is nil, cells cannot ask.
	Input func(prompt string) string
	// Watch, unless it is nil, is told of each of a cell's outputs as it arrives.
	Watch func(ipynb.Output)

	session               *wire.Session
	shell, control, stdin *wire.Peer
	inbox                 chan *wire.Message
	alive                 context.Context
	hangUp                context.CancelFunc
	stop                  func() error // ends a kernel that Start started
}

// ErrGone is the error of a request to a kernel that has ended.
var ErrGone = errors.New("the kernel has ended")

// Connect joins the kernel that a connection file describes. It waits for it to listen, until ctx ends.
func Connect(ctx context.Context, file string) (_ *Client, err error) {
	connection, err := wire.ReadConnection(file)
	if err != nil {
		return nil, err
	}
	c := &Client{File: file, session: wire.NewSession(connection), inbox: make(chan *wire.Message, 1024)}
	c.alive, c.hangUp = context.WithCancel(context.Background())
	var readers sync.WaitGroup
	open := func(port int, kind zmq4.SocketType) (peer *wire.Peer) {
		if err == nil {
			peer, err = dial(ctx, connection, port, kind, c.session.ID)
		}
		if err == nil {
			context.AfterFunc(c.alive, peer.Close)
			readers.Go(func() { c.read(peer) })
		}
		return peer
	}
	c.shell, c.control, c.stdin = open(connection.Shell, zmq4.Dealer), open(connection.Control, zmq4.Dealer), open(connection.Stdin, zmq4.Dealer)
	if iopub := open(connection.IOPub, zmq4.Sub); err == nil {
		err = iopub.Send([][]byte{{1}}) // subscribes to everything
	}
	go func() {
		readers.Wait()
		close(c.inbox)
	}()
	for welcomed := false; err == nil && !welcomed; { // what is published before the welcome may be missed
		var m *wire.Message
		m, err = c.next(ctx)
		welcomed = err == nil && m.Type == "iopub_welcome"
	}
	if err != nil {
		c.hangUp()
		return nil, fmt.Errorf("connecting to the kernel: %w", err)
	}
	return c, nil
}

func dial(ctx context.Context, connection wire.Connection, port int, kind zmq4.SocketType, identity string) (*wire.Peer, error) {
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if raw, err := connection.Dial(ctx, port); err == nil {
			return wire.Greet(raw, kind, identity)
		}
	}
	return nil, context.Cause(ctx)
}

func (c *Client) read(peer *wire.Peer) {
	for frames := range peer.Messages {
		if m, err := c.session.Decode(frames); err == nil {
			select {
			case c.inbox <- m:
			case <-c.alive.Done():
			}
		}
	}
}

func (c *Client) next(ctx context.Context) (*wire.Message, error) {
	select {
	case m, open := <-c.inbox:
		if !open {
			return nil, ErrGone
		}
		return m, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *Client) send(to *wire.Peer, m *wire.Message) error {
	if err := to.Send(c.session.Encode(m)); err != nil {
		return fmt.Errorf("%w: %w", ErrGone, err)
	}
	return nil
}

// Outputs are what a cell shows, as a notebook would save them: updated, cleared, and with each run of text joined.
type Outputs []ipynb.Output

// Text returns the outputs as plain text, without the error and the evidence label.
func (outputs Outputs) Text() string {
	var b strings.Builder
	for _, o := range outputs {
		b.WriteString(string(o.Text))
		if text, ok := o.Data["text/plain"].(string); ok && o.Metadata["weft.evidence"] == nil {
			b.WriteString(text + "\n")
		}
	}
	return b.String()
}

// CellError is the failure of a cell, in a kernel that carries on.
type CellError struct {
	Name      string   `json:"ename"`
	Value     string   `json:"evalue"`
	Traceback []string `json:"traceback"`
}

func (e *CellError) Error() string { return e.Name + ": " + e.Value }

// Execute runs a cell, and returns once the kernel is idle. If the cell fails, the error is a *CellError and is among
// the outputs too. If ctx ends first, the cell is interrupted.
func (c *Client) Execute(ctx context.Context, code string) (Outputs, error) {
	var reply struct {
		Status string
		CellError
	}
	outputs, err := c.exchange(ctx, "execute_request", &reply,
		wire.Object{"code": code, "silent": false, "store_history": true, "allow_stdin": c.Input != nil, "stop_on_error": false})
	switch {
	case err != nil && ctx.Err() != nil:
		err = errors.Join(err, c.Interrupt())
	case err == nil && reply.Status != "ok":
		err = &reply.CellError
	}
	return outputs, err
}

// Request sends any other request, such as complete_request, and decodes the content of its reply into reply.
func (c *Client) Request(ctx context.Context, kind string, content, reply any) error {
	_, err := c.exchange(ctx, kind, reply, content)
	return err
}

// Interrupt stops the cell that is running, if there is one.
func (c *Client) Interrupt() error {
	return c.send(c.control, c.session.New("interrupt_request", nil, wire.Object{}))
}

func (c *Client) exchange(ctx context.Context, kind string, reply, content any) (Outputs, error) {
	request := c.session.New(kind, nil, content)
	err := c.send(c.shell, request)
	var shown page
	for replied, idle := false, false; err == nil && (!replied || !idle); {
		var m *wire.Message
		if m, err = c.next(ctx); err != nil || m.Parent.ID != request.ID {
			continue
		}
		var fields struct {
			State  string `json:"execution_state"`
			Prompt string
		}
		switch m.Type {
		case strings.TrimSuffix(kind, "request") + "reply":
			replied, err = true, json.Unmarshal(m.Content, reply)
		case "status":
			err = json.Unmarshal(m.Content, &fields)
			idle = fields.State == "idle"
		case "input_request":
			if err = json.Unmarshal(m.Content, &fields); err == nil && c.Input != nil {
				err = c.send(c.stdin, c.session.New("input_reply", m, wire.Object{"value": c.Input(fields.Prompt)}))
			}
		case "clear_output":
			shown = page{}
		case ipynb.Stream, ipynb.Display, ipynb.Result, ipynb.Error, update:
			err = shown.add(m, c.Watch)
		}
	}
	return shown.outputs, err
}

const update = "update_display_data"

// page is a cell's outputs, with the display ID of each.
type page struct {
	outputs Outputs
	ids     []string
}

func (p *page) add(m *wire.Message, watch func(ipynb.Output)) error {
	var o struct {
		ipynb.Output
		Transient struct {
			ID string `json:"display_id"`
		}
	}
	if err := json.Unmarshal(m.Content, &o); err != nil {
		return err
	}
	if o.Type = m.Type; watch != nil {
		watch(o.Output)
	}
	switch last := len(p.outputs) - 1; {
	case m.Type == update:
		if i := slices.Index(p.ids, o.Transient.ID); i >= 0 {
			p.outputs[i].Data, p.outputs[i].Metadata = o.Data, o.Metadata
		}
	case m.Type == ipynb.Stream && last >= 0 && p.outputs[last].Name == o.Name:
		p.outputs[last].Text += o.Text
	default:
		p.outputs, p.ids = append(p.outputs, o.Output), append(p.ids, o.Transient.ID)
	}
	return nil
}

// Close hangs up. A kernel that Start started is shut down first.
func (c *Client) Close() error {
	defer c.hangUp()
	if c.stop == nil {
		return nil
	}
	_ = c.send(c.control, c.session.New("shutdown_request", nil, wire.Object{"restart": false})) // it may have ended already
	return c.stop()
}
