package roster_test

import (
	"bytes"
	"compress/flate"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

func Example() {
	content, err := roster.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	match, err := content.Match("Wren", "ash", "rooftop")
	if err != nil {
		log.Fatal(err)
	}
	carried, err := roster.DecodeMatch(match.Encode())
	if err != nil {
		log.Fatal(err)
	}
	for i, part := range carried.Parts() {
		fmt.Println(part.Name, part == match.Parts()[i])
	}
	// Output:
	// system constants true
	// stage rooftop true
	// fighter wren true
	// fighter ash true
}

func goldenMatch(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/version1.match")
	require.NoError(tb, err)
	return data
}

// Players' folders and replays are in these formats, so the golden files are never regenerated.
func TestVersionOneStaysReadableAndKeepsItsHashes(t *testing.T) {
	files := golden(t)
	assert.Equal(t, string(goldenMatch(t)), string(files.match(t).Encode()))
	assert.Equal(t, "ab9faae490407ef873e682924eb786ca76188e9fd8a9b9e5d7f396a71c19d5da", fmt.Sprintf("%x", files.load(t).Hash()))

	decoded, err := roster.DecodeMatch(goldenMatch(t))
	require.NoError(t, err)
	assert.Equal(t, files.match(t), decoded)
}

func TestEveryBuiltInMatchTravelsWholeAndSmall(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	for i, one := range content.Fighters() {
		for _, two := range content.Fighters() {
			m, err := content.Match(one, two, content.Stages()[i%len(content.Stages())])
			require.NoError(t, err)
			decoded, err := roster.DecodeMatch(m.Encode())
			require.NoError(t, err)
			assert.Equal(t, m, decoded)

			var packed bytes.Buffer
			packer, err := flate.NewWriter(&packed, flate.DefaultCompression)
			require.NoError(t, err)
			_, err = packer.Write(m.Encode())
			require.NoError(t, err)
			require.NoError(t, packer.Close())
			assert.Less(t, packed.Len(), 6<<10)
		}
	}
}

func TestDamagedMatchDataIsRefused(t *testing.T) {
	good := string(goldenMatch(t))
	for data, want := range map[string]string{
		"":                 "not match data",
		good[:len(good)/9]: "wrong number of files",
		good[:len(good)-9]: "not valid TOML",
		strings.Replace(good, "match 1", "match 2", 1):      "update Backstep",
		strings.Replace(good, "floor", "../up", 1):          "does not name two fighters and a stage",
		strings.Replace(good, "health=1000", "health=0", 1): "health is 0",
		good + strings.Repeat("\n", 2<<20):                  "the most is",
	} {
		_, err := roster.DecodeMatch([]byte(data))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzDecodeMatch(f *testing.F) {
	files := golden(f)
	f.Add(goldenMatch(f))
	f.Add([]byte(strings.Join([]string{
		"backstep-match 1 a a b\n", files.read("system.toml"), files.read("stages/floor/stage.toml"), files.read(kitBody),
		"format = 1\n[a]\ninput = '[4]6L'\nframes = 9\n[[a.hit]]\non = 1\nbox = [0, 0, 1, 1]\ndamage = 1\n[b]\nlike = 'a'\ninput = 'M'\n",
	}, "---\n")))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := roster.DecodeMatch(data)
		if err != nil {
			return
		}
		again, err := roster.DecodeMatch(m.Encode())
		require.NoError(t, err)
		require.Equal(t, m, again)
	})
}
