package graph

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Kernel is one pass over an index space: a Program, and the sizes, memory and numbers that it is to run on.
type Kernel struct {
	Program
	Sizes     []int     // of the index space: at least one axis, none empty
	Layouts   []Layout  // one for each port, with a stride for each axis of the index space
	Steps     int       // of the loop, if the program has carries
	FirstStep int       // the number of the first of them; always 0 on the CPU
	Constants []uint64  // the bits of each Const
	Totals    []*Buffer // one for each fold, or for their Result: row-major over the axes that are kept
}

// Program is the part of a kernel that is compiled. It holds no sizes and no numbers.
type Program struct {
	Mode Mode
	// The index space has Rank axes. The first Outer of them are the outer ones, and the rest are inner.
	Rank, Outer int
	Ports       []Port
	Code        []Instr
	Folds       []Fold  `json:",omitempty"`
	Carries     []Carry `json:",omitempty"`
}

// Mode says which axes a program's folds run along.
type Mode uint8

// The modes. The axis along which memory is read is always the last, whether it is folded or kept.
const (
	Map       Mode = iota // no folds
	FoldInner             // one total for each position of the outer axes, like the sum of each row
	FoldOuter             // one total for each position of the inner axes, like the sum of each column
	MapTiles              // no folds, and some load follows memory along the last axis but one, as in a transpose
)

// Port is something that the program addresses by strides.
type Port struct {
	DType DType
	Step  Step
}

// Step is what a program knows of a port's stride along the last axis.
type Step uint8

// The steps.
const (
	StepAny Step = iota
	StepZero
	StepOne
	StepQuad // a Position port with stride 1, whose rows all start at a multiple of 4
)

// Action is what an instruction does.
type Action uint8

// The actions. Each but Store and Result gives a value of class DType.Class().
const (
	Load     Action = iota // the element of port Ref
	Position               // the element's number in port Ref, which has no memory
	Const                  // constant Ref
	Compute                // Op of Args
	Convert                // Args[0], rounded to DType
	Store                  // writes Args[0] to port Ref
	Lookup                 // the element Args[0] places on from that of port Ref
	Counter                // the number of the step
	State                  // Args[0] at the first step, and then what its Carry says
	Total                  // the total of fold Ref; the code from the first of these on is run once for each total
	Result                 // writes Args[0] in place of the folds' totals, and ends the code
)

// Instr is one step of a program. Later ones name its value by its place in the code.
type Instr struct {
	Action Action
	DType  DType
	Op     *Op   `json:",omitempty"`
	Args   []int `json:",omitempty"`
	Ref    int   `json:",omitempty"`
}

// Fold is a reduction of one of the code's values.
type Fold struct {
	Op    *Op
	Value int
}

// Carry says which value a State takes for the next step. After the last step, a Store of the State sees that too.
type Carry struct{ State, Next int }

// Clone returns a copy that shares no slice with p.
func (p *Program) Clone() *Program {
	c := *p
	c.Ports, c.Code, c.Folds, c.Carries = slices.Clone(p.Ports), slices.Clone(p.Code), slices.Clone(p.Folds), slices.Clone(p.Carries)
	for i, in := range c.Code {
		c.Code[i].Args = slices.Clone(in.Args)
	}
	return &c
}

// Clone returns a copy that may be kept after Backend.Run has returned.
func (k *Kernel) Clone() *Kernel {
	c := &Kernel{*k.Program.Clone(), slices.Clone(k.Sizes), slices.Clone(k.Layouts), k.Steps, k.FirstStep, slices.Clone(k.Constants), slices.Clone(k.Totals)}
	for i, l := range c.Layouts {
		c.Layouts[i].Strides = slices.Clone(l.Strides)
	}
	return c
}

// AppendKey appends bytes that are equal for equal programs only.
func (p *Program) AppendKey(key []byte) []byte {
	number := func(n int) { key = binary.AppendUvarint(key, uint64(n)) }
	key = append(key, byte(p.Mode), byte(p.Rank), byte(p.Outer))
	number(len(p.Ports))
	for _, port := range p.Ports {
		key = append(key, byte(port.DType), byte(port.Step))
	}
	number(len(p.Code))
	for _, in := range p.Code {
		key = append(key, byte(in.Action), byte(in.DType))
		if in.Op != nil {
			key = append(append(key, in.Op.Name...), 0)
		}
		number(in.Ref)
		for _, arg := range in.Args {
			number(arg)
		}
	}
	for _, f := range p.Folds {
		key = append(append(key, f.Op.Name...), 0)
		number(f.Value)
	}
	for _, c := range p.Carries {
		number(c.Next)
	}
	return key
}

// Resolve completes the ops of a program that was read from JSON, which names them only.
func (p *Program) Resolve(table []*Op) error {
	var ops []**Op
	for i := range p.Code {
		ops = append(ops, &p.Code[i].Op)
	}
	for i := range p.Folds {
		ops = append(ops, &p.Folds[i].Op)
	}
	byName := map[string]*Op{}
	for _, op := range table {
		byName[op.Name] = op
	}
	for _, op := range ops {
		if *op == nil {
			continue
		}
		known := byName[(*op).Name]
		if known == nil {
			return fmt.Errorf("there is no op named %s", (*op).Name)
		}
		*op = known
	}
	return nil
}
