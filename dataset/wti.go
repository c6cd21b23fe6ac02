package dataset

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the data
	"io"
)

//go:embed wti.csv.gz
var wtiFile []byte

// WTI returns the daily spot price of West Texas Intermediate crude oil, in dollars a barrel, from 2 January 1986 to
// 3 January 2019, as a CSV file for finance.ReadPrices. It has 8,611 rows, and 290 of them have no price.
//
// The data is the US Energy Information Administration's, and in the public domain. It is FRED's series DCOILWTICO,
// unchanged from the copy in Kevin Sheppard's arch package.
func WTI() io.Reader { return must(gzip.NewReader(bytes.NewReader(wtiFile))) }
