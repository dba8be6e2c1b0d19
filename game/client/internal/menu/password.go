package menu

import (
	"cmp"
	"errors"

	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/wire"
)

// askPassword follows a private relay's refusal. If the player had just given a password, it says what was wrong.
func (g *Game) askPassword(refusal error, given string, retry func(password string)) {
	entry := &textEntry{
		title: "relay's password", hint: "This relay is private. The game remembers the password once it has connected.",
		line: textfield.NewLine("", wire.MaxPasswordRunes), secret: true,
		done: func(password string) error {
			if password == "" {
				return errors.New("ask whoever runs the relay for its password")
			}
			retry(password)
			return nil
		},
	}
	if given != "" {
		entry.problem = online.Sentence(refusal)
	}
	g.openTextEntry(entry)
}

// askPasswordForLobby tries the same place again with the password.
func (g *Game) askPasswordForLobby(refusal error, place online.Config) {
	g.askPassword(refusal, place.Relay.Password, func(password string) {
		place.Relay.Password = password
		g.startLobby(place)
	})
}

// knownPassword is the one from the command line, or else any that the profile has for that relay.
func (g *Game) knownPassword(relay string) string {
	saved, _ := keystore.Dir(g.config.Profile).RelayPassword(relay) // dialling reports a damaged file
	return cmp.Or(g.config.Online.Relay.Password, saved)
}
