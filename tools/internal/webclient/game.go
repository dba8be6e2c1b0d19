package webclient

import (
	"html"
	"regexp"
	"strings"
)

// GameFile is the pack that the page loads in place of the built-in content, if its body names a game.
const GameFile = "game.zip"

// Game is a pack that a build is to play.
type Game struct {
	Name string
	Zip  []byte
}

// Page returns a build's page with the game's name on it, which also has it load GameFile.
func (g *Game) Page(page []byte) []byte {
	name := html.EscapeString(g.Name)
	for _, change := range [][2]string{
		{`<title>.*</title>`, "<title>" + name + "</title>"},
		{`<h1>.*</h1>`, "<h1>" + html.EscapeString(strings.ToUpper(g.Name)) + "</h1>"},
		{`<body[^>]*>`, `<body data-game="` + name + `">`},
	} {
		page = regexp.MustCompile(change[0]).ReplaceAllLiteral(page, []byte(change[1]))
	}
	return page
}
