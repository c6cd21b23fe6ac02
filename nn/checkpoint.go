package nn

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/tensor"
)

// A checkpoint is a safetensors file whose tensors are named PART/NAME, and whose metadata has this key.
const (
	versionKey        = "weft.checkpoint"
	checkpointVersion = 1
)

// Checkpoint is the parts of a training run. Load puts back what Save wrote, the random generator included, so that on
// the same device training goes on bit for bit as if it had never stopped. Any part may be nil.
type Checkpoint struct {
	Model     Model
	Optimiser Stateful // with its step count, and so its place in its schedule
	Batches   Stateful // a Batches or a Windows
	Scaler    Stateful
	Others    map[string]Stateful // your own, by name
}

// parts returns each part by its name in the file. A model alone is not a run, and leaves the random generator be.
func (c Checkpoint) parts() (map[string]Stateful, error) {
	parts := map[string]Stateful{"optimiser": c.Optimiser, "batches": c.Batches, "scaler": c.Scaler}
	for name, part := range c.Others {
		if strings.Contains(name, "/") {
			return nil, fmt.Errorf("the name %q of a part has a slash", name)
		}
		parts["other."+name] = part
	}
	maps.DeleteFunc(parts, func(_ string, part Stateful) bool { return isNil(part) })
	if len(parts) > 0 {
		parts["random"] = generatorState{}
	}
	if !isNil(c.Model) {
		parts["model"] = modelState{c.Model}
	}
	if len(parts) == 0 {
		return nil, errors.New("the Checkpoint has no parts")
	}
	return parts, nil
}

// Save writes a file whose name ends in .safetensors. The file appears whole or not at all, so a crash leaves the
// checkpoint before it. Call it between steps: gradients are not saved.
func (c Checkpoint) Save(path string) error {
	parts, err := c.parts()
	if err == nil && !strings.HasSuffix(strings.ToLower(path), ".safetensors") {
		err = errors.New("a checkpoint's name must end in .safetensors")
	}
	tensors := map[string]*tensor.Tensor{}
	if err == nil {
		err = tensor.Catch(func() {
			for prefix, part := range parts {
				for name, t := range part.State() {
					tensors[prefix+"/"+name] = t
				}
			}
		})
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return tensor.SaveAll(path, tensors, tensor.Metadata(map[string]string{versionKey: strconv.Itoa(checkpointVersion)}))
}

// Load gives each part its state from a file, which may hold further parts. Build them as the saved ones were built.
// After an error none has changed, and errors.Is(err, fs.ErrNotExist) says that there is no checkpoint yet.
func (c Checkpoint) Load(path string) error {
	notes, err := tensor.LoadMetadata(path)
	if err != nil {
		return err
	}
	switch version, err := strconv.Atoi(notes[versionKey]); {
	case err != nil || version < 1:
		return fmt.Errorf("loading %s: it is not a checkpoint; for plain weights, give tensor.LoadAll's result to nn.SetParameters", path)
	case version > checkpointVersion:
		return fmt.Errorf("loading %s: it is a checkpoint of version %d, and this weft reads up to %d; upgrade weft", path, version, checkpointVersion)
	}
	tensors, err := tensor.On(tensor.CPU).LoadAll(path)
	if err != nil {
		return err
	}
	if err := c.restore(tensors); err != nil {
		return fmt.Errorf("loading %s: %w", path, err)
	}
	return nil
}

func (c Checkpoint) restore(tensors map[string]*tensor.Tensor) error {
	parts, err := c.parts()
	if err != nil {
		return err
	}
	saved := map[string]map[string]*tensor.Tensor{}
	for full, t := range tensors {
		prefix, name, _ := strings.Cut(full, "/")
		if saved[prefix] == nil {
			saved[prefix] = map[string]*tensor.Tensor{}
		}
		saved[prefix][name] = t
	}
	// Sorted, the model comes before the optimiser, which may look at its parameters.
	names, before := slices.Sorted(maps.Keys(parts)), map[string]map[string]*tensor.Tensor{}
	for _, name := range names {
		if before[name] = parts[name].State(); saved[name] == nil && len(before[name]) > 0 {
			return fmt.Errorf("it has no %s; it holds %.200s", name, strings.Join(slices.Sorted(maps.Keys(saved)), ", "))
		}
	}
	for i, name := range names {
		if err := parts[name].SetState(saved[name]); err != nil {
			for _, changed := range names[:i] {
				err = errors.Join(err, parts[changed].SetState(before[changed]))
			}
			return fmt.Errorf("the %s: %w", name, err)
		}
	}
	return nil
}

type modelState struct{ Model }

func (m modelState) State() map[string]*tensor.Tensor { return snapshot(weights(m.Model)) }

func (m modelState) SetState(state map[string]*tensor.Tensor) error {
	return restore(weights(m.Model), state)
}

// generatorState is the generator behind Rand and Randn.
type generatorState struct{}

func (generatorState) State() map[string]*tensor.Tensor {
	if !tensor.CurrentRandomState().Seeded {
		tensor.Seed(rand.Int64()) // as arbitrary as the process's own seed, but one that can be written down
	}
	s := tensor.CurrentRandomState()
	return integers(map[string]int64{"seed": s.Seed, "draws": int64(s.Draws)})
}

func (generatorState) SetState(state map[string]*tensor.Tensor) error {
	if err := sameForm(integers(map[string]int64{"seed": 0, "draws": 0}), state); err != nil {
		return err
	}
	tensor.RandomState{Seeded: true, Seed: integer(state["seed"]), Draws: uint64(integer(state["draws"]))}.Restore()
	return nil
}

// isNil sees through an interface, since a nil *LossScaler is how a run in BFloat16 says that it has none.
func isNil(part any) bool {
	v := reflect.ValueOf(part)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
