package wire

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"
)

// Version is that of the messaging protocol.
const Version = "5.5"

const delimiter = "<IDS|MSG>"

var hashes = map[string]func() hash.Hash{"hmac-sha256": sha256.New, "hmac-sha512": sha512.New}

// Object is a JSON object.
type Object = map[string]any

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Message is one that was received, or is to be sent.
type Message struct {
	Header
	Parent  Header
	Content json.RawMessage
	Route   [][]byte // the frames before the message proper: a topic, or the way back through proxies

	header, parent []byte // as written, since a reply must quote fields that Header lacks
}

// Session makes, signs and verifies the messages of one kernel or client. It is safe for concurrent use.
type Session struct {
	ID string

	connection Connection
	seen       sync.Map // the signatures that have been accepted
}

// NewSession returns a session that signs with a connection's key.
func NewSession(c Connection) *Session { return &Session{ID: rand.Text(), connection: c} }

// New returns a message that parent caused. parent may be nil, and content must suit encoding/json.
func (s *Session) New(kind string, parent *Message, content any) *Message {
	m := &Message{parent: []byte("{}"), Content: marshal(content), Header: Header{
		ID: rand.Text(), Type: kind, Session: s.ID, Username: "weft", Version: Version,
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), // Python reads no more digits
	}}
	m.header = marshal(m.Header)
	if parent != nil {
		m.Parent, m.parent, m.Route = parent.Header, parent.header, parent.Route
	}
	return m
}

func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Encode returns a message's frames.
func (s *Session) Encode(m *Message) [][]byte {
	parts := [][]byte{m.header, m.parent, []byte("{}"), m.Content}
	return slices.Concat(m.Route, [][]byte{[]byte(delimiter), s.sign(parts)}, parts)
}

func (s *Session) sign(parts [][]byte) []byte {
	if s.connection.Key == "" { // which is how Jupyter turns signing off
		return nil
	}
	mac := hmac.New(hashes[s.connection.Scheme], []byte(s.connection.Key))
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// Decode returns the message in some frames, unless its signature is wrong or has been used before.
func (s *Session) Decode(frames [][]byte) (*Message, error) {
	at := slices.IndexFunc(frames, func(f []byte) bool { return bytes.Equal(f, []byte(delimiter)) })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("it is not a Jupyter message")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if s.connection.Key != "" {
		if !hmac.Equal(signature, s.sign(parts)) {
			return nil, errors.New("its signature is wrong")
		}
		if _, again := s.seen.LoadOrStore(string(signature), nil); again {
			return nil, errors.New("it repeats an earlier message")
		}
	}
	m := &Message{Route: frames[:at], header: parts[0], parent: parts[1], Content: parts[3]}
	if err := errors.Join(json.Unmarshal(m.header, &m.Header), json.Unmarshal(m.parent, &m.Parent)); err != nil {
		return nil, fmt.Errorf("its header cannot be read: %w", err)
	}
	return m, nil
}
