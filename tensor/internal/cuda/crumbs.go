package cuda

import "github.com/weft/weft/gpu/driver"

// crumbs cuts the smallest blocks, such as a loss or a sum, from pages of its own: the driver takes longer to give one
// than the op takes to run. Pages are kept for good, since even tens of thousands of crumbs come to little.
type crumbs struct {
	next, end driver.Ptr           // what is left of the last page
	spare     map[int][]driver.Ptr // by size
}

const (
	largestCrumb = 4 << 10
	crumbPage    = 1 << 20
)

// fresh returns memory that the allocator does not hold yet.
func (a *allocator) fresh(size int) (driver.Ptr, error) {
	c := &a.crumbs
	if a.exact || size > largestCrumb {
		return a.device.Alloc(size)
	}
	size = sizeClass(size) // which keeps the next one aligned
	if spare := c.spare[size]; len(spare) > 0 {
		c.spare[size] = spare[:len(spare)-1]
		return spare[len(spare)-1], nil
	}
	if c.end-c.next < driver.Ptr(size) {
		page, err := a.device.Alloc(crumbPage)
		if err != nil {
			return 0, err
		}
		c.next, c.end = page, page+crumbPage
	}
	c.next += driver.Ptr(size)
	return c.next - driver.Ptr(size), nil
}

// drop is the reverse of fresh.
func (a *allocator) drop(b block) error {
	if a.exact || b.size > largestCrumb {
		return a.device.Free(b.ptr)
	}
	if a.crumbs.spare == nil {
		a.crumbs.spare = map[int][]driver.Ptr{}
	}
	size := sizeClass(b.size)
	a.crumbs.spare[size] = append(a.crumbs.spare[size], b.ptr)
	return nil
}
