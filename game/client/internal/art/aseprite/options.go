package aseprite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Padding is how far Aseprite's Inner Padding has moved the drawing into its Frame.
func (f *Frame) Padding() Point {
	extra := Size{f.Frame.W - f.Source.W, f.Frame.H - f.Source.H}
	if f.Source.Size == (Size{}) || extra.W != extra.H || extra.W < 0 {
		return Point{}
	}
	return Point{extra.W / 2, extra.H / 2}
}

// origin takes apart a name of Aseprite's default form, "title (layer) #tag frame.aseprite". The source is the
// title and layer. The number is -1 if the name has none, or if it counts within a tag.
func (f *Frame) origin() (source string, number int, ok bool) {
	name, _, ok := strings.Cut(strings.ToLower(f.Filename), ".ase")
	source = strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(source):])
	source, _, split := strings.Cut(source, "#")
	if err != nil || split {
		number = -1
	}
	return strings.TrimSpace(source), number, ok
}

// Unusable names the program or the export option that keeps the tags from matching the frames, if there is one.
func (s *Sheet) Unusable() error {
	if len(s.Meta.Tags) == 0 && strings.Contains(strings.ToLower(s.Meta.App), "texturepacker") {
		return errors.New("TexturePacker's files are not supported, since they have no tags; import the sheet into Aseprite, tag it and export it")
	}
	if len(s.Frames) == 0 || len(s.Meta.Tags) == 0 {
		return nil
	}
	lastTagged := slices.MaxFunc(s.Meta.Tags, func(a, b Tag) int { return cmp.Compare(a.To, b.To) }).To
	first, start, _ := s.Frames[0].origin()
	for i := range s.Frames {
		switch source, number, ok := s.Frames[i].origin(); {
		case !ok:
			return nil
		case source != first && lastTagged < len(s.Frames)-1:
			// Each file's tags count from that file's first frame, and nothing says whose tag is whose.
			return fmt.Errorf("the frames come from both %.40q and %.40q, so the tags would show the wrong ones; export one file, with Split Layers off", first, source)
		case source == first && start >= 0 && number > start+i && i <= lastTagged:
			return fmt.Errorf("frame %d is left out, so the tags would show the wrong frames; export with Ignore Empty off", i+1)
		}
	}
	return nil
}
