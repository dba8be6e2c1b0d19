package moderation

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

// InputError is something that a moderator has typed, and that could never be right.
type InputError string

func (e InputError) Error() string { return string(e) }

// RefusalError is an act that cannot be done as things stand. Any other error is the database's or the disk's.
type RefusalError string

func (e RefusalError) Error() string { return string(e) }

func refusal(format string, args ...any) error { return RefusalError(fmt.Sprintf(format, args...)) }

// Key is a player's public key. The zero value is no player, or one who has been forgotten.
type Key [32]byte

// UnmarshalText reads 64 hex digits, or the address of a player's page.
func (k *Key) UnmarshalText(text []byte) error {
	key, err := hex.DecodeString(fromPage(string(text), "/players/"))
	if err != nil || len(key) != len(k) || Key(key) == (Key{}) {
		return InputError(fmt.Sprintf("%.80q is not a player's key, which is the 64 hex digits on their page; to find it, search the players by name", text))
	}
	*k = Key(key)
	return nil
}

// MarshalText is String.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// String is empty for the zero key.
func (k Key) String() string {
	if k == (Key{}) {
		return ""
	}
	return hex.EncodeToString(k[:])
}

// Term is a positive length of time, which may be in days. The zero value is without end.
type Term time.Duration

// UnmarshalText reads one such as 30m, 12h or 7d.
func (t *Term) UnmarshalText(text []byte) error {
	const day, mostDays = 24 * time.Hour, 36500
	lower := strings.ToLower(strings.TrimSpace(string(text)))
	length, err := time.ParseDuration(lower)
	if count, isDays := strings.CutSuffix(lower, "d"); isDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 64)
		length = time.Duration(min(days, mostDays)) * day
	}
	*t = Term(length)
	if err != nil || length <= 0 {
		return InputError(fmt.Sprintf("%q is not a length of time such as 30m, 12h or 7d", text))
	}
	return nil
}

func (t Term) end() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Now().UTC().Add(time.Duration(t)).Truncate(time.Millisecond)
}

// Until describes the end of a term.
func Until(end time.Time) string {
	if end.IsZero() {
		return "further notice"
	}
	return end.Format("2006-01-02 15:04 MST")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// checkText returns text on one line. What names it in the error.
func checkText(what, text string, maxRunes int) (string, error) {
	text = oneLine(text)
	if !utf8.ValidString(text) || text != wire.CleanText(text, maxRunes) {
		return "", InputError(fmt.Sprintf("%s is at most %d characters, and none of them a control character", what, maxRunes))
	}
	return text, nil
}

func checkReason(text string) (string, error) { return checkText("a reason", text, wire.MaxChatRunes) }

// fromPage returns the key or id in the pasted address of a page under that path, and any other text as it is.
func fromPage(text, path string) string {
	text = strings.TrimSpace(text)
	if page, err := url.Parse(text); err == nil {
		if _, name, found := strings.Cut(page.Path, path); found {
			return strings.TrimSuffix(name, "/")
		}
	}
	return text
}

// ParseSubject reads what is to be banned: a key, the address of a player's page, a network address or a prefix.
func ParseSubject(text string) (store.Subject, error) {
	return store.ParseSubject(fromPage(text, "/players/"))
}

func normalID(id string) string { return strings.ToLower(fromPage(id, "/matches/")) }
