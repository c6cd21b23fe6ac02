package cuda

import (
	"errors"
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// FusesProducts reports whether MatMul does a Fusion in a type.
func (*Backend) FusesProducts(d graph.DType) bool { return d.IsFloat() }

// MatMul queues a batch of matrix products, on the kernel that suits the card and the shape.
func (b *Backend) MatMul(p *graph.Product) error {
	return b.multiply(p, func(q problem) *plan {
		chosen, _ := b.plans.get(q, func() (*plan, error) { return b.card().choose(q).plan(q), nil })
		return chosen
	})
}

func (b *Backend) multiply(p *graph.Product, choose func(problem) *plan) (err error) {
	defer runtime.KeepAlive(p)
	args := productArgs{m: p.M, n: p.N, k: p.K, batches: p.Batch, c: p.C.Ptr}
	args.a, args.b = operands(p)
	if p.Bias.Buffer != nil {
		args.bias = Address(p.Bias, p.DType.Class())
	}
	if p.Activation > graph.GELU {
		args.slopeIn = p.Slope.Ptr
	} else if p.Slope != nil {
		args.slopeOut = p.Slope.Ptr
	}
	if p.N == 1 && args.bias == 0 && !p.WantTotals {
		// A row and a column lie alike in memory, so the vector can go on the left, where wgmma wastes less on it.
		args.m, args.n, args.a, args.b = p.N, p.M, args.b, args.a
	}
	plan := choose(problem{p.Batch, args.m, args.n, p.K, p.DType, p.Result, p.Activation, args.bias != 0, p.TF32, p.WantTotals, args.a.order, args.b.order})
	if args.share = plan.share; plan.totals {
		if p.Totals, err = b.Alloc(p.N * p.Result.Size()); err != nil {
			return err
		}
		args.totals = p.Totals.Ptr
	}

	var borrowed []block
	defer func() {
		for _, scratch := range borrowed {
			err = errors.Join(err, b.giveBack(scratch))
		}
	}()
	for _, o := range []*operand{&args.a, &args.b} {
		if plan.takes(o.order) {
			continue
		}
		o.alongK = o.alongK || plan.onlyAlongK()
		copied, err := b.pad(p, o)
		if err != nil {
			return err
		}
		borrowed = append(borrowed, copied)
	}
	if plan.splits == 1 {
		return b.launchProduct(plan, &args)
	}

	// Each share's results, and then each share's totals.
	results, totals, size := p.Batch*p.M*p.N, flag(plan.totals)*p.N, p.DType.Class().Size()
	shares, err := b.borrow(plan.splits * (results + totals) * size)
	if err != nil {
		return err
	}
	borrowed = append(borrowed, shares)
	first := args
	first.c, first.bias, first.slopeIn, first.slopeOut = shares.ptr, 0, 0, 0
	if plan.totals {
		first.totals = shares.ptr + driver.Ptr(plan.splits*results*size)
	}
	if err := b.launchProduct(plan, &first); err != nil {
		return err
	}
	args.a.start, args.b.start = 0, 0
	l := line(ceil((results+totals)/plan.width, threads), threads)
	args.addTo(&l.Args)
	l.Args.AddPtr(shares.ptr)
	l.Args.AddBits(uint64(plan.splits), 4)
	return b.launchRecipe(plan.finish, l)
}

func (b *Backend) launchProduct(plan *plan, args *productArgs) error {
	l := line(plan.tiles, plan.threads)
	if plan.rung == wgmma {
		return b.launchPersistent(plan, args, l)
	}
	if plan.rung == naive || plan.rung == coalesced || plan.rung == shared {
		l.Block = driver.Dim{X: 32, Y: 32, Z: 1}
	}
	args.addTo(&l.Args)
	return b.launchRecipe(plan.main, l)
}

// launchPersistent queues matmul_wgmma.cu.
func (b *Backend) launchPersistent(plan *plan, args *productArgs, l driver.Launch) error {
	l.Grid.X = min(plan.tiles, b.card().multiprocessors/plan.cluster) * plan.cluster
	l.Args = driver.Args{Data: make([]byte, 0, 704), Offsets: make([]int, 0, 7)}
	args.addTo(&l.Args)
	l.Args.AddBits(uint64(plan.tiles), 4)
	panels := func(o *operand, boxRows int) driver.Tiling {
		count, length, between, _ := o.rows(args.k)
		t := driver.Tiling{
			Base: o.start, ElementSize: 128 / plan.depth, TF32: plan.onlyAlongK(), Rank: 3,
			Sizes: [5]int{length, count, args.batches}, Strides: [5]int{1, *between, o.batch}, Box: [5]int{plan.depth, boxRows, 1},
		}
		if o.batch == 0 {
			t.Sizes[2], t.Strides[2] = 1, *between
		}
		return t
	}
	size := plan.stored.Size()
	outbox := func(start driver.Ptr) driver.Tiling {
		return driver.Tiling{
			Base: start, ElementSize: size, Rank: 3,
			Sizes: [5]int{args.n, args.m, args.batches * plan.splits}, Strides: [5]int{1, args.n, args.m * args.n}, Box: [5]int{128 / size, 16, 1},
		}
	}
	for _, t := range [...]driver.Tiling{panels(&args.a, plan.rowsOfA), panels(&args.b, 64/plan.cluster), outbox(args.c), outbox(args.slopeIn | args.slopeOut)} {
		if t.Base == 0 || t.Strides[1]*t.ElementSize%16 != 0 {
			l.Args.AddTensorMap(&driver.TensorMap{}) // the kernel does not use it
		} else if err := b.addTensorMap(&l.Args, t); err != nil {
			return err
		}
	}
	return b.launchRecipe(plan.main, l)
}

// pad queues a copy of an operand to scratch memory, in aligned rows of whole vectors, and points o at that.
func (b *Backend) pad(p *graph.Product, o *operand) (block, error) {
	size, batches := p.DType.Size(), p.Batch
	if o.batch == 0 {
		batches = 1
	}
	count, length, between, along := o.rows(p.K)
	unit := max(16/size, 4)
	if length*size >= 1024 {
		unit = 128 / size // whole cache lines, where they add little
	}
	padded := ceil(length, unit) * unit
	scratch, err := b.borrow(batches * count * padded * size)
	if err != nil {
		return scratch, err
	}
	stretch := 128 * max(4/size, 1) // kStretch in matmul_pad.cu
	l := line(ceil(batches*count, threads/32)*ceil(padded, stretch), threads)
	l.Args.AddPtr(o.start)
	for _, stride := range [...]int{o.batch, *between, *along} {
		l.Args.AddBits(uint64(stride), 8)
	}
	for _, n := range [...]int{batches, count, length, padded} {
		l.Args.AddBits(uint64(n), 4)
	}
	l.Args.AddPtr(scratch.ptr)
	if err := b.launchRecipe(Recipe{Name: "matmul_pad", Element: p.DType}, l); err != nil {
		return block{}, errors.Join(err, b.giveBack(scratch))
	}
	o.start, *between, *along = scratch.ptr, padded, 1
	if o.batch != 0 {
		o.batch = count * padded
	}
	return scratch, nil
}
