package main

// windows defines the statistics of sliding windows.
func windows(t *target) {
	for _, d := range floats {
		for _, name := range []string{"Sum", "Mean", "Deviation"} {
			t.loop("Window"+name+d.name, "Window"+name+"[graph."+d.name+"]", 8, func(l *turn) {
				y := windowStatistic(l, d, name)
				y = l.leave(y.only(y.sub(y).eq(0))) // an infinity is missing, as NaN is
				switch z := l.element("z", d.size); {
				case d == f64:
					y.store(z)
				case l.wide():
					y.halved(l.VCVTPD2PS, z)
				default:
					y.halved(l.VCVTPD2PSY, z)
				}
			})
		}
	}
}

// windowStatistic works in float64, and measures each element from the window's last, so that little cancels.
func windowStatistic(l *turn, d dtype, name string) vec {
	window, tap := l.pointers["b"], l.GP64()
	read := func() vec {
		if d == f32 {
			return l.widen(l.VCVTPS2PD, at(tap), 4)
		}
		return l.load(at(tap))
	}
	l.LEAQ(l.element("a", d.size), tap)
	anchor, sum, squares := read(), l.vec(0).copy(), l.vec(0).copy()
	l.repeat(l.clone(at(window)), func() {
		l.SUBQ(number(d.size), tap)
		gap := read().sub(anchor)
		if sum.set(sum.add(gap)); name == "Deviation" {
			squares.update(l.VFMADD231PD, gap, gap)
		}
	})
	count := l.broadcast(at(window).Offset(8))
	switch name {
	case "Sum":
		return anchor.mul(count).add(sum)
	case "Mean":
		return sum.div(count).add(anchor)
	}
	return squares.mul(count).sub(sum.mul(sum)).atLeast(0).div(l.broadcast(at(window).Offset(16))).sqrt()
}
