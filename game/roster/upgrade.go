package roster

import (
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/netplay/textfile"
)

// Upgrade returns the new contents, by path, of the gameplay files of an assets folder that have an older format
// than the newest. They play as they did. It fails as Load does.
//
// Format 2 only adds to format 1, so the number is all that changes in a file.
func Upgrade(fsys fs.FS) (map[string][]byte, error) {
	l := loader{fsys: fsys}
	if _, err := l.load(); err != nil {
		return nil, err
	}
	upgraded := map[string][]byte{}
	for _, f := range l.files {
		if formatOf(f.data) == newestFormat {
			continue
		}
		data := withNewestFormat(f.data)
		if formatOf(data) != newestFormat {
			return nil, fmt.Errorf("%s: its format cannot be rewritten; set format = %d there by hand", f.name, newestFormat)
		}
		upgraded[f.name] = data
	}
	return upgraded, nil
}

func formatOf(data []byte) int {
	if t := datafile.Parse(&datafile.Report{}, "", data); t != nil {
		return t.ReadFormat(newestFormat)
	}
	return 0
}

// withNewestFormat takes a valid file, and keeps its encoding and every other byte.
func withNewestFormat(data []byte) []byte {
	line := tomltree.Parse(textfile.Decode(data), func(int, string) {}).Fields[datafile.FormatKey].Line
	charset := encoding.Nop
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) {
		charset = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		charset = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, _ := charset.NewDecoder().Bytes(data) // these replace bad input, and never fail
	lines := regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n|$)`).FindAll(text, -1)
	number := regexp.MustCompile(`^([^=]*=[^0-9+]*)[\w.+-]+`)
	lines[line-1] = number.ReplaceAll(lines[line-1], []byte("${1}"+strconv.Itoa(newestFormat)))
	data, _ = charset.NewEncoder().Bytes(bytes.Join(lines, nil)) // as above
	return data
}
