package evidence

// Noted reports whether any label has been noted since the last Take. If none has, only plain Go ran.
func Noted() bool {
	ledger.Lock()
	defer ledger.Unlock()
	return len(ledger.record.Labels) > 0
}
