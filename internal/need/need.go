// Package need decides what a test does when the machine lacks something.
package need

import (
	"fmt"
	"os"
	"testing"
)

// Tool stops the test if err says that a tool is missing. That is a skip on a developer's machine and a failure in
// CI, which installs every tool.
func Tool(t testing.TB, err error) {
	t.Helper()
	stop(t, err, "CI", "a tool is missing (run `weft setup`)")
}

// Card stops the test if err says that there is no usable GPU. That is a skip, unless WEFT_NEED_CARD is set to make
// sure that a run on a GPU machine really tests the card.
func Card(t testing.TB, err error) {
	t.Helper()
	stop(t, err, "WEFT_NEED_CARD", "no usable GPU")
}

// Python returns the interpreter that WEFT_TEST_PYTHON names, which must have a package, or stops the test as Tool does.
func Python(t testing.TB, with string) string {
	t.Helper()
	python := os.Getenv("WEFT_TEST_PYTHON")
	if python == "" {
		stop(t, fmt.Errorf("set WEFT_TEST_PYTHON to a Python that has %s", with), "CI", "a tool is missing")
	}
	return python
}

func stop(t testing.TB, err error, strict, what string) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv(strict) != "":
		t.Fatalf("%s: %v", what, err)
	default:
		t.Skipf("%s: %v", what, err)
	}
}
