package relay

import (
	"net/http"

	"github.com/backstep/backstep/relay/internal/admin"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

// AdminPages returns the moderators' web pages, to be served at "/" on a port of their own. With a password they ask
// for it. With none they answer only requests from this machine for localhost or a loopback address. Either way no
// other site's page can use them. A relay without an Archive has none.
func (s *Server) AdminPages(password string) http.Handler {
	if s.config.Archive == nil {
		return http.NotFoundHandler()
	}
	var games []moderation.Game
	for _, game := range s.config.Games {
		games = append(games, moderation.Game{Name: game.Name, Rules: max(game.Rules, game.NewestRules)})
	}
	return admin.New(moderation.New(s.config.Archive.store, store.FromAdminPage, s.config.Spool), password, games...)
}
