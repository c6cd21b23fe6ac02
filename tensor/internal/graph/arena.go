package graph

// arena hands out short slices from one long one, which is used again once they are all done with.
type arena[T any] []T

// take returns n zeros.
func (a *arena[T]) take(n int) []T {
	used := len(*a)
	if used+n > cap(*a) {
		*a, used = make([]T, 0, 2*cap(*a)+n), 0 // earlier slices keep the old memory
	}
	*a = (*a)[:used+n]
	taken := (*a)[used : used+n : used+n]
	clear(taken)
	return taken
}

// emptied returns s with no elements, and with no pointers left in its memory.
func emptied[T any](s []T) []T {
	if len(s) > 0 {
		clear(s)
	}
	return s[:0]
}
