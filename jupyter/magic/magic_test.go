package magic_test

import (
	"fmt"

	"github.com/weft/weft/jupyter/magic"
)

func ExampleCommand() {
	text, last := magic.Command([]string{`//gonb:%env GREETING \`, `"good \"day\""`, "x := 1"}, 0)
	fmt.Printf("%q, to line %d\n", magic.Words(text), last)
	// Output: ["%env" "GREETING" "good \"day\""], to line 1
}
