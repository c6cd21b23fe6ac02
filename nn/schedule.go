package nn

import "math"

// Schedule gives the factor by which an optimiser multiplies its Rate at each step, counted from 0.
type Schedule func(step int) float64

// Cosine falls from 1 to floor along half a wave, over so many steps, and stays there.
func Cosine(steps int, floor float64) Schedule {
	return falling("Cosine", steps, floor, func(done float64) float64 { return (1 + math.Cos(math.Pi*done)) / 2 })
}

// LinearDecay falls from 1 to floor in a straight line, over so many steps, and stays there.
func LinearDecay(steps int, floor float64) Schedule {
	return falling("LinearDecay", steps, floor, func(done float64) float64 { return 1 - done })
}

func falling(op string, steps int, floor float64, height func(done float64) float64) Schedule {
	if steps < 1 || !(floor >= 0) {
		fail(op, "%d steps and a floor of %v: there must be a step, and the floor may not be negative", steps, floor)
	}
	return func(step int) float64 { return floor + (1-floor)*height(min(1, float64(step)/float64(steps))) }
}

// StepDecay starts at 1, and is multiplied by a factor every so many steps.
func StepDecay(every int, factor float64) Schedule {
	if every < 1 || !(factor >= 0) {
		fail("StepDecay", "a factor of %v every %d steps: there must be a step, and the factor may not be negative", factor, every)
	}
	return func(step int) float64 { return math.Pow(factor, float64(step/every)) }
}

// Warmup rises to 1 in so many equal steps. Then another schedule starts, from its own step 0, or with nil it stays at 1.
func Warmup(steps int, then Schedule) Schedule {
	if steps < 0 {
		fail("Warmup", "%d steps: it may not be negative", steps)
	}
	return func(step int) float64 {
		switch {
		case step < steps:
			return float64(step+1) / float64(steps)
		case then == nil:
			return 1
		}
		return then(step - steps)
	}
}
