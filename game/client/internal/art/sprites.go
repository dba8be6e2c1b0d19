package art

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art/aseprite"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// The files of a sheet in a fighter's folder, and the names in it that have a meaning.
const (
	SpritesFile   = "sprites.json"
	SpritesImage  = "sprites.png"
	AlternateFile = "alternate.png"
	BodySlice     = "body"
	StandTag      = "stand"
)

const (
	// MaxSheetPixels is the widest and tallest that a sheet may be. Every graphics card takes that.
	MaxSheetPixels = 4096

	maxSheetBytes = 4 << 20
	maxTags       = 1024
	// maxTagged is the most frames that a sheet's tags may have between them.
	maxTagged = 8 * aseprite.MaxFrames
	// A fighter of no more pixels than this is pixel art.
	pixelArtHeight = 160
)

// Sprites is a fighter as an Aseprite sheet has them.
type Sprites struct {
	// File is the path of the JSON.
	File string
	// Pictures are the usual one and, if there is one, that for side 2 of a mirror match.
	Pictures [2]*paint.Picture
	// Sum is the same for copies of a picture.
	Sum digest
	// Height is how many pixels the standing hurt box is tall.
	Height float64
	// Clips are by their tags' names, in lower case. There is one for StandTag.
	Clips map[string]Clip
}

// Sprite is one drawing.
type Sprite struct {
	Part image.Rectangle
	// Corner is the part's top left one, in pixels from the point between the feet and with Y down.
	Corner       paint.Vec
	Milliseconds float64
}

// Clip is a tag's drawings in the order that they are played. It is never empty.
type Clip []*Sprite

// Milliseconds is how long the artist made the clip.
func (c Clip) Milliseconds() (sum float64) {
	for _, sprite := range c {
		sum += sprite.Milliseconds
	}
	return sum
}

// At returns the drawing that is shown once a share of the clip has passed, or at its nearer end.
func (c Clip) At(share float64) *Sprite {
	const rounding = 1e-6
	left := share*c.Milliseconds() + rounding
	for _, sprite := range c {
		left -= sprite.Milliseconds
		if left < 0 {
			return sprite
		}
	}
	return c[len(c)-1]
}

func loadSprites(d *folder) (map[string]*Sprites, error) {
	fsys := d.files
	entries, _ := fs.ReadDir(fsys, find(fsys, "fighters")) // the roster reports a folder that cannot be read
	loaded := map[string]*Sprites{}
	var mistakes []error
	for _, entry := range entries {
		name := find(fsys, "fighters", entry.Name(), SpritesFile)
		if name == "" || hidden(entry) || len(loaded) == maxFolders {
			continue
		}
		r := sheetReader{folder: d, Sprites: Sprites{File: name, Clips: map[string]Clip{}}}
		r.read()
		loaded[strings.ToLower(entry.Name())] = &r.Sprites
		mistakes = append(mistakes, r.mistakes...)
	}
	return loaded, errors.Join(mistakes...)
}

// sheetReader reads one sheet. It counts frames from 1 in what it reports, as Aseprite's timeline does.
type sheetReader struct {
	Sprites
	folder   *folder
	mistakes []error
}

func (r *sheetReader) fail(name, format string, args ...any) {
	if len(r.mistakes) < maxMistakes {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s: %s", name, fmt.Sprintf(format, args...)))
	}
}

func (r *sheetReader) read() {
	f, err := r.folder.open(r.File, maxSheetBytes)
	if err != nil {
		r.mistakes = append(r.mistakes, err)
		return
	}
	sheet, line, err := aseprite.Parse(f.text)
	switch {
	case line > 0:
		r.fail(fmt.Sprintf("%s:%d", r.File, line), "%v", err)
	case err != nil:
		r.fail(r.File, "%v", err)
	case sheet.Unusable() != nil:
		r.fail(r.File, "%v", sheet.Unusable())
	case len(sheet.Frames) == 0:
		r.fail(r.File, "there are no frames; use File, Export Sprite Sheet in Aseprite, with JSON Data ticked")
	case len(sheet.Meta.Tags) > maxTags:
		r.fail(r.File, "there are more than %d tags; remove some", maxTags)
	case r.readPictures(&sheet.Meta):
		body := bodyKeys(sheet.Meta.Slices)
		sprites := r.readFrames(sheet.Frames, body)
		r.readClips(sheet.Meta.Tags, sprites)
		r.measure(sheet.Meta.Tags, body, sprites)
	}
}

func (r *sheetReader) readPictures(meta *aseprite.Meta) bool {
	beside := func(name string) string {
		return find(r.folder.files, append(strings.Split(path.Dir(r.File), "/"), name)...)
	}
	// Aseprite may write the whole path of the artist's machine.
	wanted := meta.Image[strings.LastIndexAny(meta.Image, `/\`)+1:]
	name := cmp.Or(beside(wanted), beside(SpritesImage))
	if name == "" {
		r.fail(r.File, "its image %.80q is not in this folder; export it here as a PNG", cmp.Or(wanted, SpritesImage))
		return false
	}
	r.Pictures[0], r.Sum = r.readPicture(name)
	if r.Pictures[0] == nil {
		return false
	}
	size := r.Pictures[0].Rect.Size()
	if meta.Size != (aseprite.Size{}) && size != image.Pt(int(meta.Size.W), int(meta.Size.H)) {
		r.fail(name, "it is %d by %d, but the JSON is for one of %d by %d; export both again", size.X, size.Y, meta.Size.W, meta.Size.H)
		return false
	}
	if alternate := beside(AlternateFile); alternate != "" {
		r.Pictures[1], _ = r.readPicture(alternate)
		if r.Pictures[1] != nil && r.Pictures[1].Rect.Size() != size {
			r.fail(alternate, "it is not %d by %d as %s is; recolour a copy of that", size.X, size.Y, path.Base(name))
		}
	}
	return true
}

func (r *sheetReader) readPicture(name string) (*paint.Picture, digest) {
	decoded, sum, err := r.folder.images.read(r.folder.files, name)
	if err != nil {
		r.mistakes = append(r.mistakes, err)
		return nil, sum
	}
	return &paint.Picture{RGBA: decoded}, sum
}

// body is the slice that places the fighter.
type body struct {
	keys []aseprite.Key
	// named is set if it is BodySlice, whose height is then the fighter's.
	named bool
}

func bodyKeys(all []aseprite.Slice) body {
	at := slices.IndexFunc(all, func(s aseprite.Slice) bool { return strings.TrimSpace(s.Name) == BodySlice && len(s.Keys) > 0 })
	named := at >= 0
	if !named {
		at = slices.IndexFunc(all, func(s aseprite.Slice) bool { return len(s.Keys) > 0 && s.Keys[0].Pivot != nil })
	}
	if at < 0 {
		return body{}
	}
	slices.SortStableFunc(all[at].Keys, func(a, b aseprite.Key) int { return cmp.Compare(a.Frame, b.Frame) })
	return body{all[at].Keys, named}
}

// on returns the key that is in force on a frame. The first one also stands for the frames before it.
func (b body) on(frame int) aseprite.Key {
	return b.keys[max(sort.Search(len(b.keys), func(i int) bool { return b.keys[i].Frame > frame })-1, 0)]
}

// feet is the slice's pivot, or else the middle of its foot, or with no slice that of the canvas.
func (b body) feet(frame int, canvas aseprite.Size) paint.Vec {
	key := aseprite.Key{Bounds: aseprite.Rect{Size: canvas}}
	if len(b.keys) > 0 {
		key = b.on(frame)
	}
	if key.Pivot != nil {
		return vec(key.Bounds.Point).Add(vec(*key.Pivot))
	}
	return vec(key.Bounds.Point).Add(paint.V(float64(key.Bounds.W)/2, float64(key.Bounds.H)))
}

func vec(p aseprite.Point) paint.Vec { return paint.V(float64(p.X), float64(p.Y)) }

func (r *sheetReader) readFrames(frames aseprite.Frames, b body) (sprites Clip) {
	size := r.Pictures[0].Rect.Size()
	for i, frame := range frames {
		at := frame.Frame
		corner := vec(frame.Source.Point).Sub(b.feet(i, cmp.Or(frame.SourceSize, at.Size)))
		corner = corner.Sub(vec(frame.Padding()))
		switch {
		case frame.Rotated:
			r.fail(r.File, "frame %d is rotated; pack the sheet without rotation", i+1)
		case min(at.X, at.Y, at.W, at.H) < 0 || int64(at.X)+int64(at.W) > int64(size.X) || int64(at.Y)+int64(at.H) > int64(size.Y):
			r.fail(r.File, "frame %d lies outside the image, which is %d by %d; export both again", i+1, size.X, size.Y)
		case corner.Len() > 2*MaxSheetPixels:
			r.fail(r.File, "frame %d is more than %d pixels from its pivot; move the pivot to the feet", i+1, 2*MaxSheetPixels)
		}
		part := image.Rect(0, 0, int(at.W), int(at.H)).Add(image.Pt(int(at.X), int(at.Y)))
		sprites = append(sprites, &Sprite{part, corner, float64(max(frame.Duration, 1))})
	}
	return sprites
}

func (r *sheetReader) readClips(tags []aseprite.Tag, sprites Clip) {
	tagged := 0
	for _, tag := range tags {
		name := strings.TrimSpace(tag.Name)
		if tag.From < 0 || tag.From > tag.To || tag.To >= len(sprites) {
			r.fail(r.File, "tag %.40q runs from frame %d to %d, but there are %d; export with Ignore Empty off", name, tag.From+1, tag.To+1, len(sprites))
			continue
		}
		tagged += tag.To - tag.From + 1
		if tagged > maxTagged {
			r.fail(r.File, "the tags have more than %d frames between them; remove some", maxTagged)
			return
		}
		if r.Clips[name] != nil {
			r.fail(r.File, "two tags are called %.40q; rename one", name)
		}
		clip := slices.Clone(sprites[tag.From : tag.To+1])
		if !slices.Contains([]string{"", "forward", "reverse", "pingpong", "pingpong_reverse"}, tag.Direction) {
			r.fail(r.File, "tag %.40q has the direction %.40q; use forward, reverse, pingpong or pingpong_reverse", name, tag.Direction)
		}
		if strings.HasSuffix(tag.Direction, "reverse") {
			slices.Reverse(clip)
		}
		for i := len(clip) - 2; i > 0 && strings.HasPrefix(tag.Direction, "pingpong"); i-- {
			clip = append(clip, clip[i])
		}
		r.Clips[name] = clip
	}
}

// drawnRows returns the top and the foot of what is not clear in a sprite, measured as its Corner is.
func (r *sheetReader) drawnRows(sprite *Sprite) (top, foot float64) {
	part := sprite.Part
	first, last := part.Max.Y, part.Min.Y
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if r.Pictures[0].RGBAAt(x, y).A > 0 {
				first, last = min(first, y), y+1
				break
			}
		}
	}
	if first >= last {
		first, last = part.Min.Y, part.Max.Y
	}
	return sprite.Corner.Y + float64(first-part.Min.Y), sprite.Corner.Y + float64(last-part.Min.Y)
}

// measure takes the fighter's height from the first frame of StandTag. With no slice to place the feet, it also
// stands that frame on the floor.
func (r *sheetReader) measure(tags []aseprite.Tag, b body, sprites Clip) {
	at := slices.IndexFunc(tags, func(tag aseprite.Tag) bool { return strings.TrimSpace(tag.Name) == StandTag })
	if at < 0 {
		r.fail(r.File, "no tag is called %q; tag the standing frames so, and export with Tags ticked", StandTag)
	}
	if len(r.mistakes) > 0 {
		return
	}
	top, foot := r.drawnRows(r.Clips[StandTag][0])
	r.Height = -top
	if len(b.keys) == 0 {
		r.Height = foot - top
		for _, sprite := range sprites {
			sprite.Corner.Y -= foot
		}
	}
	if b.named {
		r.Height = float64(b.on(tags[at].From).Bounds.H)
	}
	if r.Height < 1 {
		r.fail(r.File, "the standing fighter has no height; draw a slice called %q round them, with its pivot between the feet", BodySlice)
	}
	for _, picture := range r.Pictures {
		if picture != nil {
			picture.Smooth = r.Height > pixelArtHeight
		}
	}
}
