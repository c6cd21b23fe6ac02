// Package wire is Jupyter's messaging as it travels: the connection file, signed messages, and the connections that
// carry them. The kernel and the client share it.
//
// Read connection.go, message.go, then peer.go.
package wire
