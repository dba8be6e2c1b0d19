package menu

import (
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/wire"
)

// ownPageItems is empty until the player has a relay.
func (g *Game) ownPageItems() []item {
	if g.relayAddress() == "" {
		return nil
	}
	return []item{{label: "My page", hint: "Your rating and matches, on the relay's web site.", choose: g.offerOwnPage}}
}

func (g *Game) offerOwnPage() {
	secret, keyErr := keystore.Dir(g.config.Profile).ReadKey()
	identity, err := wire.NewIdentity(secret)
	if keyErr != nil || err != nil {
		g.alert("You have no page yet. Play a match at the relay first.")
		return
	}
	link := online.PlayerPage(g.relayAddress(), identity.PublicKey())
	open := item{label: "Open it in a browser", choose: func() {
		g.pop()
		if err := g.config.Online.OpenLink(link); err != nil {
			g.alert("No browser could be opened. Copy the link instead.")
		}
	}}
	copyLink := item{label: "Copy the link", choose: func() {
		g.pop()
		g.copyText(link, func(err error) {
			if err != nil {
				g.alert(online.Sentence(err))
				return
			}
			g.alert("The link to your page is copied.")
		})
	}}
	g.question("my page", "Your page has your rating, your matches and their replays.", open, copyLink, item{label: "Go back", choose: g.pop})
}
