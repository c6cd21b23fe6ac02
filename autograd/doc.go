// Package autograd is reverse-mode automatic differentiation over any kind of value. It knows nothing of tensors: an
// op records a Node with its own Rule, and the engine only orders the nodes and adds up what they pass back.
//
// A rule is written in the same ops that it differentiates. Given values with no history it records nothing, which
// is Backward; given values with their history it records a graph of its own, which is why Grad's results can be
// differentiated again. There is no global mode.
//
// Nodes are safe for any number of goroutines, and no walk recurses, so a graph may be as deep as memory allows.
//
// Read node.go, route.go and then engine.go.
package autograd
