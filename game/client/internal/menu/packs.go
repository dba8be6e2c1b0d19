package menu

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
)

var errNoLibrary = errors.New("the game was started with --assets, which leaves installed packs out; start it without")

// gameContent is what the game is played with.
type gameContent struct {
	roster *roster.Roster
	art    *art.Library
	files  fs.FS
}

// packsState is what the game remembers about packs between updates.
type packsState struct {
	// outdated is set from a change to the library until the game is somewhere that it can use it.
	outdated bool
	// own is the player's content while a lobby uses borrowed, an opponent's pack.
	own      *gameContent
	borrowed *pack.Pack
	// asked are the hashes of the packs that the player has been asked about in this lobby.
	asked [][32]byte
}

func (g *Game) loadContent(stack pack.Stack) (gameContent, error) {
	loaded, dataErr := stack.Roster()
	library, artErr := g.config.Art.Reload(stack.FS())
	content := gameContent{loaded, library, stack.FS()}
	if visible := stack.Visible(); len(visible) == 1 && visible[0].IsDefault() {
		content.files = nil
	}
	return content, errors.Join(dataErr, artErr)
}

// useContent keeps the chosen fighters and stage, where the content has them.
func (g *Game) useContent(content gameContent) {
	old := g.config.Roster
	for side, index := range g.setup.fighters {
		g.setup.fighters[side] = slices.Index(content.roster.Fighters(), old.Fighters()[index])
		if g.setup.fighters[side] < 0 {
			g.setup.fighters[side] = side % len(content.roster.Fighters())
		}
	}
	g.setup.stage = max(slices.Index(content.roster.Stages(), old.Stages()[g.setup.stage]), 0)
	g.config.Roster, g.config.Art, g.config.Assets = content.roster, content.art, content.files
	g.renderer = scene.NewRenderer(content.art)
}

// followPacks puts the library's changes into use, but never under a fight or a lobby.
func (g *Game) followPacks() {
	if !g.packs.outdated || !g.onlyInMenus() {
		return
	}
	g.packs.outdated = false
	var checked pack.Stack
	var content gameContent
	var err error
	load := func(stack pack.Stack) error {
		checked = stack
		content, err = g.loadContent(stack)
		return err
	}
	if stack := g.config.Packs.Compose(load); !slices.Equal(stack, checked) {
		err = load(stack)
	}
	if err != nil {
		g.alert("The packs do not fit those given with --pack, so nothing has changed.\n" + firstLines(err))
		return
	}
	g.useContent(content)
	g.config.Log("fighters: " + strings.Join(content.roster.Fighters(), ", "))
	for _, e := range g.config.Packs.Entries {
		if e.On && e.Err != nil {
			g.alert(fmt.Sprintf("The pack %s does not work with this game, and is switched off.\n%s", e.Name, firstLines(e.Err)))
			g.alertOnPackError(g.config.Packs.Switch(e, false))
		}
	}
}

func firstLines(err error) string {
	const shown = 3
	lines := strings.SplitN(err.Error(), "\n", shown+1)
	return strings.Join(lines[:min(len(lines), shown)], "\n")
}

func (g *Game) alertOnPackError(err error) {
	if err != nil {
		g.alert(online.Sentence(err))
	}
}

// installPack switches off an earlier pack of that name, which is most likely an older version.
func (g *Game) installPack(p *pack.Pack) error {
	library := g.config.Packs
	if library == nil {
		return errNoLibrary
	}
	added, keepErr := library.Add(p)
	if added == nil {
		return keepErr
	}
	g.packs.outdated = true
	var err error
	for _, e := range library.Entries {
		if e != added && e.IsVersionOf(p) {
			err = errors.Join(err, library.Switch(e, false))
		}
	}
	if err = errors.Join(err, library.Switch(added, true)); err != nil {
		return err
	}
	g.config.Log("pack: installed " + added.Name)
	if g.onlyInMenus() {
		page := newPackList()
		page.cursor = slices.Index(library.Entries, added)
		g.show(1, page)
	}
	if keepErr != nil {
		return fmt.Errorf("it lasts only until you close the game, since %w", keepErr)
	}
	return nil
}

func (g *Game) packsItem() item {
	return item{label: "Packs", hint: "More fighters and stages, or other games.", choose: func() {
		if g.config.Packs == nil {
			g.alert(online.Sentence(errNoLibrary))
			return
		}
		g.push(newPackList())
	}}
}

func newPackList() *list {
	return &list{title: "packs", leave: controls.Back, items: func(g *Game) (items []item) {
		for _, e := range g.config.Packs.Entries {
			items = append(items, g.packItem(e))
		}
		add := item{label: "Add a pack", hint: "Drop its zip or folder on this window.", choose: func() {
			g.alert("Drop a pack's zip or folder on this window. Or put it in this folder, and start the game again:\n" + g.config.Packs.Dir())
		}}
		if b := g.config.Browser; b != nil {
			add.hint, add.choose = "Choose its zip, or drop that on this page.", b.ChooseReplays
		}
		return append(items, add)
	}}
}

func (g *Game) packItem(e *pack.Entry) item {
	row := item{label: e.Name, value: onOrOff(e.On), choose: func() { g.askAboutPack(e) }}
	if e.Err != nil {
		row.value, row.hint = "broken", "Choose it to see why."
	} else {
		row.hint = "It has " + e.Summary + "."
	}
	return row
}

func (g *Game) askAboutPack(e *pack.Entry) {
	library := g.config.Packs
	change := func(label string, do func() error) item {
		return item{label: label, choose: func() {
			g.pop()
			g.alertOnPackError(do())
			g.packs.outdated = true
		}}
	}
	message := fmt.Sprintf("The pack %s has %s.", e.Name, e.Summary)
	if e.Err != nil {
		message = firstLines(e.Err)
	}
	g.question("pack", message,
		change("Switch it "+onOrOff(!e.On), func() error { return library.Switch(e, !e.On) }),
		change("Remove it", func() error { return library.Remove(e) }),
		item{label: "Go back", choose: g.pop})
}

// followPacks asks once about each pack that the player lacks, and shows the art of one that has come.
func (l *lobbyScreen) followPacks(g *Game) {
	if l.Received != g.packs.borrowed {
		g.borrowPack(l)
	}
	offer, _ := l.LackedPack()
	if !l.CanFetchPack() || g.top() != screen(l.rootScreen) || slices.Contains(g.packs.asked, offer.Hash) {
		return
	}
	g.packs.asked = append(g.packs.asked, offer.Hash)
	message := fmt.Sprintf("Your opponent uses the pack %s, which you lack.\nIt is a download of %s, and holds only data.", offer.Name, online.DescribeBytes(offer.Bytes))
	g.question("lacking a pack", message, item{label: "Get it", choose: func() {
		g.pop()
		if now, _ := l.LackedPack(); now.Hash == offer.Hash { // any other is asked about in turn
			l.FetchPack()
		}
	}}, item{label: "Not now", choose: g.pop})
}

func (g *Game) borrowPack(l *lobbyScreen) {
	if g.packs.own == nil {
		g.packs.own = &gameContent{g.config.Roster, g.config.Art, g.config.Assets}
	}
	g.packs.borrowed = l.Received
	library, err := g.config.Art.Reload(l.Packs.FS())
	if err != nil {
		library = g.config.Art
		g.alert("The pack's art has a mistake, so its fighters look plain.\n" + firstLines(err))
	}
	g.useContent(gameContent{l.Roster, library, l.Packs.FS()})
}

// returnPacks goes back to the player's own content when a lobby closes.
func (g *Game) returnPacks() {
	if g.packs.own != nil {
		g.useContent(*g.packs.own)
	}
	g.packs = packsState{outdated: g.packs.outdated}
}

// packItems has the row that gets the opponent's pack, or stops getting it.
func (l *lobbyScreen) packItems() []item {
	if l.FetchingPack() {
		return []item{{label: "Stop getting the pack", choose: l.StopFetching}}
	}
	if offer, _ := l.LackedPack(); l.CanFetchPack() {
		return []item{{label: "Get their pack", value: online.DescribeBytes(offer.Bytes), hint: "It is used until you leave this lobby, and kept under Settings.", choose: l.FetchPack}}
	}
	return nil
}

// packStack is what the game's content is made of, or nil if that is an assets folder.
func (g *Game) packStack() pack.Stack {
	if g.config.Packs == nil {
		return nil
	}
	return g.config.Packs.Stack()
}
