package tensor

import (
	"testing"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/sim"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor/internal/cuda"
)

// tardy is a device that counts the launches which a card's driver might not have been given yet.
type tardy struct {
	driver.Device
	held int
}

type tardyModule struct {
	driver.Module
	device *tardy
}

type tardyFunction struct {
	driver.Function
	device *tardy
}

func (d *tardy) Flush() error { d.held = 0; return nil }

func (d *tardy) Load(image []byte) (driver.Module, error) {
	m, err := d.Device.Load(image)
	return tardyModule{m, d}, err
}

func (m tardyModule) Function(name string) (driver.Function, error) {
	f, err := m.Module.Function(name)
	return tardyFunction{f, m.device}, err
}

func (f tardyFunction) Launch(l driver.Launch) error {
	if f.device.held++; !l.Later {
		f.device.held = 0
	}
	return f.Function.Launch(l)
}

func TestAnotherLibrarysWorkFollowsEveryLaunch(t *testing.T) {
	device := &tardy{Device: sim.New()}
	b, err := cuda.New(device)
	need.Tool(t, err)
	defer gpus[CUDA].backend.Store(gpus[CUDA].backend.Swap(b))

	x := On(CUDA).Arange(4).Eval()
	if device.held == 0 {
		t.Fatal("no launch is held back, so this would test nothing")
	}
	loan, err := x.Lend(CUDA, true)
	if err != nil || device.held > 0 {
		t.Fatalf("Lend left %d launches held back, with error %v", device.held, err)
	}
	if FromPointer(loan.Ptr, Int64, 4).Add(1).Eval(); device.held > 0 {
		t.Error("a kernel that reads another library's memory is held back")
	}
	if err := loan.Return(); err != nil {
		t.Fatal(err)
	}
}
