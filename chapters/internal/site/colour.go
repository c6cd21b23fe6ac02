package site

import (
	"go/scanner"
	"go/token"
	"html"
	"slices"
	"strings"
)

var cudaWords = strings.Fields(`__global__ __device__ __host__ __shared__ __constant__ __restrict__ template typename class enum
	namespace using constexpr extern static inline volatile void while do sizeof auto unsigned`)

// colour marks up Go or CUDA C++, whose tokens are near enough Go's. The book's kernels are in raw strings, so those
// are coloured as code.
func colour(source string) string {
	source = strings.ReplaceAll(source, "\r", "")
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var out strings.Builder
	for done := 0; ; {
		pos, tok, text := s.Scan()
		class, inner := "", html.EscapeString(text)
		switch {
		case tok == token.EOF:
			return out.String() + html.EscapeString(source[done:])
		case tok == token.STRING && text[0] == '`' && strings.Contains(text, "\n"):
			class, inner = "", "`"+colour(strings.Trim(text, "`"))+text[len(strings.TrimSuffix(text, "`")):]
		case tok == token.STRING || tok == token.CHAR:
			class = "s"
		case tok == token.COMMENT:
			class = "c"
		case tok == token.INT || tok == token.FLOAT:
			class = "n"
		case tok.IsKeyword() || slices.Contains(cudaWords, text):
			class = "k"
		default:
			continue
		}
		if class != "" {
			inner = `<span class="` + class + `">` + inner + "</span>"
		}
		out.WriteString(html.EscapeString(source[done:file.Offset(pos)]) + inner)
		done = file.Offset(pos) + len(text)
	}
}
