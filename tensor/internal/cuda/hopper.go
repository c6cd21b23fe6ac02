package cuda

import (
	"sync"

	"github.com/weft/weft/gpu/driver"
)

// hopper reports whether the device can run a Recipe that is marked Hopper. Later cards have no wgmma.
func (b *Backend) hopper() bool {
	_, maps := b.Device.(driver.TensorMapper)
	return maps && b.Target == "sm_90"
}

// tensorMaps remembers encoded maps, since a program's loop meets the same buffers and shapes again. A map is only a
// description, so it cannot go stale.
type tensorMaps struct {
	sync.Mutex
	known map[driver.Tiling]*driver.TensorMap
}

const maxTensorMaps = 1 << 13

// addTensorMap appends the argument that a kernel declares as `const __grid_constant__ TensorMap`.
func (b *Backend) addTensorMap(args *driver.Args, t driver.Tiling) error {
	b.maps.Lock()
	defer b.maps.Unlock()
	m := b.maps.known[t]
	if m == nil {
		made, err := b.Device.(driver.TensorMapper).TensorMap(t)
		if err != nil {
			return err
		}
		if b.maps.known == nil || len(b.maps.known) == maxTensorMaps {
			b.maps.known = map[driver.Tiling]*driver.TensorMap{}
		}
		m = &made
		b.maps.known[t] = m
	}
	args.AddTensorMap(m)
	return nil
}
