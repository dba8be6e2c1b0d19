package fight

import "github.com/backstep/backstep/game/roster"

// Reacting returns the reaction that the fighter is in, or nil. It is found in the data of the opponent, who caused it.
func (f *Fighter) Reacting(opponent *roster.Fighter) *roster.Reaction {
	if f.Reaction == 0 {
		return nil
	}
	return &opponent.Reactions[f.Reaction-1]
}

func (p *player) reaction() *roster.Reaction { return p.Reacting(p.opponent.data) }

func (f *Fighter) in(states roster.States) bool { return states.Has(uint8(f.Action), f.Reaction) }

// react begins a reaction the way of push, and reports whether it could. A launch that is not zero
// replaces the reaction's own.
func (p *player) react(id roster.ReactionID, push int8, launch roster.Vec) bool {
	if id == 0 || p.Health == 0 || p.Combo >= p.rules.Combat.ComboLimit {
		return false
	}
	reaction, uses := &p.opponent.data.Reactions[id-1], &p.ReactionUses[id-1]
	if reaction.PerCombo > 0 && int32(*uses) >= reaction.PerCombo || !reaction.Flying && p.Airborne() {
		return false
	}
	*uses = incrementAge(*uses)
	switch {
	case reaction.Flying:
		if launch == (roster.Vec{}) {
			launch = reaction.Launch
		}
		p.launch(Launched, push, launch)
		p.Duration = reaction.Frames
	case reaction.Down:
		p.forceAction(KnockedDown, reaction.Frames)
		p.Velocity = roster.Vec{}
	default:
		p.forceAction(Hitstun, reaction.Frames)
		p.Velocity, p.Crouched = roster.Vec{}, reaction.Crouched
	}
	p.Reaction = id
	p.self().run(reaction.Do)
	return true
}

// continueAs goes from one reaction to the next, which is not another hit of the juggle.
func (p *player) continueAs(id roster.ReactionID) bool {
	juggle := max(p.Juggle, 1)
	if !p.react(id, -p.Facing, roster.Vec{}) {
		return false
	}
	p.Juggle, p.Frame = juggle, 1
	return true
}

// expireReaction reports whether something follows a reaction that has run out.
func (p *player) expireReaction() bool {
	reaction := p.reaction()
	switch {
	case reaction == nil || reaction.Next == 0:
		return false
	case p.continueAs(reaction.Next):
	case reaction.Flying:
		// Without the reaction that should follow, the fighter just falls.
		p.enter(Launched, 0)
	default:
		return false
	}
	return true
}

// bounceOffWalls takes the edge of the view for a wall, since it stops a fighter as one does.
func (b *bothPlayers) bounceOffWalls() {
	for i := range b.players {
		p := &b.players[i]
		reaction := p.reaction()
		if reaction == nil || p.frozen {
			continue
		}
		beyond := sideOf(p.Position.X-b.confine(p.Position.X), 0)
		if beyond != 0 && beyond == sideOf(p.Velocity.X, 0) && p.continueAs(reaction.OnWall) {
			p.emit(Event{Kind: EventWallBounce, Facing: beyond}, roster.Vec{X: b.confine(p.Position.X), Y: p.Position.Y})
		}
	}
}
