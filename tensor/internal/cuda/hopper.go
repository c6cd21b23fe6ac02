package cuda

import "github.com/weft/weft/gpu/driver"

// hopper reports whether the device can run a Recipe that is marked Hopper. Later cards have no wgmma.
func (b *Backend) hopper() bool {
	_, maps := b.Device.(driver.TensorMapper)
	return maps && b.Target == "sm_90"
}

// addTensorMap appends the argument that a kernel declares as `const __grid_constant__ TensorMap`. A map is only a
// description, so one that is remembered cannot go stale.
func (b *Backend) addTensorMap(args *driver.Args, t driver.Tiling) error {
	m, err := b.maps.get(t, func() (*driver.TensorMap, error) {
		m, err := b.Device.(driver.TensorMapper).TensorMap(t)
		return &m, err
	})
	if err == nil {
		args.AddTensorMap(m)
	}
	return err
}
