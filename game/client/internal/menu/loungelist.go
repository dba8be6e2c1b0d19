package menu

import (
	"cmp"
	"fmt"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// browseLounges lists the public ones.
func (g *Game) browseLounges() {
	g.push(&list{title: "lounges", leave: controls.Back, paint: pageWithCounts("lounges"), items: loungeListItems, steady: true})
}

func loungeListItems(g *Game) []item {
	items := []item{{label: "Make a lounge", hint: "A room for up to 16, who take turns and watch each other.", choose: g.makeLounge}}
	overview, known := g.overview()
	for _, listed := range overview.Lounges {
		title := online.LoungeTitle(listed.Rules, listed.Code)
		items = append(items, item{
			label: title, value: fmt.Sprintf("%d of %d", listed.Members, wire.MaxLoungeMembers),
			hint:   title + ". " + online.DescribeRules(listed.Rules) + ".",
			choose: func() { g.openLobby(online.Room, g.relayAddress(), listed.Code) },
		})
	}
	switch {
	case !known:
		hint := cmp.Or(g.presenceProblem(), "Asking the relay. One of the first release has no lounges.")
		items = append(items, item{label: "No list yet", hint: hint, choose: g.retryPresence})
	case len(overview.Lounges) == 0:
		items = append(items, item{label: "None is public now", hint: "For a private lounge, choose Enter a room and give its code.", choose: func() {}})
	}
	return items
}

func (g *Game) makeLounge() {
	rules := netplay.LoungeRules{Public: true, FirstTo: 1}
	choice := func(label, hint string, value *bool, off, on string) item {
		if *value {
			off = on
		}
		return item{label: label, value: off, hint: hint, adjust: func(int) { *value = !*value }}
	}
	askTitle := func() {
		g.openTextEntry(&textEntry{title: "lounge's title", line: textfield.NewLine(rules.Title, wire.MaxTitleRunes), done: func(title string) error {
			rules.Title = wire.CleanText(title, wire.MaxTitleRunes)
			return nil
		}})
	}
	g.push(&list{title: "new lounge", leave: controls.Back, items: func(g *Game) []item {
		return []item{
			{label: "Open the lounge", hint: "You are its host, and can remove players.", choose: func() {
				g.startLobby(online.Config{Mode: online.Room, Address: g.relayAddress(), LoungeRules: new(rules)})
			}},
			{label: "Title", value: cmp.Or(rules.Title, "none"), hint: "What the list calls it.", choose: askTitle},
			choice("Listed", "Anyone can enter a public lounge. A private one needs its code.", &rules.Public, "private", "public"),
			choice("Turns", "When all take turns, each plays two sets in a row, whoever wins.", &rules.TakeTurns, "winner stays on", "all take turns"),
			{label: "First to", value: fmt.Sprint(rules.FirstTo), hint: "How many wins take a set.", adjust: func(step int) {
				rules.FirstTo = wrap(rules.FirstTo-1+step, wire.MaxFirstTo) + 1
			}},
			choice("Blind picks", "Nobody sees a player's fighter until both are ready.", &rules.Blind, "off", "on"),
		}
	}})
}
