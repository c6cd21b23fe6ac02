package tensor

// RandomState is where the generator behind Rand and Randn stands, as a checkpoint would save it.
type RandomState struct {
	Seeded bool // Seed has been called; until then the seed differs in every process, and is not given here
	Seed   int64
	Draws  uint64 // how many tensors have been drawn
}

var processSeed = shared.seed

// CurrentRandomState returns where the generator behind Rand and Randn stands.
func CurrentRandomState() RandomState {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.seed == processSeed {
		return RandomState{Draws: shared.draws}
	}
	return RandomState{Seeded: true, Seed: int64(shared.seed), Draws: shared.draws}
}

// Restore puts that generator back where it stood.
func (s RandomState) Restore() {
	Unrepeatable("Restore", reseeds)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.seed, shared.draws = processSeed, s.Draws
	if s.Seeded {
		shared.seed = uint64(s.Seed)
	}
}
