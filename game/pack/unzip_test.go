package pack

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pngStart is as much of a PNG as gives its size.
func pngStart(width, height uint32) string {
	chunk := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), width), height)
	chunk = append(chunk, 8, 6, 0, 0, 0)
	return "\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)))
}

// rawZip has one file, whose header may lie.
func rawZip(header zip.FileHeader, contents string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	header.Name, header.CompressedSize64 = "fighter.toml", uint64(len(contents))
	file, _ := archive.CreateRaw(&header)
	_, _ = file.Write([]byte(contents))
	_ = archive.Close()
	return out.Bytes()
}

func repeated(count int, pattern, contents string) (pairs []string) {
	for i := range count {
		pairs = append(pairs, fmt.Sprintf(pattern, i), contents)
	}
	return pairs
}

type badZip struct {
	cause string
	data  []byte
}

func smallBadZips() []badZip {
	var link zip.FileHeader
	link.SetMode(fs.ModeSymlink)
	whole := zipOf("fighter.toml", "format = 1")
	return []badZip{
		{"leads out of the pack", zipOf("../evil.toml", "")},
		{"leads out of the pack", zipOf(`art\..\..\evil.toml`, "")},
		{"leads out of the pack", zipOf("/etc/evil.toml", "")},
		{"leads out of the pack", zipOf(`C:\evil.toml`, "")},
		{"is a link", rawZip(link, "../key.toml")},
		{"twice", zipOf("system.toml", "a", "system.toml", "b")},
		{"twice", zipOf("system.toml", "a", "SYSTEM.toml", "b")},
		{"twice", zipOf("art/a.toml", "a", "Art/b.toml", "b")},
		{"twice", zipOf("art", "a", "art/b.toml", "b")},
		{"twice", zipOf("art/b.toml", "b", "art", "a")},
		{"control character", zipOf("art/\x1b[2J.toml", "")},
		{"longer than 255", zipOf(strings.Repeat("a", 300), "")},
		{"more than 10 parts", zipOf(strings.Repeat("a/", 20)+"b", "")},
		{"unpacks to more than 16 MiB", rawZip(zip.FileHeader{UncompressedSize64: 1 << 62}, "")},
		{"is damaged", rawZip(zip.FileHeader{UncompressedSize64: 1}, "more than it claims")},
		{"is damaged", bytes.Replace(whole, []byte("format"), []byte("formal"), 1)},
		{"has a password", rawZip(zip.FileHeader{Flags: 1}, "")},
		{"zip it with Deflate", rawZip(zip.FileHeader{Method: 14}, "")},
		{"is 60000 by 1", zipOf("art/sky.txt", pngStart(60000, 1))},
		{"more than 134 million pixels", zipOf(repeated(9, "art/%d.png", pngStart(4096, 4096))...)},
		{"more than 32 fighters and stages", zipOf(repeated(33, "f%d/fighter.toml", "")...)},
		{"not a zip", whole[:len(whole)/2]},
		{"not a zip", nil},
		{"no content", zipOf("holiday/1.jpg", "")},
		{"no content", zipOf()},
	}
}

func TestABadZipIsRefusedWithItsCause(t *testing.T) {
	for i, bad := range append(smallBadZips(),
		badZip{"unpacks to more than 16 MiB", zipOf("art/zeros.wav", strings.Repeat("\x00", freeBytes+1))},
		badZip{"more than 8192 files", zipOf(repeated(maxEntries+1, "art/%d", "")...)},
		badZip{"more than 8192 files", zipOf(slices.Concat(repeated(500, "a/%d/a/b/c/d/e/f/g/h", ""), repeated(500, "b/%d/a/b/c/d/e/f/g/h", ""))...)},
		badZip{`"art" has more than 512`, zipOf(repeated(maxInFolder+1, "art/%d", "")...)},
		badZip{"at most 64 MiB", make([]byte, MaxZipBytes+1)},
	) {
		_, err := ReadZip("bad.zip", bad.data)
		assert.ErrorContains(t, err, bad.cause, "case %d", i)
	}
}

// Whatever is accepted can be read whole, loaded, and handed on.
func FuzzReadZip(f *testing.F) {
	for _, bad := range smallBadZips() {
		f.Add(bad.data)
	}
	f.Add(zipOf("top/kit/fighter.toml", "format = 1", "top/pier/stage.toml", "", "__MACOSX/._kit", ""))
	f.Add(zipOf(`Fighters\kit\art.toml`, "", "system.toml", "", "stages/a/sky.png", pngStart(2, 2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := ReadZip("fuzz.zip", data)
		if err != nil {
			return
		}
		stack := Stack{p}
		require.NoError(t, fs.WalkDir(stack.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				_, err = fs.ReadFile(stack.FS(), name)
			}
			return err
		}))
		_, _ = stack.Roster()
		_, err = stack.Zip()
		require.NoError(t, err)
	})
}
