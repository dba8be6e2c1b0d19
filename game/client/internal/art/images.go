package art

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io/fs"
)

const (
	maxImageBytes = 64 << 20
	// maxLibraryPixels is 1 GiB of images.
	maxLibraryPixels = 16 * MaxSheetPixels * MaxSheetPixels
)

type digest = [sha256.Size]byte

// imageCache decodes a library's images, each once.
type imageCache struct {
	earlier, used map[digest]*image.RGBA
	pixelsLeft    int
	// byName has the result for each file, since marks can name one thousands of times.
	byName map[string]readImage
}

type readImage struct {
	picture *image.RGBA
	sum     digest
	err     error
}

func (g *imageCache) read(fsys fs.FS, name string) (*image.RGBA, digest, error) {
	result, known := g.byName[name]
	if !known {
		result.picture, result.sum, result.err = g.decode(fsys, name)
		g.byName[name] = result
	}
	return result.picture, result.sum, result.err
}

// decode looks at the size first, since a small file can claim a huge image.
func (g *imageCache) decode(fsys fs.FS, name string) (*image.RGBA, digest, error) {
	data, err := readBytes(fsys, name, maxImageBytes)
	if err != nil {
		return nil, digest{}, err
	}
	sum := sha256.Sum256(data)
	damaged := func(err error) error { return fmt.Errorf("%s: it is not a whole PNG (%w); export it again", name, err) }
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, sum, damaged(err)
	}
	if max(size.Width, size.Height) > MaxSheetPixels {
		return nil, sum, fmt.Errorf("%s: it is %d by %d, and the most is %d each way; make it smaller, or export a sheet Packed, with Trim Cels", name, size.Width, size.Height, MaxSheetPixels)
	}
	g.pixelsLeft -= size.Width * size.Height
	if g.pixelsLeft < 0 {
		return nil, sum, fmt.Errorf("%s: with it, the pictures have more than %d million pixels in all; make some smaller", name, maxLibraryPixels/1_000_000)
	}
	picture := cmp.Or(g.used[sum], g.earlier[sum])
	if picture == nil {
		decoded, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, sum, damaged(err)
		}
		picture = image.NewRGBA(decoded.Bounds())
		draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	}
	g.used[sum] = picture
	return picture, sum, nil
}
