// Package version names this build of weft.
package version

// Module is weft's module path.
const Module = "github.com/weft/weft"

// Number is the release that this source belongs to. Measured results carry it.
const Number = "0.3.0"
