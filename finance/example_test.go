package finance_test

import (
	"fmt"
	"strings"

	"github.com/weft/weft/finance"
	"github.com/weft/weft/tensor"
)

func ExampleOption() {
	o := finance.Option{Type: finance.Call, Spot: 100, Strike: 100, Years: 1, Rate: 0.05, Vol: 0.2}
	fmt.Printf("%.6f %.6f %.4f\n", o.Price().Item(), o.Greeks().Gamma.Item(), o.ImpliedVol(10.45).Item())
	o.Type, o.Strike = finance.Put, []float64{90, 100, 110}
	fmt.Printf("%.4f\n", o.Price().Float64s())
	// Output:
	// 10.450584 0.018762 0.2000
	// [2.3101 5.5735 10.6753]
}

func ExampleOption_ImpliedVolErrors() {
	o := finance.Option{Type: finance.Call, Spot: 85.37, Strike: 75, Years: 0.6767, Rate: 0.043}
	fmt.Println(o.ImpliedVolErrors(11.73)[0])
	// Output: the price 11.73 is below the floor of 12.5209, by 0.791: no volatility makes the option so cheap
}

func ExampleReadPrices() {
	p, err := finance.ReadPrices(strings.NewReader(`Date,Close,Adj Close
2025-03-03,200,50
2025-03-04,null,null
2025-03-05,52.5,52.5
2025-03-06,51,51`))
	if err != nil {
		panic(err)
	}
	fmt.Println(p)
	fmt.Printf("%.4f\n", finance.RollingStd(finance.LogReturns(p.Close), 2).Float64s())
	// Output:
	// 3 prices from 2025-03-03 to 2025-03-06, from the column "Adj Close"; 1 row dropped, first line 3 (2025-03-04): no price ("null")
	// [NaN 0.0550]
}

func ExampleMonteCarlo() {
	mc := finance.MonteCarlo{Model: finance.GBM(100, 0.05, 0, 0.2), Years: 1, Steps: 12, Paths: 100_000, Seed: 1}
	fmt.Println(mc.Price(finance.Asian(finance.Call, 100)))
	gamma := mc.Sensitivity(finance.European(finance.Call, 100), "spot", "spot")
	fmt.Println(gamma, "by", gamma.Method)
	// Output:
	// 6.183 ± 0.027
	// 0.01907 ± 0.00024 by autodiff, then differences on the same draws, bump 4
}

func ExamplePayoff() {
	lookback := finance.Payoff{
		Start: func(p *finance.Path) { p.Set("lowest", p.Get("price")) },
		Step:  func(p *finance.Path) { p.Set("lowest", p.Get("lowest").Minimum(p.Get("price"))) },
		Pay:   func(p *finance.Path) *tensor.Tensor { return p.Get("price").Sub(p.Get("lowest")) },
	}
	mc := finance.MonteCarlo{Model: finance.GBM(100, 0.05, 0, 0.2), Years: 1, Steps: 12, Paths: 100_000, Antithetic: true}
	fmt.Println(mc.Price(lookback))
	// Output: 14.673 ± 0.027
}

func ExampleBond() {
	flows := finance.Bond{Face: 100, Coupon: 0.03, Years: 2, PerYear: 4}.Flows()
	fmt.Println(flows.Risk(0.03))
	fmt.Printf("%.10f\n", flows.ZSpread(0.03, 98).X.Item())
	// Output:
	// PV           100
	// DV01         0.01934153
	// Duration     1.934153
	// Macaulay     1.948659
	// Convexity    4.281797
	// 0.0104605249
}

func ExampleExpectedShortfall() {
	profits := tensor.Of(tensor.Float64).Linspace(-50, 49, 100)
	fmt.Printf("%.2f %.2f\n", finance.ValueAtRisk(profits, 0.95).Item(), finance.ExpectedShortfall(profits, 0.95).Item())
	// Output: 45.05 48.00
}
