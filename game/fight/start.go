package fight

import "github.com/backstep/backstep/game/roster"

// Start makes side 1 or 2 begin a move on the next step, whatever the rules say, for tools that show or measure one. An
// entity's move is made by the oldest of its kind, or else by a new one at the fighter's feet.
func (s *State) Start(m *roster.Match, side int, id roster.MoveID) {
	b := s.withData(m)
	b.nextStage()
	p := &b.players[side-1]
	kind := p.data.Moves[id].Entity
	switch slot := p.oldest(kind); {
	case kind == 0:
		p.start(id)
		p.Frame = 0
		b.players[2-side].dropIfThrowInterrupted(p)
	case slot >= 0:
		p.entityIn(slot).startNext(id)
	default:
		p.self().spawn(&roster.Spawn{Entity: kind, Move: id})
	}
	b.deliverChanges()
}
