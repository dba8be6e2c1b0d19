package wire

import (
	"fmt"
	"path"
	"strings"
)

// ParseTournamentID returns a tournament's id as a relay knows it, given the id or the address of its page. Letter case
// and surrounding spaces do not matter.
func ParseTournamentID(text string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(text))
	if _, page, linked := strings.Cut(id, "/tournaments/"); linked {
		page, _, _ = strings.Cut(page, "#")
		page, _, _ = strings.Cut(page, "?")
		id = path.Clean(page)
	}
	if len(id) != 8 || strings.Trim(id, "0123456789abcdef") != "" {
		return "", fmt.Errorf("a tournament's id is 8 hex digits, as on the relay's page /tournaments, not %.40q", text)
	}
	return id, nil
}
