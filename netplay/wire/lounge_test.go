package wire

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLoungesAndFriendsArePinned(t *testing.T) {
	key := bytes.Repeat([]byte{7}, keyBytes)
	rules := LoungeRules{Title: "Weekly", Public: true, TakeTurns: true, FirstTo: 2, Blind: true}
	member := LoungeMember{Key: key, Name: "Ann", Side: 1, Host: true, SittingOut: true, Away: true, Sets: 3}
	requirePinned(t, "v1-lounges.jsonl", []Message{
		{Enter: &Enter{Request: 1, Lounge: &rules}},
		{Lounge: &Lounge{Request: 1, Rules: rules, Members: []LoungeMember{member}, ReadyIn: time.Second, SetOver: true, Ticket: []byte{1}}},
		{LoungeAction: &LoungeAction{SitOut: new(false), Remove: key, MakeHost: key, Ticket: []byte{1}}},
		{Browse: &Browse{}},
		{Overview: &Overview{Online: 3, Playing: 2, Queued: 1, Lounges: []ListedLounge{{"DOJO", rules, 2}}}},
	})
	requirePinned(t, "v1-friends.jsonl", []Message{
		{Contacts: &Contacts{Friends: [][]byte{key}, Blocked: [][]byte{key}}},
		{Invite: &Invite{Key: key}},
		{Friends: &Friends{Online: []Friend{{key, "Ann", ActivityLounge, "DOJO", 5}}, Asking: [][]byte{key}}},
		{Chat: &Chat{Text: "hi", Key: key}},
	})
}

func TestAKeyOfTheWrongSizeOrImpossibleRulesAreDamage(t *testing.T) {
	for _, message := range []string{
		`{"enter":{"lounge":{"first_to":0}}}`, `{"enter":{"lounge":{"first_to":11}}}`, `{"enter":{"watch":true,"lounge":{"first_to":1}}}`,
		`{"lounge":{"rules":{"first_to":1},"members":[{"key":"AA=="}]}}`, `{"lounge_action":{"remove":""}}`, `{"lounge_action":{"make_host":"AA=="}}`,
		`{"contacts":{"friends":["AA=="]}}`, `{"contacts":{"blocked":[null]}}`, `{"invite":{}}`,
		`{"friends":{"online":[{}]}}`, `{"friends":{"asking":[""]}}`, `{"chat":{"key":"AA=="}}`,
	} {
		_, err := ParseMessage([]byte(message))
		assert.ErrorIs(t, err, ErrDamaged, message)
	}
}

func TestALoungesTitleIsCutAndStaysText(t *testing.T) {
	message, err := ParseMessage([]byte(`{"enter":{"lounge":{"first_to":1,"title":"\u001b` + strings.Repeat("é", 99) + `"}}}`))
	require.NoError(t, err)
	assert.Equal(t, "\uFFFD"+strings.Repeat("é", MaxTitleRunes-1), message.Enter.Lounge.Title)
}
