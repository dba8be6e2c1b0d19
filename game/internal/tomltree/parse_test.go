package tomltree

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryValueIsFoundOnItsLine(t *testing.T) {
	root := Parse("a = 1\n[[List]]\n[[list]]\n[list.inner]\nb = [\n  2,\n  { c = 3 },\n]\n", func(_ int, message string) { t.Error(message) })
	for path, line := range map[string]int{"a": 1, "list.1": 2, "list.2.inner": 4, "list.2.inner.b.1": 6, "list.2.inner.b.2.c": 7} {
		found, exact := root.Find(path)
		assert.True(t, exact, path)
		assert.Equal(t, line, found.Line, path)
	}
	nearest, exact := root.Find("list.2.inner.missing")
	assert.False(t, exact)
	assert.Equal(t, 4, nearest.Line)
}
