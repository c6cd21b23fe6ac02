package progress_test

import (
	"fmt"

	"github.com/weft/weft/progress"
)

func ExampleBar_Steps() {
	sum := 0
	for step := range progress.New("adding", 100).Steps { // the bar goes to standard error
		sum += step
	}
	fmt.Println(sum)
	// Output: 4950
}
