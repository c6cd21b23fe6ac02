package site

import (
	"encoding/xml"
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaths(t *testing.T) {
	plain := regexp.MustCompile(`</?(mrow|math|mi|mn|mo|mtext)\b[^>]*>| style="[^"]*"`)
	for tex, want := range map[string]string{
		`\frac12 m`:                          "<mfrac>12</mfrac>m",
		`e^{-x^2/2}`:                         "<msup>e−<msup>x2</msup>/2</msup>",
		`2^24`:                               "<msup>22</msup>4",
		`\sum_{k=1}^n A_{ik}`:                "<munderover>∑k=1n</munderover><msub>Aik</msub>",
		`\sqrt[3]{a<b}`:                      "<mroot>a&lt;b3</mroot>",
		`\left(\sigma\right.`:                "(σ",
		`\begin{pmatrix}a&b\\c\end{pmatrix}`: "(<mtable><mtr><mtd>a</mtd><mtd>b</mtd></mtr><mtr><mtd>c</mtd></mtr></mtable>)",
	} {
		if got, err := mathML(tex, false); err != nil || plain.ReplaceAllString(got, "") != want {
			t.Errorf("%s gave %s, %v", tex, got, err)
		}
	}
	for _, tex := range []string{`\unheard`, `{x`, `x}`, `x^`, `\frac1`, `\left(`, `\text{a`, `\begin{cases}`, `\`} {
		if got, err := mathML(tex, false); err == nil {
			t.Errorf("%s gave %s", tex, got)
		}
	}
}

func TestMathsIsWellFormedOrRefused(t *testing.T) {
	pieces := strings.Fields(`{ } ^ _ ' & \\ < " x 1.5 \frac \sqrt [ ] \left \right ( . \text \bar \sum \begin{cases} \end{cases}`)
	rapid.Check(t, func(t *rapid.T) {
		got, err := mathML(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "tex"), " "), true)
		if bad := xml.Unmarshal([]byte(got), new(struct{})); err == nil && bad != nil {
			t.Errorf("%s: %v", got, bad)
		}
	})
}

func TestColourKeepsTheText(t *testing.T) {
	tags := regexp.MustCompile(`</?span[^>]*>`)
	pieces := []string{"`", "\n", `"`, "'", "//", "/*", "*/", "<script>", "func", "1e", "__global__", " ", "#", "é"}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "source"), "")
		if got := tags.ReplaceAllString(colour(source), ""); got != html.EscapeString(source) {
			t.Errorf("got %q", got)
		}
	})
}

func TestProse(t *testing.T) {
	p := newProse()
	got := p.render("[d](d-cpp.ipynb#Some-Part) `$a$` \\$5 and $x_1 *\ny_1*$, $\\odd$ for 5$")
	for _, want := range []string{`href="d-cpp.html#some-part"`, "<code>$a$</code> $5 and <math>", "<mo>∗</mo></mrow></math>", `<code>$\odd$</code> for 5$`} {
		if !strings.Contains(got, want) || len(p.problems) != 1 {
			t.Errorf("no %s in %s; %v", want, got, p.problems)
		}
	}
}
