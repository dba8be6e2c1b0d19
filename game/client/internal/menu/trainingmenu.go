package menu

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/netsim"
)

// choiceItem is a row that steps a value through choices, which are shown by name.
func choiceItem[T comparable](label, hint string, value *T, choices []T, name func(T) string) item {
	return item{label: label, hint: hint, value: name(*value), adjust: func(step int) {
		*value = choices[wrap(slices.Index(choices, *value)+step, len(choices))]
	}}
}

// enumItem is a row for a value that counts from 0, with a name for each.
func enumItem[T ~uint8 | ~int](label, hint string, value *T, names ...string) item {
	return item{label: label, hint: hint, value: names[*value], adjust: func(step int) { *value = T(wrap(int(*value)+step, len(names))) }}
}

func boolItem(label, hint string, value *bool, no, yes string) item {
	return choiceItem(label, hint, value, []bool{false, true}, func(set bool) string { return map[bool]string{false: no, true: yes}[set] })
}

// then has a row do something more after it is adjusted.
func (it item) then(more func()) item {
	adjust := it.adjust
	it.adjust = func(step int) { adjust(step); more() }
	return it
}

func (o *overlays) items() []item {
	return []item{
		boolItem("Boxes", "Red hits, yellow throws, blue can be hit and white pushes.", &o.boxes, "Off", "On"),
		boolItem("Inputs", "Both sides' last inputs, and the frames that each was held.", &o.inputs, "Off", "On"),
		boolItem("Frame meter", "Green is startup, red active, blue recovery, yellow stun. A white top is invincible.", &o.meter, "Off", "On"),
	}
}

// sideMenu is a list beside a fight.
func (s *duelView) sideMenu(title string, items func(g *Game) []item) *list {
	return &list{title: title, leave: controls.Back | controls.PauseMatch, items: items, paint: func(_ *Game, c *paint.Canvas, rows *scene.List) {
		s.picture.DrawStill(c)
		scene.DrawSideMenu(c, title, rows)
	}}
}

// page is a row that opens a list of options, each of which takes effect as it is adjusted.
func (t *trainingScreen) page(g *Game, label, title, hint string, items func() []item) item {
	return item{label: label, hint: hint, choose: func() {
		g.push(t.sideMenu(title, func(g *Game) []item {
			rows := items()
			for i, row := range rows {
				rows[i] = row.then(func() {
					t.alertOnError(g, t.session.Restart())
					g.config.Log(fmt.Sprintf("%s: %s is %s", t.name(), row.label, items()[i].value))
				})
			}
			return rows
		}))
	}}
}

func (t *trainingScreen) menu() screen {
	return t.sideMenu(t.name()+" menu", func(g *Game) []item {
		act := func(label, hint string, do func(*Game)) item {
			return item{label: label, hint: hint, choose: func() { g.pop(); do(g) }}
		}
		freeze := "Freeze"
		if t.frozen {
			freeze = "Unfreeze"
		}
		return append([]item{
			{label: "Resume", hint: t.folderHint(), choose: g.pop},
			t.page(g, "Dummy", "dummy", "What the dummy does, and when it blocks, techs and reverses.", func() []item { return t.dummyItems(g) }),
			act("Record the dummy", "Play as the dummy for up to 20 seconds. It then repeats that.", t.record),
			t.page(g, "Link", "link", "Practise across a simulated connection, with real rollbacks.", t.linkItems),
			t.page(g, "Screen and rules", "screen & rules", "Boxes, inputs, the frame meter, speed, health and where to start.", func() []item { return t.ruleItems(g) }),
			act("Load position", "Go back to the saved position.", t.load),
			act("Save position", "Keep this very frame to come back to.", t.save),
			act(freeze, "Stop time, to step through a move.", t.freeze),
			act("Step a frame", "Freeze, and play one frame.", t.step),
			{label: "Move list", choose: func() { g.push(&moveListScreen{match: t.duel.Data, side: t.session.Side() - 1}) }},
			{label: "Settings", choose: func() { g.push(newSettings()) }},
		}, t.exitItems(g)...)
	})
}

func (t *trainingScreen) exitItems(g *Game) []item {
	if t.queue != nil {
		return []item{{label: "Back to the lobby", hint: "The search goes on.", choose: func() { t.queue.stopTraining(g) }}}
	}
	if t.takenOver {
		return []item{{label: "Back to the replay", choose: func() { g.show(len(g.screens) - 2) }}}
	}
	return []item{
		{label: "Change fighters", choose: func() { g.show(1, newDummySelect(g, t)) }},
		{label: "Title screen", choose: func() { g.show(1) }},
	}
}

func (t *trainingScreen) dummyItems(g *Game) []item {
	d := t.session
	behaviours := [...]string{"Stands", "Crouches", "Jumps", "Walks about", "Easy bot", "Normal bot", "Hard bot", "Recording", "The replay"}
	dummy := t.duel.Data.Fighters[2-d.Side()]
	moveName := func(name string) string { return cmp.Or(g.config.Art.Fighter(dummy.Name).MoveName(name), "None") }
	rows := []item{
		choiceItem("Does", "What the dummy does when it is left alone.", &d.Behaviour, d.Behaviours(), func(c training.Behaviour) string { return behaviours[c] }),
		enumItem("Blocks", "After a hit: whatever it blocks was not a true combo.", &d.Block, "Never", "Always", "At random", "After a hit"),
		enumItem("Techs throws", "Command throws cannot be broken.", &d.Tech, "Never", "Always", "At random"),
		choiceItem("Reversal", "A move that the dummy makes on its first free frame.", &d.Reversal, append([]string{""}, training.Reversals(dummy)...), moveName),
		enumItem("Reverses", "When the reversal is made.", &d.Trigger, "Any stun", "Wake-up", "After block"),
	}
	if escapes := training.Escapes(dummy); len(escapes) > 0 {
		rows = append(rows, choiceItem("Escape", "A move that the dummy makes out of stun or a fall, as soon as it can.", &d.Escape, append([]string{""}, escapes...), moveName))
	}
	return rows
}

func hasGauges(f *roster.Fighter) bool {
	return slices.ContainsFunc(f.Variables, func(v roster.Variable) bool { return v.Gauge != roster.NoGauge })
}

func (t *trainingScreen) ruleItems(g *Game) []item {
	rows := append(t.items(),
		enumItem("Speed", "Slows the whole fight down.", &t.slowdown, "Full", "Half", "Quarter"),
		boolItem("Health", "Refills: no clock and no knockout. Normal: the match is played to its end.", &t.session.Endless, "Normal", "Refills"),
		boolItem("Super meter", "Whether the meter has to be earned.", &t.session.FullMeter, "Normal", "Full"),
	)
	if slices.ContainsFunc(t.duel.Data.Fighters[:], hasGauges) {
		rows = append(rows, boolItem("Gauges", "Refills those that begin full or that moves spend, after each exchange.", &t.session.FullGauges, "Normal", "Refill"))
	}
	if t.takenOver {
		return rows
	}
	return append(rows, enumItem("Start", "Puts both fighters there, and saves that position.", &t.start, "Middle", "Swapped", "In attack", "Cornered").then(func() {
		t.alertOnError(g, t.session.Place(t.start))
		t.picture.Cut(&t.duel.State)
	}))
}

// numberItem is a row for a number from 0 to most.
func numberItem[T ~int64 | ~float64](label, hint, shown string, value *T, step, most T) item {
	return item{label: label, hint: hint, value: shown, adjust: func(way int) { *value = min(max(*value+T(way)*step, 0), most) }}
}

func presetLink(name string) netsim.Link {
	path, _ := netsim.ParseLink(name) // the name is a preset, so there is no error
	return path
}

func (t *trainingScreen) linkItems() []item {
	const ms, off = time.Millisecond, "off"
	link := &t.session.Link
	path := &t.session.Link.Path
	presets := []string{off, "lan", "cable", "wifi", "lte", "overseas"}
	preset := off
	if link.On {
		preset = "custom"
		for _, name := range presets[1:] {
			if p := presetLink(name); p.RoundTrip == path.RoundTrip && p.Jitter == path.Jitter && p.Loss == path.Loss {
				preset = name
			}
		}
	}
	rows := []item{
		choiceItem("Link", "The dummy plays on a second machine. Have it move, and you will see rollbacks.", &preset, presets, art.Display).then(func() {
			link.On = preset != off
			if link.On {
				*path = presetLink(preset)
			}
		}),
	}
	if !link.On {
		return rows
	}
	return append(rows,
		numberItem("Round trip", "The ping.", fmt.Sprintf("%d ms", path.RoundTrip/ms), &path.RoundTrip, 10*ms, 400*ms),
		numberItem("Jitter", "How much earlier or later each packet may arrive.", fmt.Sprintf("%d ms", path.Jitter/ms), &path.Jitter, 2*ms, 60*ms),
		numberItem("Loss", "The share of packets that never arrive.", fmt.Sprintf("%.1f%%", 100*path.Loss), &path.Loss, 0.01, 0.3),
		choiceItem("Delay", "Each frame of input delay saves a frame of rollback.", &link.Delay, []int{training.AutoDelay, 0, 1, 2, 3, 4, 5, 6, 7, 8}, func(frames int) string {
			if frames == training.AutoDelay {
				return fmt.Sprintf("Auto: %d", link.Suggested())
			}
			return fmt.Sprint(frames)
		}),
	)
}

// dummySelect is the fighter select on the way to training.
type dummySelect struct {
	*fighterSelect
	earlier *trainingScreen
}

func (g *Game) chooseTraining() { g.push(newDummySelect(g, nil)) }

func newDummySelect(g *Game, earlier *trainingScreen) screen {
	g.setup.sides = nil
	s := dummySelect{newFighterSelect(g).(*fighterSelect), earlier}
	s.Picks[1].Player = "Dummy"
	return s
}

func (s dummySelect) update(g *Game) {
	depth := len(g.screens)
	// The stage select that follows would start a match, so training's takes its place.
	s.fighterSelect.update(g)
	if len(g.screens) > depth {
		g.screens[depth] = &list{
			title: g.top().name(), leave: controls.Back, chooseLabel: "Start",
			items: func(g *Game) []item {
				row := enumItem("Stage", "Left and right change it. Start begins training.", &g.setup.stage, g.config.Roster.Stages()...)
				row.value = g.config.Art.StageName(row.value)
				row.choose = func() { g.startTraining(s.earlier) }
				return []item{row}
			},
			paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawStageSelect(c, g.match(), rows) },
		}
	}
}

func (s dummySelect) draw(g *Game, c *paint.Canvas) {
	g.renderer.DrawFighterSelect(c, g.match(), &s.Selection)
	hint := "Choose your fighter."
	if s.Picks[0].Locked {
		hint = "Now choose the dummy."
	}
	scene.DrawFooter(c, hint, g.prompts("Choose", "Back"))
}
