package dataset

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the data
	"io"
	"strings"
	"sync"

	"github.com/weft/weft/tensor"
)

//go:embed opticks.txt.gz
var opticksFile []byte

// Opticks returns the text of Isaac Newton's "Opticks" (fourth edition, 1730), which is in the public domain.
//
// The transcription is by Suzanne Lybarger, steve harris, Josephine Paolucci and the Online Distributed Proofreading
// Team, as the Go distribution carries it. Their note above the title is left out.
func Opticks() string { return readOpticks() }

var readOpticks = sync.OnceValue(func() string {
	text := string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(opticksFile))))))
	return text[strings.Index(text, "OPTICKS:"):]
})

// SplitOpticks returns the characters of Opticks as Int64 symbols on the default device: the first nine tenths to train
// on, and the rest to test on.
func SplitOpticks() (alphabet Alphabet, train, test *tensor.Tensor) {
	alphabet = NewAlphabet(Opticks())
	all := alphabet.Encode(Opticks())
	cut := all.Len() / 10 * 9
	return alphabet, all.Slice(0, 0, cut), all.Slice(0, cut, all.Len())
}
