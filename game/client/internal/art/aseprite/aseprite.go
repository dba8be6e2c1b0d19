// Package aseprite reads and writes the JSON that Aseprite exports beside a sprite sheet.
package aseprite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// MaxFrames is the most frames that a sheet may have.
const MaxFrames = 4096

// Sheet is a whole file. What the game has no use for is left out.
type Sheet struct {
	Frames Frames `json:"frames"`
	Meta   Meta   `json:"meta"`
}

// Frames are in the order of the timeline. They are read from either form, Hash or Array, and
// written as an Array.
type Frames []Frame

// Frame is one drawing.
type Frame struct {
	Filename string `json:"filename"`
	// Frame is where it lies in the image, and Source where that part lay before it was trimmed.
	Frame      Rect `json:"frame"`
	Rotated    bool `json:"rotated"`
	Trimmed    bool `json:"trimmed"`
	Source     Rect `json:"spriteSourceSize"`
	SourceSize Size `json:"sourceSize"`
	// Duration is in milliseconds.
	Duration int32 `json:"duration"`
}

// Point is in pixels, with Y down.
type Point struct {
	X int32 `json:"x"`
	Y int32 `json:"y"`
}

// Size is in pixels.
type Size struct {
	W int32 `json:"w"`
	H int32 `json:"h"`
}

// Rect is a top left corner and a size.
type Rect struct {
	Point
	Size
}

// Meta is all but the frames.
type Meta struct {
	App    string  `json:"app,omitempty"`
	Image  string  `json:"image"`
	Size   Size    `json:"size"`
	Tags   []Tag   `json:"frameTags"`
	Slices []Slice `json:"slices"`
}

// Tag names the frames From to To, which count from 0.
type Tag struct {
	Name      string `json:"name"`
	From      int    `json:"from"`
	To        int    `json:"to"`
	Direction string `json:"direction"`
}

// Slice is a named box on the untrimmed canvas.
type Slice struct {
	Name string `json:"name"`
	Keys []Key  `json:"keys"`
}

// Key is a slice from one frame until its next key.
type Key struct {
	Frame  int  `json:"frame"`
	Bounds Rect `json:"bounds"`
	// Pivot is measured from the corner of Bounds.
	Pivot *Point `json:"pivot,omitempty"`
}

// UnmarshalJSON goes by the order of the file, since a Hash's keys would sort frame 10 before frame 2.
func (f *Frames) UnmarshalJSON(data []byte) error {
	in := json.NewDecoder(bytes.NewReader(data))
	opening, err := in.Token()
	if err != nil || opening != json.Delim('{') && opening != json.Delim('[') {
		return errors.New(`"frames" is neither a hash nor an array`)
	}
	for *f = nil; in.More(); {
		if len(*f) == MaxFrames {
			return fmt.Errorf("there are more than %d frames; remove some", MaxFrames)
		}
		var frame Frame
		if opening == json.Delim('{') {
			key, err := in.Token()
			if err != nil {
				return err
			}
			frame.Filename = fmt.Sprint(key)
		}
		if err := in.Decode(&frame); err != nil {
			return fmt.Errorf("frame %d: %s", len(*f)+1, describe(err))
		}
		*f = append(*f, frame)
	}
	return nil
}

// Parse reads a file. If that fails, line is where, or 0.
func Parse(data []byte) (sheet *Sheet, line int, err error) {
	sheet = new(Sheet)
	if err = json.Unmarshal(data, sheet); err == nil {
		return sheet, 0, nil
	}
	offset := int64(-1)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = kind.Offset
	}
	if offset >= 0 {
		line = 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	}
	return nil, line, errors.New(describe(err))
}

// describe leaves out the names of Go types, which mean nothing to an artist.
func describe(err error) string {
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("%q cannot be this %.40s; export the sheet again", kind.Field, kind.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("this is not JSON (%v); export the sheet again", err)
	}
	return err.Error()
}
