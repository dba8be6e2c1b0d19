package training

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

// fixture is a training session, and what has happened in it.
type fixture struct {
	*Session
	t      *testing.T
	events []fight.Event
}

const walkUp = "70 6, 20 5, "

func newFixture(t *testing.T, player, dummy string, change func(*Options)) *fixture {
	t.Helper()
	content, err := roster.Classic()
	require.NoError(t, err)
	data, err := content.Match(player, dummy, "harbour")
	require.NoError(t, err)
	s, err := New(data, 1)
	require.NoError(t, err)
	if change != nil {
		change(&s.Options)
	}
	require.NoError(t, s.Restart())
	return &fixture{Session: s, t: t}
}

// play steps through a pad file that has commas for line ends.
func (m *fixture) play(text string) {
	m.t.Helper()
	script, err := pad.Parse("test", []byte(strings.ReplaceAll(text, ",", "\n")), &roster.System{Buttons: roster.DefaultButtons()})
	require.NoError(m.t, err)
	for _, run := range script {
		for range run.Frames {
			m.Step(func() fight.Input { return run.Input })
			m.events = append(m.events, m.local.State.Events()...)
		}
	}
}

func (m *fixture) count(side uint8, kinds ...fight.EventKind) (n int) {
	for _, e := range m.events {
		if e.Side == side && slices.Contains(kinds, e.Kind) {
			n++
		}
	}
	return n
}

func (m *fixture) hits() int             { return m.count(1, fight.EventHit, fight.EventCounterHit) }
func (m *fixture) dummy() *fight.Fighter { return &m.local.State.Fighters[1] }

func overseas(o *Options) {
	o.Link.On = true
	o.Link.Path, _ = netsim.ParseLink("rtt=180ms,jitter=20ms,loss=5%")
}

func TestTheStatsAgreeWithTheFrameData(t *testing.T) {
	inputs := map[string]string{"stand_light": "5L", "stand_medium": "5M", "stand_heavy": "5H", "crouch_heavy": "2H", "overhead": "6M"}
	for _, name := range []string{"ash", "wren", "brick"} {
		for _, row := range framedata.Measure(newFixture(t, name, name, nil).local.Data) {
			if inputs[row.Name] == "" {
				continue
			}
			for block, want := range map[Frequency]*int{Never: row.OnHit, Always: row.OnBlock} {
				m := newFixture(t, name, name, func(o *Options) { o.Block = block })
				m.play(walkUp + "1 " + inputs[row.Name] + ", 150 5")
				gauges, stages := m.Stats(), map[FrameKind]int{}
				for _, cell := range gauges.Sides[0].Cells[:gauges.Length] {
					stages[cell.Kind]++
				}
				require.True(t, gauges.HasAdvantage)
				assert.Equal(t, *want, int(gauges.Advantage), "%s %s", name, row.Name)
				assert.Equal(t, row.Startup, int(gauges.Sides[0].Startup))
				if block == Never {
					assert.Equal(t, row.Damage, int(gauges.Sides[0].Damage))
				} else {
					assert.Equal(t, []int{row.Startup - 1, row.Active, row.Recovery}, []int{stages[Startup], stages[Active], stages[Recovery]})
				}
			}
		}
	}
}

func TestTheHistoryCountsTheFramesOfEachInput(t *testing.T) {
	m := newFixture(t, "ash", "ash", nil)
	m.play("3 2, 2 3, 1 6L, 300 5")
	assert.Equal(t, []Run{{0, 255}, {fight.Right | fight.Light, 1}, {fight.Down | fight.Right, 2}, {fight.Down, 3}, {}}, m.Stats().Sides[0].History[:5])
}

func TestTheDummyBlocksHighsLowsAndOverheadsOnAnyLink(t *testing.T) {
	for _, link := range []func(*Options){func(*Options) {}, overseas} {
		m := newFixture(t, "ash", "wren", func(o *Options) { o.Block = Always; link(o) })
		for _, attack := range []string{"1 5H", "1 2H", "1 6M", "1 8, 28 5, 1 5H", "1 5S"} {
			m.play(walkUp + attack + ", 90 5")
		}
		assert.Zero(t, m.hits())
		assert.Equal(t, 5, m.count(1, fight.EventBlock))
	}
}

func TestADummyThatBlocksAfterAHitTellsATrueCombo(t *testing.T) {
	m := newFixture(t, "ash", "ash", func(o *Options) { o.Block = AfterFirstHit })
	m.play(walkUp + "1 5L, 8 5, 1 5M, 120 5")
	assert.Equal(t, []int32{2, 90}, []int32{m.Stats().Sides[0].Hits, m.Stats().Sides[0].Combo})
	m.play(walkUp + "1 5L, 28 5, 1 5H, 120 5")
	assert.Equal(t, []int{3, 1}, []int{m.hits(), m.count(1, fight.EventBlock)})
}

func TestRandomHabitsGoBothWays(t *testing.T) {
	m := newFixture(t, "ash", "ash", func(o *Options) { o.Block, o.Tech = AtRandom, AtRandom })
	m.play(strings.Repeat(walkUp+"1 5M, 40 5, "+walkUp+"1 5LM, 150 5,", 20))
	for _, kind := range []fight.EventKind{fight.EventHit, fight.EventBlock, fight.EventTech, fight.EventSlam} {
		assert.InDelta(t, 10, m.count(1, kind), 7, kind)
	}
}

func TestTheDummyTechsThrowsButNotCommandThrows(t *testing.T) {
	m := newFixture(t, "brick", "ash", func(o *Options) { o.Tech = Always })
	m.play(walkUp + "1 5LM, 90 5")
	assert.Equal(t, []int{1, 0}, []int{m.count(1, fight.EventTech), m.count(1, fight.EventSlam)})
	assert.Zero(t, m.count(2, fight.EventWhiff), "the tech is not also a throw")
	m.play(walkUp + "1 5S, 150 5")
	assert.Equal(t, 1, m.count(1, fight.EventSlam))
}

func TestAReversalComesOnTheFirstFreeFrameOfItsOccasionOnly(t *testing.T) {
	for _, c := range []struct {
		attack   string
		block    Frequency
		occasion ReversalTrigger
		from     []fight.Action
	}{
		{"2H", Never, WakeUp, []fight.Action{fight.Rise}},
		{"2H", Never, AfterBlocking, nil},
		{"5M", Always, AfterBlocking, []fight.Action{fight.Blockstun}},
		{"5M", Always, WakeUp, nil},
		{"5M", Never, AnyStun, []fight.Action{fight.Hitstun}},
	} {
		m := newFixture(t, "ash", "wren", func(o *Options) { o.Block, o.Reversal, o.Trigger = c.block, "crescent", c.occasion })
		m.play(walkUp + "1 " + c.attack)
		var from []fight.Action
		for range 200 {
			before := m.dummy().Action
			if m.play("1 5"); before != fight.Perform && m.dummy().Action == fight.Perform {
				from = append(from, before)
				assert.Equal(t, "crescent", m.dummy().Performing(m.local.Data.Fighters[1]).Name)
			}
		}
		assert.Equal(t, c.from, from, c)
	}
}

func TestEndlessTrainingHasNoKnockoutOrClockAndRefills(t *testing.T) {
	m := newFixture(t, "ash", "ash", nil)
	timer, full := m.local.State.Timer, m.dummy().Health
	m.play(walkUp + "1 5H")
	m.local.extra.Idle[1], m.dummy().Health = 0, 5
	m.play("20 5")
	assert.Equal(t, []int32{1, 90}, []int32{m.dummy().Health, m.Stats().Sides[0].Damage})
	m.play("100 5")
	assert.Equal(t, []int32{full, timer}, []int32{m.dummy().Health, m.local.State.Timer})
	assert.Equal(t, fight.Fighting, m.local.State.Phase)
}

func TestLoadGoesBackToTheMiddleOfACombo(t *testing.T) {
	m := newFixture(t, "ash", "ash", nil)
	m.play(walkUp + "1 5L, 6 5")
	m.Save()
	m.play("1 5M, 30 5")
	first := m.local.State
	m.play("50 4")
	require.NoError(t, m.Load())
	m.play("1 5M, 30 5")
	assert.Equal(t, first, m.local.State)
	assert.EqualValues(t, 2, m.dummy().Combo)
}

func TestEverySpotIsOneThatTheFightLeavesAsItIs(t *testing.T) {
	for start := range PlayerCornered + 1 {
		m := newFixture(t, "ash", "brick", nil)
		require.NoError(t, m.Place(start))
		before := *m.dummy()
		m.play("5 5")
		assert.Equal(t, before.Position, m.dummy().Position, start)
		assert.Equal(t, before.Facing, m.dummy().Facing, start)
	}
}

func TestARecordingLoopsAndTurnsWithTheDummy(t *testing.T) {
	m := newFixture(t, "wren", "ash", nil)
	require.NoError(t, m.StartRecording())
	m.play("30 5, 2 2, 2 1, 2 4L, 100 5") // a quarter circle toward the left
	frames, _ := m.RecordingProgress()
	assert.Equal(t, 106, frames)
	require.NoError(t, m.StopRecording())
	require.NoError(t, m.Place(Swapped))
	m.events = nil
	m.play("330 5")
	assert.Equal(t, 3, m.count(2, fight.EventHit))
	assert.Equal(t, "ember_shot", m.local.Data.Fighters[1].Moves[m.events[0].Move].Name)
}

func TestALinkRollsBackForRealAndBothMachinesAgree(t *testing.T) {
	m := newFixture(t, "ash", "brick", func(o *Options) {
		overseas(o)
		o.Behaviour, o.Block, o.Tech, o.Reversal = HardBot, AtRandom, AtRandom, "piledriver"
	})
	player := bot.New(m.local.Data, 1, bot.Hard, 2)
	for range 3600 {
		m.Advance(rollback.DefaultPeriod, func() fight.Input { return player.Input(&m.local.State) })
	}
	stats, peer, linked := m.Connection()
	require.True(t, linked)
	assert.Greater(t, stats.Rollbacks, 50)
	assert.Zero(t, stats.Desyncs+m.loop.remote.Stats().Desyncs)
	assert.Equal(t, m.Link.Suggested(), stats.Delay)
	assert.InDelta(t, 180, peer.RoundTrip.Milliseconds(), 25)
	assert.InDelta(t, 3600, int(m.Frames()), 30)
	assert.Greater(t, m.local.State.Hits(), 10)

	before := m.Frames()
	m.play("100 5")
	assert.Equal(t, before+100, m.Frames(), "a step is one frame on a link too")
}

func TestATakeoverWithTheSameInputsEndsAsTheMatchDid(t *testing.T) {
	data := newFixture(t, "ash", "wren", nil).local.Data
	state, bots := fight.New(data), [2]*bot.Bot{bot.New(data, 1, bot.Hard, 1), bot.New(data, 2, bot.Hard, 1)}
	var from fight.State
	var inputs [2][]fight.Input
	for state.Phase != fight.MatchOver {
		if state.Frame == 777 {
			from, inputs = state, [2][]fight.Input{}
		}
		now := [2]fight.Input{bots[0].Input(&state), bots[1].Input(&state)}
		inputs[0], inputs[1] = append(inputs[0], now[0]), append(inputs[1], now[1])
		state.Step(data, now)
	}
	for side := range inputs {
		s, err := TakeOver(data, &from, side+1, inputs[1-side], 1)
		require.NoError(t, err)
		for i, input := range inputs[side] {
			if s.Step(func() fight.Input { return input }); i == 100 {
				require.NoError(t, s.Restart()) // as a look at the options does
			}
		}
		assert.Equal(t, state, s.Duel().State)
	}
}

// mechanicsSession is Ash against Ash, with a burst that spends a gauge, poison that never wears off, and more lines.
func mechanicsSession(t *testing.T, more string) *fixture {
	t.Helper()
	files := fstest.MapFS{"mechanics/burst.toml": {Data: []byte(`format = 2
variable.burst = { max = 10, gauge = "bar" }
variable.poison = { max = 10, gauge = "bar" }
move.burst = { input = "MH", from = "hitstun", cost = { burst = 10 }, frames = 9 }
` + more)}}
	for _, name := range []string{"system.toml", "stages/harbour/stage.toml", "fighters/ash/fighter.toml", "fighters/ash/moves.toml"} {
		text, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: text}
	}
	system := files["system.toml"]
	system.Data = bytes.Replace(system.Data, []byte("format = 1"), []byte("format = 2\nmechanics = ['burst']"), 1)
	content, err := roster.Load(files)
	require.NoError(t, err)
	data, err := content.Match("ash", "ash", "harbour")
	require.NoError(t, err)
	s, err := New(data, 1)
	require.NoError(t, err)
	return &fixture{Session: s, t: t}
}

func TestTheDummyEscapesWithAGaugeThatThenRefills(t *testing.T) {
	m := mechanicsSession(t, "")
	data, dummy := m.local.Data.Fighters[1], &m.local.State.Fighters[1]
	assert.Equal(t, []string{"burst"}, Escapes(data))
	assert.NotContains(t, Reversals(data), "burst")
	m.Escape = "burst"
	require.NoError(t, m.Restart())
	m.play(walkUp + "1 5H, 30 5")
	assert.Equal(t, []int32{0, 0}, dummy.Variables[:2])
	m.play("60 5")
	assert.Equal(t, []int32{10, 0}, dummy.Variables[:2], "poison is not refilled")
}

func TestMechanicsSeeAndChangeTheRealHealth(t *testing.T) {
	m := mechanicsSession(t, `rule = { if = "is(hitstun) and frame == 5", do = "health -= 2" }
modifier = { if = "health == max_health", damage_taken_percent = 200 }`)
	m.play(walkUp + "1 5L, 30 5")
	assert.Equal(t, m.local.Data.Fighters[1].Health-2*30-2, m.dummy().Health)
	assert.Equal(t, int32(2*30), m.Stats().Sides[0].Damage, "the poison is no hit")
}

func TestNeitherHitsNorMechanicsKnockOutAndAllDamageIsCounted(t *testing.T) {
	m := mechanicsSession(t, `rule = { if = "is(hitstun)", do = "health = 0" }`)
	m.play(walkUp + "1 5M, 8 5, 1 5H, 40 5")
	assert.Equal(t, [2]int32{1, 2}, [2]int32{m.dummy().Health, m.Stats().Sides[0].Hits})
	assert.Equal(t, fight.Fighting, m.local.State.Phase)

	healthy := mechanicsSession(t, "")
	healthy.play(walkUp + "1 5M, 8 5, 1 5H, 40 5")
	assert.Equal(t, healthy.Stats(), m.Stats())
}
