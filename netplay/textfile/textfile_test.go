package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"é 1\n", "\ufeffé 1\r\n", "é\u00a01\r\x1a", "\xff\xfe\xe9\x00 \x001\x00\n\x00", "\xfe\xff\x00\xe9\x00 \x001\x00\n"} {
		assert.Equal(t, "é 1\n", Decode([]byte(saved)), "%q", saved)
	}
}

func TestBadBytesAreReplacedEvenAfterAByteOrderMark(t *testing.T) {
	line := "# caf\xe9\n"
	assert.Equal(t, strings.Repeat("# caf\ufffd\n", 5000), Decode([]byte("\ufeff"+strings.Repeat(line, 5000))))
	assert.Equal(t, "a\ufffd", Decode([]byte("\xff\xfea\x00b")))
}
