package menu

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/textfield"
)

// testSystem is a text input that takes what is typed, and a clipboard.
type testSystem struct {
	editing bool
	// composing is what the input method shows.
	composing string
	clipboard string
	// answer, unless nil, holds up the clipboard until it is closed.
	answer chan struct{}
}

func (s *testSystem) Edit(line *textfield.Line, _ textfield.Place, typed []rune) textfield.Edited {
	took := line.Composing != "" || s.composing != ""
	s.editing = true
	line.Composing = s.composing
	if len(typed) > 0 {
		line.Insert(string(typed))
	}
	return textfield.Edited{TookKeys: took}
}

func (s *testSystem) Stop() { s.editing = false }

func (s *testSystem) Copy(text string) error {
	s.clipboard = text
	return nil
}

func (s *testSystem) Paste() (string, error) {
	if s.answer != nil {
		<-s.answer
	}
	return s.clipboard, nil
}

func (c *testGame) shortcut(key controls.Control) {
	c.frame([]controls.Control{"controlleft", key}, []controls.Control{key})
	c.wait(2)
}

func (c *testGame) written() string { return c.top().(*textEntry).line.Text }

func TestACopiedInvitationIsPastedInPlaceOfARelayOrACode(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo, cy := w.named("Ann"), w.addPlayer(), w.named("Cy")
		ann.enter("Enter a room", "ｄｏ\u200bｊｏ")
		ann.choose("Copy invitation")
		assert.Equal(t, "Your friend enters room DOJO at the relay 192.0.2.1:7777", ann.system.clipboard)
		assert.Contains(t, ann.lobby.note, "is copied")

		bo.choose("Online")
		bo.choose("Enter a room")
		bo.at("writing relay's address")
		bo.system.clipboard = ann.system.clipboard + "\r\n"
		bo.system.answer = make(chan struct{})
		bo.shortcut("v")
		bo.keys("enter") // before the clipboard has answered
		close(bo.system.answer)
		ann.until("an opponent", ann.lobby.HasOpponent)
		assert.False(t, bo.system.editing)

		cy.settings.Online.Relay = "192.0.2.9:7777"
		cy.system.clipboard = "http://192.0.2.1:7777/play/#room=DOJO"
		cy.choose("Watch")
		cy.shortcut("v")
		cy.keys("enter")
		cy.await("lobby")
		assert.Equal(t, "Ann", cy.lobby.room.Seats[0].Name)
	})
}

func TestABrowserRefusesAnInvitationToAnotherRelay(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann := w.named("Ann", func(config *Config) {
			config.Online.Page = &Page{Relay: relayHost + ":7777", ShowRoom: func(string) {}}
		})
		ann.choose("Enter a room")
		ann.write("http://192.0.2.9:7777/play/#room=DOJO")
		assert.Contains(t, ann.top().(*textEntry).problem, "another relay")
		ann.shortcut("a")
		ann.write("http://192.0.2.1:7777/play/#room=DOJO")
		ann.await("lobby")
	})
}

func TestTheEnterThatEndsACompositionDoesNotEndTheLine(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.choose("Online")
	h.choose("Name")
	h.system.composing = "やすい"
	h.keys("backspace escape")
	h.look("writing your name", "composing")
	h.system.composing = ""
	h.typed = []rune("安い")
	h.keys("enter")
	h.at("writing your name")
	h.keys("enter")
	assert.Equal(t, "安い", h.settings.Online.Name)
}

func TestAClickPutsTheCursorInALineThatIsTooLongToShow(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.choose("Online")
	h.choose("Join")
	h.typed = []rune(strings.Repeat("a", 200))
	h.keys("home")
	mouse := h.pointerDevice(false)
	mouse.tapAt(mouse.target("field").Min.Add(mouse.inPixels(20, 20)))
	mouse.tap("b")
	assert.Regexp(t, "^ba{200}$", h.written())
	h.keys("end")
	mouse.tap("field")
	mouse.tap("c")
	assert.Regexp(t, "^ba{160,190}ca+$", h.written())
}

func TestAChatLineIsKeptWhenTheOpponentReadies(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		ann.choose("Ready")
		ann.choose("Chat")
		ann.typed = []rune("good luc")
		bo.choose("Ready")
		bo.await("offer")
		ann.wait(60)
		ann.typed = []rune("k")
		ann.keys("k") // which in a menu goes back
		ann.show("chat-offered")
		ann.keys("enter")
		bo.awaitChat("Ann", "good luck")
		accept(ann, bo)

		// A rematch starts with no offer, so the line waits for the next lobby.
		ann.await("online results")
		ann.choose("Rematch")
		ann.choose("Chat")
		ann.typed = []rune("one mo")
		bo.choose("Rematch")
		ann.await("online fight")
		assert.False(t, ann.system.editing)
		ann.await("online results")
		ann.choose("Lobby")
		ann.choose("Chat")
		ann.write("re")
		bo.awaitChat("Ann", "one more")
	})
}

func TestAFieldSaysThatTextWasLeftOutUntilTheNextEdit(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.choose("Online", "Name")
	entry := h.top().(*textEntry)
	h.typed = []rune(strings.Repeat("あ", 33))
	h.wait(2)
	h.look("writing your name", "overflowed")
	assert.Equal(t, "Only 32 characters fit, so the rest is left out.", entry.shownProblem())
	h.keys("backspace")
	assert.Empty(t, entry.shownProblem())
}
