package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The expected bytes were made with Python's hashlib.
func TestThePasswordsProofIsPinnedHoweverItIsTyped(t *testing.T) {
	key, err := NewPasswordKey(" se\u0301same\r\n")
	require.NoError(t, err)
	requirePinned(t, "v1-password.jsonl", []Message{
		{Hello: &Hello{Game: "g", Rules: 1, Platform: "linux/amd64", Features: Features{FeaturePassword}, Password: key.Proof([32]byte{7})}},
		{Denied: &Denied{Cause: CausePassword, Text: "wrong"}},
	})
	assert.Equal(t, "523b307f49291668fbeaad1cd9a06c75a884c0461f618f32094a470529d7cef4", key.Bearer())
	assert.NotEqual(t, key.Proof([32]byte{7}), key.Proof([32]byte{8}))

	for _, bad := range []string{"two\nlines", strings.Repeat("x", MaxPasswordRunes+1)} {
		_, err := NewPasswordKey(bad)
		assert.ErrorContains(t, err, "one line of at most 128")
	}
}
