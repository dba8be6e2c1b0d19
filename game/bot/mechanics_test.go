package bot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
)

func TestBotsUseAnotherGamesMechanicsAndEntities(t *testing.T) {
	m, err := skyline(t).Match("kestrel", "morrow", "skybridge")
	require.NoError(t, err)
	used := map[string]bool{}
	for seed := range uint64(3) {
		one, two := bot.New(m, 1, bot.Hard, seed), bot.New(m, 2, bot.Hard, seed)
		for s := fight.New(m); s.Phase != fight.MatchOver; {
			s.Step(m, [2]fight.Input{one.Input(&s), two.Input(&s)})
			if move := s.Fighters[0].Performing(m.Fighters[0]); move != nil {
				used[move.Name] = true
			}
			for _, event := range s.Events() {
				if move := &m.Fighters[event.Side-1].Moves[event.Move]; move.Entity != 0 {
					used[move.Name] = used[move.Name] || event.Kind == fight.EventHit
					used["a block against an entity"] = used["a block against an entity"] || event.Kind == fight.EventBlock
				}
			}
		}
	}
	for _, name := range []string{"burst", "air_recovery", "push_block", "afterburner", "drone_ram", "a block against an entity"} {
		assert.True(t, used[name], name)
	}
}
