package nn

import (
	"slices"

	"github.com/weft/weft/tensor"
)

// Cache is what one attention layer remembers of the positions that it has seen, so that generating a token costs
// one pass over them and no more. The zero Cache is empty. Adding to it copies what it holds only when that has
// grown by half. A copy of a Cache goes its own way, as a Prefix does.
type Cache struct {
	held *tensor.Tensor // [… heads positions size]; copies share the handle, so it is replaced and never Set
}

// Len returns how many positions the cache holds, which is the number of the next.
func (c *Cache) Len() int {
	if tensor.Watch(&c.held); c.held == nil {
		return 0
	}
	return c.held.Dim(-2)
}

// Held returns the cache's contents, [… heads positions size], or nil if it has had none. SelfAttention keeps the
// keys' heads and then the values'; LatentAttention keeps the latent as one head.
func (c *Cache) Held() *tensor.Tensor {
	if tensor.Watch(&c.held); c.held == nil {
		return nil
	}
	return c.held.Slice(-2, 0, c.Len())
}

// Append adds positions, [… heads positions size], and returns all that the cache then holds.
func (c *Cache) Append(x *tensor.Tensor) *tensor.Tensor {
	if c == nil {
		fail("Cache", "the cache is nil; make one for each layer with new(nn.Cache)")
	}
	switch tensor.Watch(&c.held); {
	case c.held == nil:
		c.held = x.Slice(-2, 0, 0)
	case !slices.Equal(c.held.Slice(-2, 0, 0).Shape(), x.Slice(-2, 0, 0).Shape()) || c.held.DType() != x.DType():
		fail("Cache", "it holds %v %v and was given %v %v; another batch, type or layer needs a new cache",
			c.held.DType(), c.held.Shape(), x.DType(), x.Shape())
	}
	c.held = c.held.Append(-2, x)
	return c.Held()
}

// Prefix returns a cache of the first n positions, which goes its own way from there: for trying several
// continuations of one prompt, or taking tokens back.
func (c *Cache) Prefix(n int) *Cache {
	if n < 0 || n > c.Len() {
		fail("Prefix", "%d positions of a cache that holds %d", n, c.Len())
	}
	if n == 0 {
		return new(Cache)
	}
	return &Cache{c.held.Slice(-2, 0, n)}
}
