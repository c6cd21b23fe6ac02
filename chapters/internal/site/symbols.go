package site

import (
	"strings"
	"sync"
)

// symbols gives the MathML of each TeX command that takes no argument.
var symbols = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	add := func(opening, closing, pairs string) {
		for pair := range strings.FieldsSeq(pairs) {
			name, symbol, renamed := strings.Cut(pair, "=")
			if !renamed {
				symbol = name
			}
			table[`\`+name] = opening + symbol + closing
		}
	}
	add("<mi>", "</mi>", `alpha=α beta=β gamma=γ delta=δ epsilon=ϵ varepsilon=ε zeta=ζ eta=η theta=θ iota=ι kappa=κ lambda=λ mu=μ
		nu=ν xi=ξ pi=π rho=ρ sigma=σ tau=τ upsilon=υ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω ell=ℓ partial=∂`)
	add(`<mi mathvariant="normal">`, "</mi>", `Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ Omega=Ω infty=∞ nabla=∇
		top=⊤ intercal=⊺ prime=′ ldots=… dots=… cdots=⋯ vdots=⋮ ddots=⋱ % # _ &=&amp;`)
	add("<mo>", "</mo>", `times=× cdot=⋅ div=÷ pm=± mp=∓ circ=∘ odot=⊙ otimes=⊗ oplus=⊕ ast=∗ le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ lt=&lt;
		gt=&gt; ll=≪ gg=≫ approx=≈ sim=∼ simeq=≃ equiv=≡ propto=∝ in=∈ notin=∉ subset=⊂ cup=∪ cap=∩ to=→ rightarrow=→ leftarrow=←
		gets=← Rightarrow=⇒ implies=⟹ iff=⟺ mapsto=↦ mid=∣ forall=∀ exists=∃ bmod=mod mod int=∫ sum=∑ prod=∏`)
	add(fixed, "</mo>", `{ } lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ langle=⟨ rangle=⟩ |=‖ lVert=‖ rVert=‖ Vert=‖ lvert=| rvert=| vert=|`)
	add(`<mo movablelimits="true" lspace="0.1em" rspace="0.1em">`, "</mo>", "max min lim sup inf")
	add(`<mo lspace="0.1em" rspace="0.1em">`, "</mo>", "exp log ln sin cos tan tanh sinh cosh arg det")
	add(`<mspace width="`, `em"></mspace>`, ",=0.17 :=0.22 ;=0.28 !=0 quad=1 qquad=2")
	table[`\ `], table["~"] = table[`\;`], table[`\;`]
	for name := range strings.FieldsSeq("big Big bigg Bigg bigl bigr Bigl Bigr displaystyle textstyle limits nolimits") {
		table[`\`+name] = "" // sizes are left to the browser
	}
	return table
})

// fixed opens a bracket that keeps its size, as TeX's do unless they follow \left or \right.
const fixed = `<mo stretchy="false" lspace="0" rspace="0">`

var accents = map[string]string{
	`\bar`: "¯", `\overline`: "‾", `\hat`: "^", `\widehat`: "^", `\tilde`: "~", `\dot`: "˙", `\ddot`: "¨", `\vec`: "→",
}

// typefaces gives the style of each command whose argument is upright text.
var typefaces = map[string]string{
	`\text`: "", `\textrm`: "", `\mathrm`: "", `\operatorname`: "", `\textit`: "font-style:italic", `\mathit`: "font-style:italic",
	`\mathbf`: "font-weight:bold", `\textbf`: "font-weight:bold", `\mathsf`: "font-family:sans-serif",
	`\mathtt`: "font-family:monospace", `\texttt`: "font-family:monospace",
}

var alphabets = map[string]*strings.Replacer{
	`\mathbb`:  strings.NewReplacer("R", "ℝ", "N", "ℕ", "Z", "ℤ", "Q", "ℚ", "C", "ℂ", "P", "ℙ", "E", "𝔼", "1", "𝟙"),
	`\mathcal`: strings.NewReplacer("N", "𝒩", "L", "ℒ", "O", "𝒪", "V", "𝒱"),
}

// environments gives the brackets around each kind of table.
var environments = map[string][2]string{
	"matrix": {}, "aligned": {}, "pmatrix": {"(", ")"}, "bmatrix": {"[", "]"}, "vmatrix": {"|", "|"}, "cases": {"{", ""},
}
