package evidence

// During runs f and returns what was noted meanwhile, as Take would. The ledger keeps that, and what it held before.
func During(f func()) (r Record) {
	ledger.Lock()
	before := ledger.record
	ledger.record, ledger.seen = Record{}, nil
	ledger.Unlock()
	defer func() {
		r = Take()
		before.Note()
		r.Note()
	}()
	f()
	return r
}

// Note enters the record in the ledger, for code that hands on a result which was computed earlier.
func (r Record) Note() {
	if r.refused {
		NoteRefusal()
	}
	for _, l := range r.Labels {
		Note(l)
	}
	for i := range r.Kernels {
		NoteKernel(&r.Kernels[i])
	}
}
