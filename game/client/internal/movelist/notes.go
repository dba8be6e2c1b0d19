package movelist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
)

// describer writes the notes on one fighter's moves.
type describer struct {
	system  *roster.System
	fighter *roster.Fighter
	entries []Entry
	look    *art.Fighter
	frames  []framedata.Move
}

func (d describer) notes(move *roster.Move) string {
	measured := strings.Join(slices.Concat(d.conditions(move), attack(move), d.outcome(move), defences(move)), " ")
	return strings.TrimSpace(d.look.Descriptions[move.Name] + " " + measured)
}

func plain(name string) string { return strings.NewReplacer("_", " ", "-", " ").Replace(name) }

// list joins words as a sentence does, with last before the last of them.
func list(words []string, last string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + last + " " + words[len(words)-1]
}

// conditions say when the move can be made, and for how much.
func (d describer) conditions(move *roster.Move) (notes []string) {
	if move.FollowUp {
		notes = append(notes, "Follows "+d.predecessors(move)+".")
	} else if !move.StartsFreely() {
		notes = append(notes, "Only "+interrupted(move.From)+".")
	}
	if move.Entity != 0 {
		notes = append(notes, "Made by the "+plain(d.fighter.Entities[move.Entity-1].Name)+".")
	}
	var stances, costs []string
	for i, stance := range d.fighter.Stances {
		if move.Stances&(1<<i) != 0 {
			stances = append(stances, plain(stance))
		}
	}
	if len(stances) < len(d.fighter.Stances) {
		notes = append(notes, "Only in the "+list(stances, "or")+" stance.")
	}
	if move.Cost > 0 {
		costs = append(costs, fmt.Sprintf("%d%% of the meter", 100*move.Cost/d.system.Combat.MaxMeter))
	}
	for _, cost := range move.Costs {
		variable := &d.fighter.Variables[cost.Variable]
		costs = append(costs, fmt.Sprintf("%d of %d %s", cost.Points, variable.Max, plain(variable.Name)))
	}
	if len(costs) > 0 {
		notes = append(notes, "Costs "+list(costs, "and")+".")
	}
	return notes
}

// predecessors names the moves that cancel into a follow-up. An entry's name stands for all of its versions.
func (d describer) predecessors(followUp *roster.Move) string {
	id := int(d.fighter.Move(followUp.Name))
	var names []string
	var when roster.Outcomes
	for i := range d.fighter.Moves {
		for _, cancel := range d.fighter.Moves[i].Cancels {
			if name := d.look.MoveName(d.fighter.Moves[i].Name); cancel.Into.Has(id) {
				when |= cancel.When
				names = append(names, name)
			}
		}
	}
	for _, entry := range d.entries {
		own := func(name string) bool {
			return slices.ContainsFunc(entry.Versions, func(v Version) bool { return v.Name == name })
		}
		if !slices.ContainsFunc(entry.Versions, func(v Version) bool { return !slices.Contains(names, v.Name) }) {
			names = append(slices.DeleteFunc(names, own), entry.Name)
		}
	}
	slices.Sort(names)
	outcome := map[roster.Outcomes]string{
		roster.Landed: ", on hit", roster.Blocked: ", on block", roster.Whiffed: ", on a miss", roster.Landed | roster.Blocked: ", on hit or block",
	}
	return list(slices.Compact(names), "or") + outcome[when]
}

// interrupted says when a move that cannot start freely can.
func interrupted(from roster.States) string {
	var when []string
	for _, state := range [...]struct {
		action fight.Action
		words  string
	}{{fight.Blockstun, "blocking"}, {fight.Hitstun, "hit"}, {fight.Launched, "falling"}, {fight.KnockedDown, "down"}, {fight.Rise, "rising"}, {fight.Perform, "in a move"}} {
		if from.Has(uint8(state.action), 0) {
			when = append(when, state.words)
		}
	}
	return "when " + cmp.Or(list(when, "or"), "stunned")
}

func attack(move *roster.Move) []string {
	var what string
	switch {
	case move.Throw != nil && move.Throw.Techable:
		what = "Throws"
	case move.Throw != nil:
		what = "Throws, unbreakably,"
	case len(move.Hits) > 0:
		what = [...]string{roster.High: "Hits", roster.Low: "Hits low", roster.Overhead: "Hits overhead", roster.Unblockable: "Hits, unblockably,"}[move.Hits[0].Guard]
	case len(move.Projectiles) > 0:
		what = "Fires a projectile"
	default:
		return nil
	}
	return []string{fmt.Sprintf("%s on frame %d.", what, move.Active.First)}
}

// outcome gives the measured damage and risk, which are often all that tells a special's versions apart.
func (d describer) outcome(move *roster.Move) []string {
	row := d.frames[slices.IndexFunc(d.frames, func(row framedata.Move) bool { return row.Name == move.Name })]
	var parts []string
	if row.Damage > 0 {
		parts = append(parts, fmt.Sprintf("does %d damage", row.Damage))
	}
	if row.OnHit != nil && row.Knockdown {
		parts = append(parts, "knocks down")
	}
	// A jump attack's advantage depends on the height at which it hits, and an entity's on what its owner does meanwhile.
	if row.OnBlock != nil && move.Posture != roster.Airborne && move.Entity == 0 {
		parts = append(parts, fmt.Sprintf("is %+d on block", *row.OnBlock))
	}
	if len(parts) == 0 {
		return nil
	}
	sentence := list(parts, "and") + "."
	return []string{strings.ToUpper(sentence[:1]) + sentence[1:]}
}

func defences(move *roster.Move) (notes []string) {
	for _, kind := range [...]struct {
		words   string
		windows []roster.Defence
	}{{"Invincible to", move.Invincible}, {"Armoured against", move.Armour}, {"Counters", move.Counters}} {
		for _, window := range kind.windows {
			frames := fmt.Sprintf("frames %d–%d", window.On.First, window.On.Last)
			if window.On.First == window.On.Last {
				frames = fmt.Sprintf("frame %d", window.On.First)
			}
			if window.If != nil {
				frames += ", under a condition"
			}
			notes = append(notes, fmt.Sprintf("%s %s on %s.", kind.words, attacks(window.Against), frames))
		}
	}
	return notes
}

func attacks(against roster.Attacks) string {
	const strikes = roster.GroundStrikes | roster.AirStrikes
	if against == strikes|roster.Projectiles|roster.Throws {
		return "everything"
	}
	var words []string
	if against&strikes != 0 {
		words = append(words, map[roster.Attacks]string{strikes: "strikes", roster.GroundStrikes: "ground strikes", roster.AirStrikes: "jump attacks"}[against&strikes])
	}
	if against&roster.Projectiles != 0 {
		words = append(words, "projectiles")
	}
	if against&roster.Throws != 0 {
		words = append(words, "throws")
	}
	return list(words, "and")
}
