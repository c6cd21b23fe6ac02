package tensor

// OpNames lists the op table, for tests that must cover all of it.
func OpNames() (names []string) {
	for _, op := range table {
		names = append(names, op.Name)
	}
	return names
}

// Rehearse does what comes before a replay of the step's latest recording, and no more.
func Rehearse(c *Captured, in ...*Tensor) {
	arguments := make([]value, len(in))
	for i, t := range in {
		arguments[i] = t.capture("Rehearse")
	}
	if !c.variants[0].fits(c, arguments) {
		fail("Rehearse", "the arguments do not fit")
	}
	c.rehearse(c.variants[0], arguments)
}
