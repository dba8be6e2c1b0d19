package wire

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModerationMessagesArePinned(t *testing.T) {
	requirePinned(t, "v1-moderation.jsonl", []Message{
		{Report: &Report{Number: 1, Player: bytes.Repeat([]byte{7}, keyBytes), Match: strings.Repeat("ab", 16), Text: "insults"}},
		{Reported: &Reported{Number: 1, Refusal: "no"}},
		{Announcement: &Announcement{Text: "Finals at eight"}},
	})
}

func TestAReportIsBoundedAndItsTextIsSafeToShow(t *testing.T) {
	parse := func(report Report) (Message, error) {
		data, err := Message{Report: &report}.Encode()
		require.NoError(t, err)
		return ParseMessage(data)
	}
	key := make([]byte, keyBytes)
	message, err := parse(Report{Player: key, Text: "\x1b" + strings.Repeat("é", 2*MaxReportRunes)})
	require.NoError(t, err)
	assert.Equal(t, "\uFFFD"+strings.Repeat("é", MaxReportRunes-1), message.Report.Text)
	for _, bad := range []Report{{Player: key[1:]}, {Player: key, Match: "7"}} {
		_, err := parse(bad)
		assert.ErrorIs(t, err, ErrDamaged)
	}
}
