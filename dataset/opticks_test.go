package dataset_test

import (
	"fmt"

	"github.com/weft/weft/dataset"
	"github.com/weft/weft/tensor"
)

func ExampleSplitOpticks() {
	alphabet, train, test := dataset.SplitOpticks()
	fmt.Println(len(alphabet), train.Len(), test.Len())
	fmt.Printf("%q\n", alphabet.Decode(train.Slice(0, 0, 25)))
	fmt.Println(alphabet.Decode(train)+alphabet.Decode(test) == dataset.Opticks())
	// Output:
	// 91 510210 56690
	// "OPTICKS:\n\nOR, A\n\nTREATISE"
	// true
}

func ExampleAlphabet() {
	alphabet := dataset.NewAlphabet("phænomena")
	fmt.Println(string(alphabet), alphabet.Encode("mæn").Int64s())
	fmt.Println(tensor.Catch(func() { alphabet.Encode("pen!") }))
	fmt.Println(tensor.Catch(func() { alphabet.Decode(tensor.New([]int{8})) }))
	// Output:
	// aehmnopæ [3 7 4]
	// Encode: '!', at byte 3, is not in the alphabet
	// Decode: symbol 8 is not in an alphabet of 8
}
