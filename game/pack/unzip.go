package pack

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image/png"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// MaxZipBytes is the size of the largest zip.
const MaxZipBytes = 64 << 20

// The other limits of a zip.
const (
	maxEntries = 8192
	// maxInFolder is low because readers list a folder again for each name that they look for in it.
	maxInFolder      = 512
	maxUnpackedBytes = 256 << 20
	// A zip may unpack to maxExpansion times its size, or to freeBytes if that is more.
	maxExpansion = 50
	freeBytes    = 16 << 20
	maxPathBytes = 255
	maxDepth     = 10
	maxImageSide = 4096
	maxPixels    = 8 * maxImageSide * maxImageSide
	// maxSingles bounds the layers of a pack, through all of which each file is looked for.
	maxSingles = 32
)

// ErrTooLarge is the error for a zip of more than MaxZipBytes.
var ErrTooLarge = fmt.Errorf("a pack's zip has at most %d MiB; make its music and pictures smaller", MaxZipBytes>>20)

var (
	errNotZip  = errors.New("it is not a zip, or only the start of one; a pack is a folder or a .zip")
	errTooMany = fmt.Errorf("it has more than %d files and folders; remove some", maxEntries)
)

// ReadZip checks a zip from anyone, and returns it as a pack. Nothing is unpacked to disk.
func ReadZip(fileName string, data []byte) (*Pack, error) {
	if len(data) > MaxZipBytes {
		return nil, ErrTooLarge
	}
	// The zip reader would build its whole list first, at several times the size of the file.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxEntries {
		return nil, errTooMany
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // cleanName says which path
		return nil, errNotZip
	}
	if archive.File, err = listFiles(archive.File); err != nil {
		return nil, err
	}
	if err := checkSizes(archive.File, min(max(maxExpansion*uint64(len(data)), freeBytes), maxUnpackedBytes)); err != nil {
		return nil, err
	}
	if err := checkContents(archive.File); err != nil {
		return nil, err
	}
	p, err := readFolder(withoutExtension(fileName), archive)
	if err != nil {
		return nil, err
	}
	p.origin, p.hash = fileName, sha256.Sum256(data)
	return p, nil
}

// IsZip reports whether a file's name ends in Extension.
func IsZip(name string) bool { return strings.EqualFold(path.Ext(name), Extension) }

func withoutExtension(name string) string {
	if IsZip(name) && len(name) > len(Extension) {
		return name[:len(name)-len(Extension)]
	}
	return name
}

// listFiles gives each file a clean name, and leaves out folders and clutter.
func listFiles(entries []*zip.File) (files []*zip.File, err error) {
	names := tree{}
	for _, f := range entries {
		isFolder := strings.HasSuffix(f.Name, "/") || strings.HasSuffix(f.Name, `\`) || f.Mode().IsDir()
		if f.Name, err = cleanName(f.Name); err != nil {
			return nil, err
		}
		if isFolder || slices.ContainsFunc(strings.Split(f.Name, "/"), isClutter) {
			continue
		}
		if !f.Mode().IsRegular() {
			return nil, fmt.Errorf("%q is a link or a device; put the file itself in the zip", f.Name)
		}
		if _, err := names.add(f.Name, true); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// tree has a zip's files and the folders that they imply, by their paths in small letters.
type tree map[string]*treeNode

type treeNode struct {
	spelling string
	isFile   bool
	children int
}

func (t tree) add(name string, isFile bool) (*treeNode, error) {
	key := strings.ToLower(name)
	if known := t[key]; known != nil {
		if isFile || known.isFile || known.spelling != name {
			return nil, fmt.Errorf("it has %q twice, or in two letter cases; keep one", name)
		}
		return known, nil
	}
	if len(t) > maxEntries {
		return nil, errTooMany
	}
	node := &treeNode{spelling: name, isFile: isFile}
	t[key] = node
	if name == "." {
		return node, nil
	}
	parent, err := t.add(path.Dir(name), false)
	if err != nil {
		return nil, err
	}
	parent.children++
	if parent.children > maxInFolder {
		return nil, fmt.Errorf("the folder %q has more than %d files and folders; move some", parent.spelling, maxInFolder)
	}
	return node, nil
}

// cleanName reads the names that Windows and macOS write like any other.
func cleanName(name string) (string, error) {
	if len(name) > maxPathBytes {
		return "", fmt.Errorf("the path %.40q... is longer than %d bytes; shorten it", name, maxPathBytes)
	}
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	name = strings.ReplaceAll(norm.NFC.String(name), `\`, "/")
	parts := strings.Split(name, "/")
	switch {
	case strings.HasPrefix(name, "/") || slices.Contains(parts, "..") || strings.Contains(parts[0], ":"):
		return "", fmt.Errorf("the path %q leads out of the pack; zip the pack's own folder", name)
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }):
		return "", fmt.Errorf("the path %q has a control character; rename it", name)
	case len(parts) > maxDepth:
		return "", fmt.Errorf("the path %q has more than %d parts; move it up", name, maxDepth)
	}
	return path.Clean(name), nil
}

// checkSizes goes by what the zip claims. Its reader fails on a file that turns out larger.
func checkSizes(files []*zip.File, limit uint64) error {
	left := limit
	for _, f := range files {
		if f.UncompressedSize64 > left {
			return fmt.Errorf("with %q it unpacks to more than %d MiB, the most for a zip of its size; make that smaller", f.Name, limit>>20)
		}
		left -= f.UncompressedSize64
	}
	return nil
}

// checkContents reads every file once, so that none fails later. It decodes no image.
func checkContents(files []*zip.File) error {
	pixels := 0
	for _, f := range files {
		width, height, err := scan(f)
		switch {
		case f.Flags&1 != 0:
			return errors.New("it has a password; zip it without one")
		case errors.Is(err, zip.ErrAlgorithm):
			return fmt.Errorf("%q is compressed in an unusual way; zip it with Deflate", f.Name)
		case err != nil:
			return fmt.Errorf("%q is damaged (%w); get the pack again", f.Name, err)
		case max(width, height) > maxImageSide:
			return fmt.Errorf("%q is %d by %d, and the most is %d each way; make it smaller", f.Name, width, height, maxImageSide)
		}
		pixels += width * height
		if pixels > maxPixels {
			return fmt.Errorf("with %q its pictures have more than %d million pixels; make some smaller", f.Name, maxPixels/1_000_000)
		}
	}
	return nil
}

// scan reads a file to its end, and returns its size if it is a PNG, under whatever name.
func scan(f *zip.File) (width, height int, err error) {
	r, err := f.Open()
	if err != nil {
		return 0, 0, err
	}
	size, _ := png.DecodeConfig(r) // whatever uses a damaged picture reports it
	_, err = io.Copy(io.Discard, r)
	return size.Width, size.Height, errors.Join(err, r.Close())
}
