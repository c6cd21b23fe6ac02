package cuda

import (
	"runtime"
	"sync"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/internal/parallel"
)

// staging makes large copies between the host and a card. A card reaches only pinned memory, so the driver passes any
// other through a pinned buffer of its own, on one core, at a quarter of the link's speed. Here several cores do so.
type staging struct {
	device driver.Device

	mu     sync.Mutex
	pinned []byte // a piece for each worker, kept for good
}

const (
	stagedPiece = 1 << 20
	// With fewer cores or bytes than these, the driver is as fast.
	stagingCores  = 8
	smallestStage = 3 * stagedPiece
	// direct is the bytes that the driver is left to copy first, so that only one core waits for the card's earlier work.
	direct = 4 << 10
)

func (s *staging) upload(dst driver.Ptr, src []byte) error {
	return s.copy(src, dst, func(host []byte, p driver.Ptr, via []byte) error {
		if via != nil {
			host = via[:copy(via, host)]
		}
		return s.device.Upload(p, host, nil)
	})
}

func (s *staging) download(dst []byte, src driver.Ptr) error {
	return s.copy(dst, src, func(host []byte, p driver.Ptr, via []byte) error {
		if via == nil {
			return s.device.Download(host, p, nil)
		}
		err := s.device.Download(via, p, nil)
		copy(host, via)
		return err
	})
}

// copy calls move for each piece, with the pinned memory to pass it through, or nil.
func (s *staging) copy(host []byte, p driver.Ptr, move func(host []byte, p driver.Ptr, via []byte) error) error {
	if len(host) < smallestStage || runtime.GOMAXPROCS(0) < stagingCores || s.device.Properties().Simulated {
		return move(host, p, nil)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err := move(host[:direct], p, nil)
	if err == nil && s.pinned == nil {
		s.pinned, err = s.device.AllocPinned(stagingCores * stagedPiece)
	}
	if err != nil {
		return err
	}
	host, p = host[direct:], p+direct
	return parallel.Pieces(len(host), stagedPiece, stagingCores, func(worker, start, end int) error {
		return move(host[start:end], p+driver.Ptr(start), s.pinned[worker*stagedPiece:][:end-start])
	})
}
