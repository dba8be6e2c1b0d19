package online

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback/replay"
)

func TestAMissedVerdictNamesEachPlayerOnce(t *testing.T) {
	missed := &netplay.MissedVerdict{Player: 1, Header: replay.Header{Players: []string{"side 2", "Ann"}}, Verdict: netplay.Verdict{
		Winner: 1, Reason: "side 2 (Ann) disconnected after beating side 1", Rated: true, Rating: 1662.3, Change: 162.3,
	}}
	assert.Equal(t, "Your last match, against side 2, has ended. You win. Ann disconnected after beating side 2. Your rating is now 1662 (+162).",
		DescribeMissed(missed))
	assert.Equal(t, "Side 2 (Ann) left.", NamePlayers("Side 2 (Ann) left.", [2]string{"Ann", "Ann"}))
}
