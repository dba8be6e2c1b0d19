package client_test

import (
	"context"
	"log"
	"time"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// testSource is an offline match against a bot.
type testSource struct {
	match    *roster.Match
	state    fight.State
	opponent *bot.Bot
	start    time.Time
	played   []client.Effect
}

func (s *testSource) Update(read func() fight.Input) {
	if s.start.IsZero() {
		s.start = time.Now()
	}
	s.played = s.played[:0]
	for due := int32(time.Since(s.start).Seconds() * fight.FramesPerSecond); s.state.Frame < due; {
		s.state.Step(s.match, [2]fight.Input{read(), s.opponent.Input(&s.state)})
		for _, event := range s.state.Events() {
			s.played = append(s.played, client.Effect{Frame: s.state.Frame, Event: event})
		}
	}
}

func (s *testSource) View() client.View {
	_, over := s.state.Result()
	return client.View{Match: s.match, State: &s.state, Side: 1, Played: s.played, Done: over}
}

func Example() {
	content, err := roster.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	match, err := content.Match("ash", "brick", "harbour")
	if err != nil {
		log.Fatal(err)
	}
	source := &testSource{match: match, state: fight.New(match), opponent: bot.New(match, 2, bot.Normal, 1)}
	if err := client.Run(context.Background(), client.Options{Title: "Sparring"}, source); err != nil {
		log.Fatal(err)
	}
}
