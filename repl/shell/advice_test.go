package shell_test

import "testing"

func TestHabitsFromPythonGetAdvice(t *testing.T) {
	s := start(t)
	s.expect("x := tensor.Ones(2)\nvar k *cudakern.Kernel", "")
	for text, advice := range map[string]string{
		"exit": ":quit", "quit()": ":quit", "help": ":help",
		"x + x": `x\.Mul`, "2 * x": `x\.Mul`, "x / 2.5": `x\.Mul`, "-x": `x\.Mul`, "x[0]": "Index", "x[1:]": "Slice",
		"len(x)": "Shape", "for range x {}": "Shape", "2 ** 3": `math\.Pow`, "x, x": "Println", "math.MaxUint64": `uint64\(`,
		"if true {\n}\nelse {\n}": `\} else \{`, "y := x\n\t.Sum()": "the dot",
		"__global__ void f(float* x) { *x = 1; }": ":cuda", "#include <stdio.h>": ":cuda", "f<<<1, 32>>>(x)": "Launch", "k(x)": "Launch",
		"k.Launch(1, 32, x)": `Grid\(blocks`,
	} {
		s.expect(text, "! [^\n]*; [^\n]*"+advice+".*")
	}
	s.expect(`"a" - "b"`, "! [^;]*")
}
