package paint

// Theme is the colours, shapes and typefaces that a game's menus and HUD are drawn with.
type Theme struct {
	// Ink is dark, for outlines and bands, and Text is light. Panel is behind a menu's rows.
	Ink, Text, Panel Colour
	// Highlight marks what matters. Accent is side 1's colour and that of edges, and Second is side 2's.
	Highlight, Accent, Second Colour
	// Heading, Cursor and Background each run from a top colour to a bottom one.
	Heading, Cursor, Background [2]Colour
	// Lean slants the panels, from 0 for upright to 1. Bevel is how much is cut off two of their corners.
	Lean, Bevel float64
	// Fonts are by Face. The built-in typeface stands in for one that is nil, and for the characters that one lacks.
	Fonts [2]*Font
}

// SetTheme chooses the theme. Call it before any of a picture's text is drawn.
func (c *Canvas) SetTheme(theme *Theme) {
	c.Theme = theme
	if a := c.atlas; a != nil && a.own != theme.Fonts {
		a.own = theme.Fonts
		clear(a.lines)
		a.full = true
		a.Recycle()
	}
}
