package driver

// Grapher is implemented by a device that can take many launches in one call, and overlap those that are independent.
type Grapher interface {
	NewGraph(nodes []Node) (Graph, error)
}

// Node is a launch in a graph. Its Stream is not used.
type Node struct {
	Function Function
	Launch   Launch
	After    []int // the earlier nodes that must finish first
}

// Graph is a fixed set of launches, ready to run any number of times. Its methods are for one goroutine at a time.
type Graph interface {
	// Update gives a node other arguments. Runs that are already queued keep the old ones.
	Update(node int, args Args) error
	// Launch queues one run on the nil stream.
	Launch() error
	// Destroy lets queued runs finish.
	Destroy() error
}
