package cuda

import "sync"

// memo remembers what is slow to work out, since a program's loop meets the same shapes and buffers again. When it is
// full it starts afresh.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	known map[K]V
}

const maxRemembered = 1 << 13

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.known[key]
	if ok {
		return v, nil
	}
	v, err := work()
	if err != nil {
		return v, err
	}
	if m.known == nil || len(m.known) == maxRemembered {
		m.known = map[K]V{}
	}
	m.known[key] = v
	return v, nil
}
