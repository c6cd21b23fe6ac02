package need

import "os"

// Soak returns how much a test of endurance is to do: the full amount if WEFT_SOAK is set, and otherwise what CI can afford.
func Soak(small, full int) int {
	if os.Getenv("WEFT_SOAK") != "" {
		return full
	}
	return small
}
