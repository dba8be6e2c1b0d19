package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/editor/tomledit"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

// Move is a move as its file has it now, even if that does not load.
type Move struct {
	Ref
	// Shared is set for a mechanic's move.
	Shared  bool
	Frames  Number
	Entries []Entry
	// Body has the boxes of whoever makes the move, which other moves share.
	Body []Box
}

// Entry is one entry of a move's timeline.
type Entry struct {
	Ref
	// Kind is its key. Name adds a number if the move has several.
	Kind, Name string
	On         roster.Span
	// Once is set if it happens on a single frame.
	Once    bool
	Boxes   []Box
	Numbers []Number
}

// Number is a value that can be raised and lowered. One that the file leaves out has its default.
type Number struct {
	Ref
	Name string
	// Step is the least change that is worth making.
	Value, Step float64
}

// Box is a box, measured from Origin. Kind is hit, throw, hurt or push.
type Box struct {
	Ref
	Name, Kind       string
	Origin, At, Size paint.Vec
}

// Edges are the sides of a box or the ends of an entry that a drag moves.
type Edges uint8

// The edges. An entry has only Left and Right.
const (
	Left Edges = 1 << iota
	Right
	Bottom
	Top
	Whole = Left | Right | Bottom | Top
)

// Move returns one of the fighter's moves.
func (d *Document) Move(id roster.MoveID) Move {
	data, ref := &d.Fighter().Moves[id], d.locateMove(id)
	m := Move{Ref: ref, Shared: ref.file != d.moves, Frames: number(ref, "frames", data.Frames), Body: d.bodyBoxes(data)}
	for _, kind := range [...]string{
		"hit", "throw", "projectile", "spawn", "hurt", "body", "invincible", "armour", "counter",
		"cancel", "motion", "warp", "set", "branch", "end", "sound",
	} {
		tables := ref.Key(kind).each((*tomledit.Node).IsTable)
		for i, table := range tables {
			entry := Entry{Ref: table, Kind: kind, Name: numbered(kind, i, len(tables))}
			entry.read(data, i, int32(m.Frames.Value))
			m.Entries = append(m.Entries, entry)
		}
	}
	return m
}

func (d *Document) locateMove(id roster.MoveID) Ref {
	name := d.Fighter().Moves[id].Name
	ref := Ref{file: d.moves, move: tomledit.Path{name}}
	for _, mechanic := range d.files[slices.Index(d.files, d.looks)+1:] {
		if shared := (Ref{file: mechanic, move: tomledit.Path{"move", name}}); ref.Node() == nil && shared.Node() != nil {
			return shared
		}
	}
	return ref
}

// Changed reports whether a move differs from the saved one.
func (d *Document) Changed(id roster.MoveID) bool {
	ref := d.locateMove(id)
	return ref.file.unsaved() && ref.Node().Inline() != ref.in(ref.file.saved).Inline()
}

// MoveOrder returns the fighter's own moves in the order of their file, and then the mechanics'.
func (d *Document) MoveOrder() (order []roster.MoveID) {
	for _, name := range d.moves.now.Root.Keys() {
		if id := d.Fighter().Move(name); id != roster.NoMove {
			order = append(order, id)
		}
	}
	for id := range roster.MoveID(len(d.Fighter().Moves)) {
		if !slices.Contains(order, id) {
			order = append(order, id)
		}
	}
	return order
}

// FindMove returns the move of a name in any letter case, or with no name the first.
func (d *Document) FindMove(name string) (roster.MoveID, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	var names []string
	for _, id := range d.MoveOrder() {
		if names = append(names, d.Fighter().Moves[id].Name); name == "" || name == d.Fighter().Moves[id].Name {
			return id, nil
		}
	}
	return roster.NoMove, fmt.Errorf("%s has no move called %s; %s", d.fighter, datafile.Quote(name), datafile.Suggest(name, names))
}

func (d *Document) bodyBoxes(move *roster.Move) []Box {
	if move.Entity == 0 {
		posture := [...]string{"stand", "crouch", "air"}[move.Posture]
		body := Ref{file: d.body}.Key("body", posture)
		return append(body.Key("hurt").boxes(posture+" hurt", "hurt"), body.Key("push").boxes(posture+" push", "push")...)
	}
	name := d.Fighter().Entities[move.Entity-1].Name
	for _, f := range d.files {
		if entity := (Ref{file: f}).Key("entity", name); f != d.looks && entity.Node() != nil {
			return entity.Key("hurt").boxes(name+" hurt", "hurt")
		}
	}
	return nil
}

func numbered(name string, index, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s %d", name, index+1)
}

// each returns the items of a list of which one needs no brackets.
func (r Ref) each(isItem func(*tomledit.Node) bool) (items []Ref) {
	n := r.Node()
	if isItem(n) {
		return []Ref{r}
	}
	for i, item := range n.Items() {
		if isItem(item) {
			items = append(items, r.Item(i))
		}
	}
	return items
}

// numbers returns those that a list begins with.
func numbers(list *tomledit.Node) (values []float64) {
	for _, item := range list.Items() {
		value, ok := item.Number()
		if !ok {
			break
		}
		values = append(values, value)
	}
	return values
}

func (r Ref) boxes(name, kind string) (boxes []Box) {
	rows := r.each(func(n *tomledit.Node) bool { return len(numbers(n)) == 4 })
	for i, row := range rows {
		n := numbers(row.Node())
		boxes = append(boxes, Box{Ref: row, Name: numbered(name+" box", i, len(rows)), Kind: kind, At: paint.V(n[0], n[1]), Size: paint.V(n[2], n[3])})
	}
	return boxes
}

func number(table Ref, key string, fallback int32) Number {
	value, ok := table.Key(key).Node().Number()
	if !ok {
		value = float64(fallback)
	}
	return Number{table.Key(key), key, value, stepOf(key)}
}

func stepOf(key string) float64 {
	if slices.Contains([]string{"x", "y", "velocity", "launch", "gravity", "twist"}, key) {
		return 0.1
	}
	return 1
}

// read takes the entry from its file, and what that leaves out from the move as it last loaded.
func (e *Entry) read(data *roster.Move, index int, frames int32) {
	e.On = roster.Span{First: 1, Last: frames}
	e.Once = slices.Contains([]string{"projectile", "spawn", "warp", "sound"}, e.Kind)
	var effect *roster.Effect
	switch {
	case e.Kind == "cancel" && index < len(data.Cancels):
		e.On = data.Cancels[index].On
	case e.Kind == "hit" && index < len(data.Hits):
		effect = &data.Hits[index].Effect
	case e.Kind == "projectile" && index < len(data.Projectiles):
		effect = &data.Projectiles[index].Effect
	}
	if on, ok := parseSpan(e.Key("on").Node().Text()); ok {
		e.On = on
	}
	e.readBoxes()
	e.readNumbers(effect)
}

func parseSpan(text string) (roster.Span, bool) {
	from, to, isRun := strings.Cut(text, "-")
	if !isRun {
		to = from
	}
	first, firstErr := strconv.ParseInt(strings.TrimSpace(from), 10, 16)
	last, lastErr := strconv.ParseInt(strings.TrimSpace(to), 10, 16)
	return roster.Span{First: int32(first), Last: int32(last)}, firstErr == nil && lastErr == nil
}

func (e *Entry) readBoxes() {
	switch e.Kind {
	case "body":
		e.Boxes = append(e.Key("hurt").boxes(e.Name+" hurt", "hurt"), e.Key("push").boxes(e.Name+" push", "push")...)
	case "projectile":
		e.Boxes = e.Key("box").boxes(e.Name, "hit")
		if at := numbers(e.Key("at").Node()); len(at) == 2 && len(e.Boxes) > 0 {
			e.Boxes[0].Origin = paint.V(at[0], at[1])
		}
	default:
		e.Boxes = e.Key("box").boxes(e.Name, e.Kind)
	}
}

func (e *Entry) readNumbers(effect *roster.Effect) {
	table := e.Node()
	listed := []string{"on"}
	if effect != nil {
		defaults := [...]int32{effect.Damage, effect.Hitstun, effect.Blockstun, effect.Hitstop, effect.Pushback}
		for i, key := range [...]string{"damage", "hitstun", "blockstun", "hitstop", "pushback"} {
			// An expression is left to a text editor.
			if _, isNumber := table.Find(key).Number(); isNumber || table.Find(key) == nil {
				e.Numbers, listed = append(e.Numbers, number(e.Ref, key, defaults[i])), append(listed, key)
			}
		}
	}
	for _, key := range table.Keys() {
		if _, isNumber := table.Find(key).Number(); isNumber && !slices.Contains(listed, key) {
			e.Numbers = append(e.Numbers, number(e.Ref, key, 0))
		}
		if vector := numbers(table.Find(key)); len(vector) == 2 {
			e.Numbers = append(e.Numbers, Number{e.Key(key).Item(0), key + " x", vector[0], stepOf(key)}, Number{e.Key(key).Item(1), key + " y", vector[1], stepOf(key)})
		}
	}
}

// Add returns the edits that add to the number.
func (n Number) Add(amount float64) []Edit {
	if amount == 0 {
		return nil
	}
	return []Edit{{n.Ref, formatNumber(n.Value + amount)}}
}

// Drag returns the edits that move some of the entry's ends, no further than a move of that many frames allows.
func (e *Entry) Drag(edges Edges, by, frames int32) []Edit {
	on := e.On
	frames = max(frames, on.Last)
	switch {
	case e.Once || edges&Left != 0 && edges&Right != 0:
		by = min(max(by, 1-on.First), frames-on.Last)
		on = roster.Span{First: on.First + by, Last: on.Last + by}
	case edges&Left != 0:
		on.First = min(max(on.First+by, 1), on.Last)
	default:
		on.Last = min(max(on.Last+by, on.First), frames)
	}
	switch {
	case on == e.On:
		return nil
	case on.First == on.Last:
		return []Edit{{e.Key("on"), fmt.Sprint(on.First)}}
	}
	return []Edit{{e.Key("on"), fmt.Sprintf(`"%d-%d"`, on.First, on.Last)}}
}

// Drag returns the edits that move some of the box's edges. It stays at least a centimetre each way.
func (b *Box) Drag(edges Edges, by paint.Vec) []Edit {
	axis := func(at, size, by float64, low, high bool) (float64, float64) {
		spare := max(size-1, 0)
		switch {
		case low && high:
			return at + by, size
		case low:
			return at + min(by, spare), size - min(by, spare)
		case high:
			return at, size + max(by, -spare)
		}
		return at, size
	}
	x, width := axis(b.At.X, b.Size.X, by.X, edges&Left != 0, edges&Right != 0)
	y, height := axis(b.At.Y, b.Size.Y, by.Y, edges&Bottom != 0, edges&Top != 0)
	return b.changed([]float64{b.At.X, b.At.Y, b.Size.X, b.Size.Y}, []float64{x, y, width, height})
}
