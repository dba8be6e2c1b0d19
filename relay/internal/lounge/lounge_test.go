package lounge_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/lounge"
)

// fixture names each member by one letter.
type fixture struct {
	*lounge.Lounge
	now             time.Time
	starting        bool
	absent, unready string
	// blocks has pairs of letters: who blocks, and whom.
	blocks []string
}

func key(letter byte) lounge.Key { return lounge.Key{letter} }

func with(members string, rules wire.LoungeRules) *fixture {
	f := &fixture{Lounge: lounge.New("DOJO", rules), now: time.Unix(1e9, 0).UTC()}
	for _, letter := range members {
		f.Enter(key(byte(letter)), string(letter))
	}
	f.pass(time.Second)
	return f
}

func (f *fixture) pass(span time.Duration) {
	for range span / time.Second {
		f.now = f.now.Add(time.Second)
		f.Advance(f.now, lounge.Situation{
			Starting: f.starting,
			Present:  func(k lounge.Key) bool { return !strings.Contains(f.absent, string(k[:1])) },
			Ready:    func(k lounge.Key) bool { return !strings.Contains(f.unready, string(k[:1])) },
			Blocks:   func(a, b lounge.Key) bool { return slices.Contains(f.blocks, string([]byte{a[0], b[0]})) },
		})
	}
}

// win has that member win a match, or with one who is not seated, draws it.
func (f *fixture) win(letter byte) string {
	f.MatchEnded(f.now, f.SeatOf(key(letter)))
	f.pass(5 * time.Second)
	return f.order()
}

// order has the seated players in capitals, and a dash before one who sits out.
func (f *fixture) order() (order string) {
	for _, m := range f.Describe(f.now).Members {
		if m.SittingOut {
			order += "-"
		}
		if m.Side > 0 {
			m.Name = strings.ToUpper(m.Name)
		}
		order += m.Name
	}
	return order
}

var winnerStays = wire.LoungeRules{FirstTo: 1}

func TestTheWinnerStaysOnTheirSideAndTheLoserGoesToTheBack(t *testing.T) {
	f := with("abcd", winnerStays)
	assert.Equal(t, "BCda", f.win('b'))
	assert.Equal(t, "BDac", f.win('b'))
	assert.EqualValues(t, 1, f.SeatOf(key('b')))
	assert.Equal(t, 2, f.Describe(f.now).Members[0].Sets)
	assert.Equal(t, "DAcb", f.win('?'), "after a draw, whoever has been seated longer leaves")
}

func TestWhenAllTakeTurnsEachPlaysTwoSetsWhoeverWins(t *testing.T) {
	f := with("abc", wire.LoungeRules{FirstTo: 1, TakeTurns: true})
	assert.Equal(t, []string{"BCa", "CAb", "ABc"}, []string{f.win('a'), f.win('b'), f.win('c')})
}

func TestASetLastsUntilOneHasTheWinsOrItHasHadAllItsMatches(t *testing.T) {
	f := with("abc", wire.LoungeRules{FirstTo: 2})
	assert.Equal(t, []string{"ABc", "ABc", "BCa"}, []string{f.win('a'), f.win('b'), f.win('b')})
	assert.Equal(t, []string{"BCa", "BCa", "CAb"}, []string{f.win('?'), f.win('c'), f.win('?')})
}

func TestOneWhoSitsOutKeepsTheirPlaceAndIsPassedOver(t *testing.T) {
	f := with("abcd", winnerStays)
	f.SitOut(key('c'), true)
	assert.Equal(t, "AD-cb", f.win('a'))
	f.SitOut(key('c'), false)
	assert.Equal(t, "ACbd", f.win('a'))
	f.SitOut(key('a'), true)
	f.pass(time.Second)
	assert.Equal(t, "CBd-a", f.order())
}

func TestAnIdlePlayerIsMadeToSitOutOnlyWhileOthersWait(t *testing.T) {
	f := with("ab", winnerStays)
	f.unready = "a"
	f.pass(time.Hour)
	f.Enter(key('c'), "c")
	f.pass(lounge.ReadyTime)
	assert.Equal(t, "ABc", f.order())
	f.pass(2 * time.Second)
	assert.Equal(t, "BC-a", f.order())
}

func TestTwoWhoWereReadyButNeverBeginBothGoToTheBack(t *testing.T) {
	f := with("abcd", winnerStays)
	f.starting, f.unready = true, "ab"
	f.pass(50 * time.Second)
	assert.Equal(t, "CDab", f.order())
}

func TestAnAbsentHostLosesTheirSeatAndThenTheirPlaceAndRole(t *testing.T) {
	f := with("abc", winnerStays)
	f.absent = "a"
	f.pass(9 * time.Second)
	assert.Equal(t, "ABc", f.order())
	f.pass(9 * time.Second)
	assert.Equal(t, "BCa", f.order())
	assert.Equal(t, key('a'), f.Host())
	f.pass(20 * time.Second)
	assert.Equal(t, "BC", f.order())
	assert.Equal(t, key('b'), f.Host())
}

func TestAWinnerCannotStayOnByBlockingTheChallenger(t *testing.T) {
	f := with("abcd", winnerStays)
	f.blocks = []string{"ac"}
	assert.Equal(t, "CDab", f.win('a'))
	assert.Equal(t, "CBad", f.win('c'), "the one who blocks is passed over")

	pair, found := with("ab", winnerStays), with("abc", winnerStays)
	pair.blocks, found.blocks = []string{"ba"}, []string{"ac", "cb"}
	assert.Equal(t, "ab", pair.win('a'))
	assert.Equal(t, "ABc", found.win('a'))
}

func TestAnOldTicketGivesARemovedHostNothingOnceANewerOneComes(t *testing.T) {
	f := with("abc", winnerStays)
	copyOf := func() (ticket lounge.Ticket) {
		f.pass(time.Second)
		data, err := json.Marshal(f.Ticket(f.now))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &ticket))
		return ticket
	}
	old := copyOf()
	f.Remove(key('b'), key('a'))
	require.True(t, f.Has(key('a')), "only the host removes")
	f.MakeHost(key('a'), key('c'))
	f.Remove(key('c'), key('a'))
	newer := copyOf()

	restored := lounge.Restore(f.now.Add(time.Second), old)
	restored.Correct(newer)
	restored.Correct(old)
	assert.True(t, restored.Removed(key('a')))
	assert.Equal(t, key('c'), restored.Host())
}

func TestATicketOfVersion1IsReadWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-ticket.json")
	require.NoError(t, err)
	var ticket lounge.Ticket
	require.NoError(t, json.Unmarshal(data, &ticket))
	again, err := json.Marshal(ticket)
	require.NoError(t, err)
	assert.JSONEq(t, string(data), string(again))
	assert.Equal(t, "AB-c", (&fixture{Lounge: lounge.Restore(time.Unix(1, 0), ticket)}).order())
}
