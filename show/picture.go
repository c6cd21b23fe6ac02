package show

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// maxImages is how many images one call draws.
const maxImages = 256

// HeatMap draws a matrix as colours, with row 0 at the top and a key. A small one has its values written in.
func HeatMap(matrix any, options ...Option) {
	s := settle(options)
	values, shape := numbers("HeatMap", matrix)
	if len(shape) != 2 || len(values) == 0 {
		panic(misuse("HeatMap", "the values have shape %v: want [rows columns], with at least one of each", shape))
	}
	r, scale := raster{values, shape[0], shape[1], 1}, s.colourSpan(values)

	d := newDrawing(s.title)
	left := textWidth(strconv.Itoa(r.rows-1)) + 10
	if s.yLabel != "" {
		left += lineSpace + 4
	}
	// Cells are square unless that would leave a sliver.
	cell := min(44, 460/float64(r.columns), 380/float64(r.rows))
	top, width, height := d.bottom, max(cell*float64(r.columns), 44), max(cell*float64(r.rows), 44)
	d.image(r, left, top, width, height, scale, heat)
	centre := func(row, column int) (x, y float64) {
		return left + (float64(column)+0.5)*width/float64(r.columns), top + (float64(row)+0.5)*height/float64(r.rows)
	}
	for _, row := range indexTicks(r.rows, height/20) {
		_, y := centre(row, 0)
		d.text(left-6, y, "end", strconv.Itoa(row))
	}
	for _, column := range indexTicks(r.columns, width/40) {
		x, _ := centre(0, column)
		d.text(x, top+height+12, "middle", strconv.Itoa(column))
	}
	for i := 0; cell >= 36 && i < len(values); i++ {
		x, y := centre(i/r.columns, i%r.columns)
		fill := "#000"
		if scale.fraction(values[i]) < 0.6 {
			fill = "#fff"
		}
		label := figure(values[i])
		for digits := 3; len(label) > 5 && digits > 0; digits-- {
			label = short(values[i], digits)
		}
		d.printf(`<text x="%.1f" y="%.1f" text-anchor="middle" font-size="11" fill="%s">%s</text>`, x, y+4, fill, label)
	}
	d.key(left+width+16, top, height, scale)
	d.upright(top+height/2, s.yLabel)
	d.bottom = top + height + 22
	d.below(left+width/2, "middle", s.xLabel)
	d.below(left, "start", missingNote(values))

	key := fmt.Sprintf("%d × %d, from %s (blank) to %s (█)", r.rows, r.columns, figure(scale.lo), figure(scale.hi))
	Emit(Output{
		Text:   paragraph(s.title, strings.Join(r.shades(scale), "\n"), key),
		SVG:    d.finish(),
		Values: s.words("HeatMap") + describe(fmt.Sprint(shape), values),
	})
}

// indexTicks returns round indices below n, as many as there is room for.
func indexTicks(n int, room float64) (indices []int) {
	step := 1
	for i := 0; float64(n) > max(room, 1)*float64(step); i++ {
		step = step * [...]int{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, ...
	}
	for i := 0; i < n; i += step {
		indices = append(indices, i)
	}
	return indices
}

// key draws the scale of a heat map's colours.
func (d *drawing) key(x, top, height float64, scale span) {
	ramp := raster{rows: 64, columns: 1, channels: 1}
	for i := range ramp.rows {
		ramp.values = append(ramp.values, scale.at(1-float64(i)/float64(ramp.rows-1)))
	}
	d.image(ramp, x, top, 12, height, scale, heat)
	ticks := max(2, min(4, int(height/20)), int(height/60)) // a map of few rows has room for few
	for _, t := range newAxis(scale, false, 0, ticks).ticks {
		d.text(x+17, top+(1-t.at)*height, "start", t.label)
	}
}

func (s settings) colourSpan(values []float64) span {
	if s.span != nil {
		return *s.span
	}
	return nothing.cover(values...).opened()
}

func missingNote(values []float64) string {
	for _, x := range values {
		if !finite(x) {
			return "red: NaN or infinite"
		}
	}
	return ""
}

// Images draws pictures side by side: one of shape [height width], several of [n height width], or coloured ones of
// [n height width 3]. The lowest value of all is black and the highest white. Names gives their captions.
func Images(images any, options ...Option) {
	s := settle(options)
	values, shape := numbers("Images", images)
	if len(shape) > 0 && shape[0] == 0 { // such as a perfect model's mistakes
		Emit(Output{Text: paragraph(s.title, "(no images)")})
		return
	}
	all := rasters(values, shape)
	s.checkNames("Images", len(all), "images")
	if s.names == nil {
		s.names = make([]string, len(all))
	}
	var more string
	if len(all) > maxImages {
		all, more = all[:maxImages], fmt.Sprintf("… %d more images", len(all)-maxImages)
	}
	scale, first := s.colourSpan(values), all[0]

	const gap = 8
	longest := float64(max(first.rows, first.columns))
	side := min(max(longest*2, 72), 312)
	if len(all) == 1 {
		side = min(max(longest, 160), 480)
	}
	width, height := max(side*float64(first.columns)/longest, 4), max(side*float64(first.rows)/longest, 4)
	across := int(pageWidth / (width + gap))
	d := newDrawing(s.title)
	for start := 0; start < len(all); start += across {
		below := float64(gap)
		for i, r := range all[start:min(start+across, len(all))] {
			x := 2 + float64(i)*(width+gap)
			d.image(r, x, d.bottom, width, height, scale, grey)
			if name := s.names[start+i]; name != "" {
				d.text(x+width/2, d.bottom+height+11, "middle", clip(name, max(2, int((width+gap)/6))))
				below = gap + lineSpace
			}
		}
		d.bottom += height + below
	}
	d.below(2, "start", more)
	d.below(2, "start", missingNote(values))
	Emit(Output{
		Text:   paragraph(s.title, gallery(all, s.names, scale), more),
		SVG:    d.finish(),
		Values: s.words("Images") + describe(fmt.Sprint(shape), values),
	})
}

func rasters(values []float64, shape []int) (all []raster) {
	var r raster
	switch {
	case len(shape) == 2:
		r = raster{nil, shape[0], shape[1], 1}
	case len(shape) == 3:
		r = raster{nil, shape[1], shape[2], 1}
	case len(shape) == 4 && (shape[3] == 1 || shape[3] == 3):
		r = raster{nil, shape[1], shape[2], shape[3]}
	}
	size := r.rows * r.columns * r.channels
	if size == 0 {
		panic(misuse("Images", "the values have shape %v: want [height width], [n height width] or [n height width 3]", shape))
	}
	for ; len(values) > 0; values = values[size:] {
		r.values = values[:size]
		all = append(all, r)
	}
	return all
}

// gallery lays images out as text, as many across as fit in 80 columns.
func gallery(all []raster, names []string, scale span) string {
	var out, band []string
	for i, r := range all {
		block := r.shades(scale)
		width := len([]rune(block[0]))
		caption := clip(names[i], width)
		block = append(block, caption+strings.Repeat(" ", max(0, width-twwidth.Width(caption))))
		if i%max(1, 81/(width+1)) == 0 {
			out, band = append(out, band...), make([]string, len(block))
		}
		for j, row := range block {
			band[j] += row + " "
		}
	}
	return paragraph(append(out, band...)...)
}
