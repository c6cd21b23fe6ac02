package nn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/tensor"
)

// State returns the rate, the counts of steps, and what is kept for each parameter: "3.mean" is for the fourth that the
// optimiser was given, repeats not counted.
func (d *Descent) State() map[string]*tensor.Tensor {
	host, missed := tensor.On(tensor.CPU), make([]int, len(d.parameters))
	state := map[string]*tensor.Tensor{"rate": host.New(d.Rate), "steps": host.New(d.steps)}
	for _, p := range d.parameters {
		missed[p.index] = p.missed
		for name, t := range p.kept {
			state[p.key(name)] = t.Detach()
		}
	}
	state["missed"] = host.New(missed)
	if d.skipped != nil {
		state["skipped"] = d.skipped.Detach()
	}
	return state
}

func (p *parameter) key(name string) string { return fmt.Sprintf("%d.%s", p.index, name) }

// SetState puts back what State returned, given on any device. After an error it has changed nothing.
func (d *Descent) SetState(state map[string]*tensor.Tensor) error {
	var apply func()
	err := tensor.Catch(func() { apply = d.restoration(maps.Clone(state)) })
	if err == nil {
		apply()
	}
	return err
}

// restoration does all that can fail, and returns the rest. It empties state as it goes.
func (d *Descent) restoration(state map[string]*tensor.Tensor) func() {
	take := func(name string, needed bool, dtype tensor.DType, shape ...int) *tensor.Tensor {
		t := state[name]
		delete(state, name)
		switch {
		case t == nil && needed:
			fail("SetState", "the optimiser's state lacks %q", name)
		case t == nil:
			return nil
		case t.DType() != dtype || !slices.Equal(t.Shape(), shape):
			fail("SetState", "the optimiser's %q is %v %v, not %v %v; it is for another model", name, t.DType(), t.Shape(), dtype, shape)
		}
		return t.Detach()
	}
	rate, steps := take("rate", true, tensor.Float64).Item(), take("steps", true, tensor.Int64).Int64s()[0]
	missed := take("missed", true, tensor.Int64, len(d.parameters)).Int64s()
	if steps < 0 || slices.ContainsFunc(missed, func(n int64) bool { return n < 0 || n > steps }) {
		fail("SetState", "the optimiser's state has %d steps, of which its parameters missed %v", steps, missed)
	}
	skipped := take("skipped", false, tensor.Int64)
	if skipped == nil && d.skipped != nil {
		skipped = tensor.Like(d.skipped).Zeros().Eval()
	} else if skipped != nil && len(d.parameters) > 0 {
		skipped = skipped.To(d.parameters[0].Device())
	}
	kept := make([]map[string]*tensor.Tensor, len(d.parameters))
	for i, p := range d.parameters {
		kept[i] = map[string]*tensor.Tensor{}
		for _, name := range slices.Concat(d.moments, []string{"master"}) {
			// Adam's averages mean nothing apart, or without the steps that went into them.
			needed := len(d.moments) > 1 && name != "master" && missed[p.index] < steps
			if t := take(p.key(name), needed, wide(p.DType()), p.Shape()...); t != nil {
				kept[i][name] = t.To(p.Device()).Eval()
			} else if old := p.kept[name]; old != nil {
				kept[i][name] = tensor.Like(old).Zeros(old.Shape()...).Eval()
			}
		}
	}
	if len(state) > 0 {
		fail("SetState", "the optimiser has no use for %q; the state is of another optimiser or model", slices.Min(slices.Collect(maps.Keys(state))))
	}
	return func() {
		d.Rate, d.steps = rate, int(steps)
		if skipped != nil {
			keep(&d.skipped, skipped)
		}
		for i, p := range d.parameters {
			p.missed = int(missed[p.index])
			for name, t := range kept[i] {
				lasting := p.kept[name]
				keep(&lasting, t)
				p.kept[name] = lasting
			}
		}
	}
}
