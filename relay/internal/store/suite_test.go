package store

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const game = "duel"

// rules are kept by both databases. Each is given the source of an empty one.
func rules() []func(*testing.T, string) {
	return []func(*testing.T, string){
		aResultComesBackAsItWasStored, theFirstResultStands, othersCannotTakeOverAnID, badMatchesAreRefusedForGood,
		anyTextCanBeStored, replaysShareTheirData, abandonedMatchesAreClosedButCanStillEnd, pruningKeepsRatings,
		onlyRefereedQueueMatchesAreRated, repeatedPairingsStopCounting, aThrowawayIsWorthLittle, idlenessMakesARatingProvisional,
		conductRecordsBlameAndFades, aNamelessMatchKeepsTheLastName, concurrentResultsAreRatedOnce, bansComeAndGo,
		aNewerDatabaseIsRefused, simultaneousFirstStartsAgree, theGoldenFileCopiesThereAndBack, aCopyIsOfOneMoment,
		theStrongerVerdictWinsInAnyOrder, onlyAForfeitByTheClockIsReplaced, aReplacedForfeitIsCorrectedAfterLaterMatches, aSuspendedMatchCanBeFinished,
		aClockThatJumpsAheadAndBackLosesNothing, aSoundDatabasePassesItsCheck, anyMatchGivesTheLadderANewName,
		leasesEnd, aRoomHasOneOwner, aMatchMovesOnlyFromARelayThatIsLeaving, deadRelaysAreSweptAway,
		aGroupComesBackAsItWasStored, theBetterRowOfAGroupStaysInAnyOrder, aGroupIsResumedUnlessItIsFinished, badGroupsAreRefusedForGood,
		abandonedGroupsAreClosed, pruningGroupsKeepsSharedData, groupsAreListedOnceForEachPlayer, theGoldenGroupsCopyThereAndBack,
		eachVerdictAdvancesABracketOnce, aBracketHasTheVerdictThatStands, aDamagedTournamentCostsNoResult,
		onlyTournamentsThatAreOverArePrunedOrMakeRoom, theReleasedDatabaseMigratesAndSeedsATournament,
		theQueueOffersOldestFirst, eachTicketIsPairedOnce, presenceCrossesRelaysAndEndsWithThem,
		voidingLeavesWhatWouldBeWithoutTheMatch, voidingIsExactAfterOlderMatchesAreDeleted, aReleasedMatchCanBeVoided, aVoidedMatchStaysVoid,
		aForfeitCanBeReplacedAfterAnEarlierMatchIsVoided, aSeasonKeepsItsLadderAndStartsAnew, aBannedPlayerLeavesTheLadder,
		anAddressIsBannedAndFreedWithItsPlayer, reportsAreCheckedAndLimited, moderationsRecordsExpire, connectionsFollowTheirRelay,
		noTableHoldsAForgottenPlayer, aLateResultBringsNoForgottenPlayerBack, aGivenNameReplacesEveryOther, actsAndResultsMayComeAtOnce,
	}
}

func runRules(t *testing.T, empty func(testing.TB) string) {
	for _, rule := range rules() {
		name := filepath.Ext(runtime.FuncForPC(reflect.ValueOf(rule).Pointer()).Name())[1:]
		t.Run(name, func(t *testing.T) { rule(t, empty(t)) })
	}
}

func emptyFile(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(tb.TempDir(), "a relay?#%.db")
}

func TestSQLite(t *testing.T) { runRules(t, emptyFile) }

func opened(tb testing.TB, source string) *Store {
	tb.Helper()
	s, err := Open(tb.Context(), source)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}

// must unwraps a call's result: must(call())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		require.NoError(tb, err)
		return value
	}
}

func key(player int) [32]byte { return [32]byte{byte(player >> 8), byte(player), 31: 1} }
func id(number int) string    { return fmt.Sprintf("%032x", number) }

// win is a queue match that has just ended.
func win(number, winner, loser int) Match {
	ended := time.Now().UTC().Truncate(time.Microsecond)
	return Match{
		ID: id(number), Game: game, Rules: 1, Relay: "a", Queued: true, Verdict: Valid, Winner: 1,
		Players: [2]Player{{key(winner), fmt.Sprint("P", winner), "ash"}, {key(loser), fmt.Sprint("P", loser), "brick"}},
		Started: ended.Add(-time.Minute), Ended: ended, Period: time.Second / 60, Frames: 3600, Checksum: 1<<63 + 5,
	}
}

func (m Match) earlier(by time.Duration) Match {
	m.Started, m.Ended = m.Started.Add(-by), m.Ended.Add(-by)
	return m
}

func recording(tb testing.TB, matchID, data string) []byte {
	tb.Helper()
	var file bytes.Buffer
	writer := must(replay.NewWriter(&file, replay.Header{Game: game, Players: []string{"a", "b"}, MatchID: matchID, Data: []byte(strings.Repeat(data, 100))}))(tb)
	writer.Record(0, []rollback.Input{1, 2}, 3)
	require.NoError(tb, writer.Finish(rollback.Result{Outcome: rollback.OutcomeFinished, Frames: 1, Checksum: 3}))
	return file.Bytes()
}

func rowsOf(tb testing.TB, s *Store, table string) int {
	tb.Helper()
	return must(scanValue[int](s.reader(tb.Context()).row(`SELECT count(*) FROM ` + table)))(tb)
}

// age moves a column of times into the past, since PostgreSQL's clock cannot be hurried.
func age(t *testing.T, s *Store, table, column string, by time.Duration) {
	t.Helper()
	require.NoError(t, s.writer(t.Context()).exec(`UPDATE `+table+` SET `+column+` = `+column+` - $1`, by.Microseconds()))
}

func together(count int, job func(index int)) {
	var jobs sync.WaitGroup
	for index := range count {
		jobs.Go(func() { job(index) })
	}
	jobs.Wait()
}
