package finance

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/tensor"
)

// Model says how a market moves. Its functions are traced, not run for each path: they may use element-wise ops only,
// and tensor.Where in place of an if.
type Model struct {
	// Params are the model's numbers, by name. Sensitivity can differentiate in any of them, and in "years".
	Params map[string]float64
	// Start sets the state at time 0. The built-in payoffs expect a "price".
	Start func(p *Path)
	// Step sets the state p.Dt() later.
	Step func(p *Path)
	// Discount returns today's value of 1 paid at the end. If nil, it is exp(-rate·years), for the parameter "rate".
	Discount func(p *Path) *tensor.Tensor
	// Variance, which only a continuous Barrier needs, returns that of the log price over the last step.
	Variance func(p *Path) *tensor.Tensor
}

// Payoff says what a contract pays at the end. It is traced as a Model is, and may keep a state of its own.
type Payoff struct {
	Start func(p *Path) // may be nil
	Step  func(p *Path) // runs after the model's; may be nil
	Pay   func(p *Path) *tensor.Tensor
}

// Path is what a Model or Payoff sees. Its tensors have an element for every path, or one for all.
type Path struct {
	*walk
	scope string // starts the names of a payoff's state, so that payoffs cannot clash
}

// walk is one copy of the simulation's state.
type walk struct {
	*simulation
	params, state map[string]*tensor.Tensor
	initial       map[string]*tensor.Tensor // nil during Start
	draws         *draws
	mirrored      bool
	// In a step:
	previous map[string]*tensor.Tensor
	clock    clock
}

// clock is the part of tensor.Step that is not its draws.
type clock struct {
	index *tensor.Tensor
	at    func(schedule *tensor.Tensor) *tensor.Tensor
}

// draws makes random numbers for one walk, and gives them again to its mirror.
type draws struct {
	normal, uniform func() *tensor.Tensor
	made            []*tensor.Tensor
}

// Get returns a parameter or a state.
func (p *Path) Get(name string) *tensor.Tensor { return p.find("Get", p.state, name) }

// Previous returns a state as it was when this step began.
func (p *Path) Previous(name string) *tensor.Tensor {
	p.inStep("Previous")
	return p.find("Previous", p.previous, name)
}

// Initial returns a state as it was at time 0. That takes no state of its own.
func (p *Path) Initial(name string) *tensor.Tensor {
	if p.initial == nil {
		return p.find("Initial", p.state, name)
	}
	return p.find("Initial", p.initial, name)
}

func (p *Path) find(op string, state map[string]*tensor.Tensor, name string) *tensor.Tensor {
	for _, t := range []*tensor.Tensor{state[p.scope+name], state[name], p.params[name]} {
		if t != nil {
			return t
		}
	}
	names := slices.Collect(maps.Keys(p.params))
	for key := range state {
		if key = strings.TrimPrefix(key, p.scope); !strings.Contains(key, scopeEnd) {
			names = append(names, key)
		}
	}
	slices.Sort(names)
	fail(op, "there is no parameter or state %q, only %q", name, names)
	return nil
}

// Set gives a state, a tensor or a Go number, its value. Start makes the states, and a Step changes those of its own
// Model or Payoff.
func (p *Path) Set(name string, value any) {
	switch {
	case p.params[name] != nil:
		fail("Set", "%q is a parameter, which cannot change; give the state another name", name)
	case p.previous != nil && p.state[p.scope+name] == nil:
		fail("Set", "this Step's own Start did not set %q", name)
	}
	t, ok := value.(*tensor.Tensor)
	if !ok {
		t = p.maker.Full(value)
	}
	p.state[p.scope+name] = p.perPath("Set", name, t)
}

const scopeEnd = "\x00"

// within returns the path with a state of its own.
func (p *Path) within(name string) *Path { return &Path{p.walk, p.scope + name + scopeEnd} }

// Steps returns how many steps there are.
func (p *Path) Steps() int { return p.simulation.Steps }

// Dt returns the length of a step, in years.
func (p *Path) Dt() *tensor.Tensor { return p.params["years"].Div(p.Steps()) }

// Index returns the step's number, from 0, as Int64.
func (p *Path) Index() *tensor.Tensor {
	p.inStep("Index")
	return p.clock.index
}

// Time returns the time at which this step ends, in years.
func (p *Path) Time() *tensor.Tensor { return p.Index().Add(1).As(p.dtype).Mul(p.Dt()) }

// At returns this step's entry of a 1-D schedule, such as a term structure. For a sensitivity to it, add a parameter
// that shifts it.
func (p *Path) At(schedule *tensor.Tensor) *tensor.Tensor {
	if p.inStep("At"); schedule.Rank() != 1 || schedule.Len() != p.Steps() {
		fail("At", "the schedule has shape %v; it must have one entry for each of the %d steps", schedule.Shape(), p.Steps())
	}
	return p.clock.at(schedule.To(p.device).As(p.dtype))
}

func (p *Path) inStep(op string) {
	if p.previous == nil {
		fail(op, "only a Step can call it")
	}
}

// Randn returns standard normal numbers, new for each path, step and call.
func (p *Path) Randn() *tensor.Tensor { return p.draw(p.draws.normal, (*tensor.Tensor).Neg) }

// Rand is Randn for uniform numbers in [0, 1).
func (p *Path) Rand() *tensor.Tensor {
	greatest := map[tensor.DType]float64{tensor.Float32: 1 - 0x1p-24, tensor.Float64: 1 - 0x1p-53}[p.dtype]
	return p.draw(p.draws.uniform, func(u *tensor.Tensor) *tensor.Tensor { return u.Neg().Add(greatest) })
}

func (p *Path) draw(next func() *tensor.Tensor, mirror func(*tensor.Tensor) *tensor.Tensor) *tensor.Tensor {
	d := p.draws
	if !p.mirrored {
		d.made = append(d.made, next())
		return d.made[len(d.made)-1]
	}
	if len(d.made) == 0 {
		fail("Antithetic", "the model or payoff drew more numbers for the mirrored path; it must do the same each time that it is traced")
	}
	t := d.made[0]
	d.made = d.made[1:]
	return mirror(t)
}
