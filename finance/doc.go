// Package finance prices options and bonds and measures risk, on any device, in float32 or float64.
//
// Rates and volatilities are fractions for a year, so 0.05 is 5%, and times are in years. An input of type any is a
// Go number, a slice of them or a *tensor.Tensor, and inputs broadcast. The arithmetic is in float32 if the float
// tensors among them are no wider, and otherwise in float64. Results are differentiable in those tensors.
//
// A row of a tensor that makes no sense, such as a negative volatility, gives NaN and does not spoil the other rows or
// their gradients. Misuse panics with a *tensor.Error. Files return errors.
//
// Read option.go, greeks.go and implied.go; then prices.go and volatility.go; path.go, models.go, payoffs.go,
// montecarlo.go and sensitivity.go; and bond.go, flows.go and tail.go.
package finance
