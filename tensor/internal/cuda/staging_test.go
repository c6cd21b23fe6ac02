package cuda

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/gpu/driver"
)

// board is a card that has memory and can only copy.
type board struct {
	driver.Device
	memory []byte
	copies atomic.Int64
}

var errOffTheBoard = errors.New("past the end of memory")

func (*board) Properties() driver.Properties     { return driver.Properties{} }
func (*board) AllocPinned(n int) ([]byte, error) { return make([]byte, n), nil }

func (b *board) Upload(dst driver.Ptr, src []byte, _ driver.Stream) error {
	return b.copied(copy(b.memory[dst:], src), src)
}

func (b *board) Download(dst []byte, src driver.Ptr, _ driver.Stream) error {
	return b.copied(copy(dst, b.memory[src:]), dst)
}

func (b *board) copied(n int, host []byte) error {
	if b.copies.Add(1); n < len(host) {
		return errOffTheBoard
	}
	return nil
}

func TestStagedCopiesArriveWhole(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(stagingCores))
	const room = 12 * stagedPiece
	sizes := []int{0, smallestStage - 1, smallestStage, smallestStage + direct, room - 7}
	card := &board{memory: make([]byte, len(sizes)*room)}
	s := &staging{device: card}
	var users sync.WaitGroup
	for i, size := range sizes {
		users.Go(func() {
			sent, back, at := make([]byte, size), make([]byte, size), i*room+3
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(sent) // it never fails
			err := errors.Join(s.upload(driver.Ptr(at), sent), s.download(back, driver.Ptr(at)))
			if err != nil || !bytes.Equal(card.memory[at:at+size], sent) || !bytes.Equal(back, sent) || card.memory[at+size] != 0 {
				t.Errorf("%d bytes were changed on the way: %v", size, err)
			}
		})
	}
	if users.Wait(); card.copies.Load() < 2*room/stagedPiece {
		t.Errorf("only %d copies were made, so none was in pieces", card.copies.Load())
	}
	if err := s.download(make([]byte, smallestStage+1), driver.Ptr(len(card.memory)-smallestStage)); !errors.Is(err, errOffTheBoard) {
		t.Errorf("the last piece's error became %v", err)
	}
}
