package autograd

import "slices"

// stop is a node on a walk's route, with what that walk knows of it. Several walks may share a graph.
type stop[V any] struct {
	node   *Node[V]
	inputs []int // the places of its inputs on the route, or nowhere
	uses   int   // how often it is an input

	target, wanted bool
	tape           *tape[V] // if the walk is to use it
	grad           V
	reached        bool // grad is set
}

const nowhere = -1

func (s *stop[V]) take() (grad V, ok bool) {
	grad, s.grad = s.grad, grad
	ok, s.reached = s.reached, false
	return grad, ok
}

// Order returns root and every node under it, each once and after its inputs.
func Order[V any](root *Node[V]) (nodes []*Node[V]) {
	for _, s := range route(root, nil) {
		nodes = append(nodes, s.node)
	}
	return nodes
}

// route is Order, not looking under the given nodes.
func route[V any](root *Node[V], ends []*Node[V]) []stop[V] {
	type visit struct {
		node *Node[V]
		next int // the input to look at
	}
	stops, edges := make([]stop[V], 0, 4), make([]int, 0, 8)
	places := map[*Node[V]]int{}
	found := make([]int, 0, 32) // the places of the inputs looked at, for every visit on the stack
	for stack := append(make([]visit, 0, 32), visit{node: root}); len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.next == len(top.node.Inputs) || top.next == 0 && slices.Contains(ends, top.node) {
			first := len(found) - top.next
			edges = append(edges, found[first:]...)
			for _, place := range found[first:] {
				if place != nowhere {
					stops[place].uses++
				}
			}
			places[top.node], found = len(stops), append(found[:first], len(stops))
			stops, stack = append(stops, stop[V]{node: top.node, inputs: edges[len(edges)-top.next:]}), stack[:len(stack)-1]
			continue
		}
		in := top.node.Inputs[top.next]
		top.next++
		switch place, seen := places[in]; {
		case in == nil:
			found = append(found, nowhere)
		case seen:
			found = append(found, place)
		default:
			stack = append(stack, visit{node: in})
		}
	}
	return stops
}
