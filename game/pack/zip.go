package pack

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// zipMethod tells the kinds of file that the game reads, and the texts that carry licences, from all others.
func zipMethod(name string) (method uint16, kept bool) {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".png" || extension == ".mp3" {
		return zip.Store, true
	}
	return zip.Deflate, slices.Contains([]string{".toml", ".json", ".wav", ".ttf", ".otf", ".txt", ".md"}, extension)
}

// Zip returns the stack as one pack, to keep or to hand to others. It takes only the kinds of file that the game
// reads, and follows no link, so nothing else on this machine can get into it.
func (s Stack) Zip() ([]byte, error) {
	files := s.layers()
	for _, l := range files { // one at a time, since a higher layer's folder would hide a link that is read through
		if err := s.walk(layers{l}, func(string) error { return nil }); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.RegisterCompressor(zip.Deflate, fastCompressor())
	bytesLeft := int64(maxUnpackedBytes)
	err := s.walk(files, func(name string) error {
		method, kept := zipMethod(name)
		if !kept {
			return nil
		}
		written, err := addFile(archive, files, &zip.FileHeader{Name: name, Method: method}, bytesLeft+1)
		bytesLeft -= written
		if bytesLeft < 0 || out.Len() > MaxZipBytes {
			return ErrTooLarge
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = archive.Close()
	return out.Bytes(), err
}

// Titled returns the stack with a theme that gives the game that title, unless a pack has a theme of its own.
func (s Stack) Titled(title string) (Stack, error) {
	const themeFile = "theme.toml"
	if slices.ContainsFunc(s.Visible(), func(p *Pack) bool { return !p.IsDefault() && p.Has(themeFile) }) {
		return s, nil
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	file, err := archive.Create(themeFile)
	if err == nil {
		_, err = fmt.Fprintf(file, "format = 1\ntitle = %q\n", title)
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		return nil, err
	}
	theme, err := ReadZip("title"+Extension, out.Bytes())
	return s.With(theme), err
}

// walk visits the files that are not clutter, and fails at a link.
func (s Stack) walk(files layers, visit func(name string) error) error {
	entries := 0
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil || name == ".":
			return err
		case entries > maxEntries:
			return errTooMany
		case isClutter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || isClutter(entry.Name()):
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a device; put the file itself there", s.Locate(name))
		}
		return visit(name)
	})
}

// fastCompressor uses one writer for all files, since making one takes longer than most files do.
func fastCompressor() zip.Compressor {
	writer, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return func(to io.Writer) (io.WriteCloser, error) {
		writer.Reset(to)
		return writer, nil
	}
}

func addFile(archive *zip.Writer, files fs.FS, header *zip.FileHeader, maxBytes int64) (int64, error) {
	from, err := files.Open(header.Name)
	if err != nil {
		return 0, err
	}
	defer from.Close() //nolint:errcheck // it was only read
	to, err := archive.CreateHeader(header)
	if err != nil {
		return 0, err
	}
	return io.Copy(to, io.LimitReader(from, maxBytes))
}
