package fight

import "github.com/backstep/backstep/game/roster"

// runRules ends a frame of the fight with what the data does on every frame.
func (b *bothPlayers) runRules() {
	if b.players[0].version < 2 {
		return
	}
	for i := range b.players {
		p := &b.players[i]
		for index := range p.data.Variables {
			if perFrame := p.data.Variables[index].PerFrame; perFrame != nil {
				p.assign(target(index), p.self().eval(perFrame), true)
			}
		}
		p.followRules(false)
		p.removeUsedEntities()
	}
	b.deliverChanges()
	for i := range b.players {
		// A script may have taken the last of the health, or started a move after a hit did.
		if p := &b.players[i]; p.Health == 0 && (p.Action != Launched || p.Reaction != 0) {
			p.knockOut(-p.Toward)
		}
	}
}

// followRules runs the rules that are due. As a round starts, only those that wait for that are.
func (p *player) followRules(roundStarts bool) {
	due := func(rule *roster.Rule, happened roster.Triggers) bool {
		if roundStarts {
			return rule.When&roster.RoundStarts != 0
		}
		return rule.When == 0 || rule.When&happened != 0
	}
	for i := range p.data.Rules {
		rule := &p.data.Rules[i]
		if rule.Entity == 0 {
			if due(rule, p.happened) && p.self().holds(rule.If) {
				p.follow(rule)
			}
			continue
		}
		for slot := range p.slotCount {
			if a := p.entityIn(slot); a.entity.Kind == rule.Entity && due(rule, p.slots[slot].happened) && a.holds(rule.If) {
				a.followAsEntity(rule)
			}
		}
	}
}

func (p *player) follow(rule *roster.Rule) {
	p.self().run(rule.Do)
	if rule.Spawn != nil {
		p.self().spawn(rule.Spawn)
	}
	// A throw moves both fighters, so only a hit can interrupt it.
	if p.Action == Throwing || p.Action == Held {
		return
	}
	if rule.Start != roster.NoMove {
		p.start(rule.Start)
		p.Frame = 0
	}
	p.react(rule.Reaction, -p.Toward, roster.Vec{})
}

func (a actor) followAsEntity(rule *roster.Rule) {
	a.run(rule.Do)
	if rule.Spawn != nil && !a.spawn(rule.Spawn) {
		return
	}
	if rule.Start != roster.NoMove {
		a.startNext(rule.Start)
	}
	if rule.Remove {
		a.remove()
	}
}
