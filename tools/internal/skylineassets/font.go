package main

import (
	"cmp"
	"encoding/binary"
	"image"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// The font's measures, in units of which em are its size.
const (
	em           = 1024
	stepX, stepY = 58, 72
	penRadius    = 72
	penCorner    = 30
	sideBearing  = 40
	spaceWidth   = 330
	ascent       = 900
	descent      = -200
	widest       = 1000
)

// sweep returns the outline, clockwise, that an eight-sided pen covers between two points.
func sweep(from, to image.Point) []image.Point {
	const long, short = penRadius, penRadius - penCorner
	pen := []image.Point{{-short, long}, {short, long}, {long, short}, {long, -short}, {short, -long}, {-short, -long}, {-long, -short}, {-long, short}}
	way := to.Sub(from)
	var outline []image.Point
	for i, corner := range pen {
		// Each side of the pen belongs to the end that it faces.
		next := pen[(i+1)%len(pen)]
		end := from
		if side := next.Sub(corner); side.X*way.Y-side.Y*way.X > 0 {
			end = to
		}
		outline = append(outline, end.Add(corner), end.Add(next))
	}
	return slices.Compact(outline)
}

// outlines returns a letter's contours and its width.
func outlines(strokes string) (contours [][]image.Point, advance int) {
	advance = spaceWidth * (1 - min(len(strokes), 1))
	for stroke := range strings.SplitSeq(strokes, ",") {
		var points []image.Point
		for digits := range strings.FieldsSeq(stroke) {
			p := image.Pt(int(digits[0]-'0')*stepX+penRadius+sideBearing, int(digits[1]-'0')*stepY+penRadius)
			points, advance = append(points, p), max(advance, p.X+penRadius+sideBearing)
		}
		for i := 1; i < len(points); i++ {
			contours = append(contours, sweep(points[i-1], points[i]))
		}
	}
	return contours, advance
}

// words encodes numbers of 16 bits.
func words(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint16(data, uint16(n))
	}
	return data
}

// glyph encodes contours for TrueType's table glyf.
func glyph(contours [][]image.Point) []byte {
	if len(contours) == 0 {
		return nil
	}
	points := slices.Concat(contours...)
	data := words(len(contours), sideBearing, 0, widest, ascent)
	count := 0
	for _, contour := range contours {
		count += len(contour)
		data = append(data, words(count-1)...)
	}
	const onCurve = 1
	data = slices.Concat(data, words(0), slices.Repeat([]byte{onCurve}, count))
	var xs, ys []int
	var last image.Point
	for _, p := range points {
		xs, ys, last = append(xs, p.X-last.X), append(ys, p.Y-last.Y), p
	}
	return padded(slices.Concat(data, words(xs...), words(ys...)))
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }

// characterMap encodes the table cmap, in its format 12. Small letters are drawn as capitals.
func characterMap(chars []rune) []byte {
	var groups [][2]int
	for i, char := range chars {
		groups = append(groups, [2]int{int(char), i + 1})
		if small := unicode.ToLower(char); small != char {
			groups = append(groups, [2]int{int(small), i + 1})
		}
	}
	slices.SortFunc(groups, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	data := words(0, 1, 3, 10, 0, 12, 12, 0, 0, 16+12*len(groups), 0, 0, 0, len(groups))
	for _, group := range groups {
		data = append(data, words(0, group[0], 0, group[0], 0, group[1])...)
	}
	return data
}

// fontFile returns a TrueType file with the tables that drawing needs.
func fontFile() []byte {
	chars := slices.Sorted(maps.Keys(letters()))
	glyphs, places, widths := []byte{}, words(0, 0), words(spaceWidth, 0)
	for _, char := range chars {
		contours, advance := outlines(letters()[char])
		glyphs = append(glyphs, glyph(contours)...)
		places, widths = append(places, words(len(glyphs)/2)...), append(widths, words(advance, sideBearing)...)
	}
	count := len(chars) + 1
	tables := map[string][]byte{
		"cmap": characterMap(chars), "glyf": glyphs, "loca": places, "hmtx": widths, "name": words(0, 0, 6),
		"head": words(1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, em, 0, 0, 0, 0, 0, 0, 0, 0, 0, descent, widest, ascent, 0, 8, 2, 0, 0),
		"hhea": words(1, 0, ascent, descent, 0, widest, 0, 0, widest, 1, 0, 0, 0, 0, 0, 0, 0, count),
		"maxp": words(1, 0, count, 256, 32, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0),
		"post": append(words(3, 0), make([]byte, 28)...),
	}
	depth := bits.Len(uint(len(tables))) - 1
	directory, body := words(1, 0, len(tables), 16<<depth, depth, 16*len(tables)-16<<depth), []byte{}
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		table, sum := padded(tables[tag]), uint32(0)
		for word := range slices.Chunk(table, 4) {
			sum += binary.BigEndian.Uint32(word)
		}
		directory = binary.BigEndian.AppendUint32(append(directory, tag...), sum)
		directory = append(directory, words(0, 12+16*len(tables)+len(body), 0, len(tables[tag]))...)
		body = append(body, table...)
	}
	return append(directory, body...)
}
