package textfield

import (
	"errors"
	"fmt"
	"syscall/js"
	"unicode/utf16"

	"github.com/hajimehoshi/ebiten/v2"
)

// page lays a real input element over the field, so that the browser provides the cursor, the input method,
// pasting and a phone's keyboard. Ebitengine's textinput cannot serve here: it calls eval, which the relay's
// security policy forbids, and it needs a second tap before it takes any text.
type page struct {
	input js.Value
	// shown is the line that the element holds, and place where it lies. The zero place means hidden.
	shown     Line
	place     Place
	composing bool
	request   Request
}

func document() js.Value { return js.Global().Get("document") }

func setStyle(element js.Value, style map[string]string) {
	for name, value := range style {
		element.Get("style").Set(name, value)
	}
}

// NewSystem returns the browser's text input and clipboard.
func NewSystem() System {
	p := &page{input: document().Call("createElement", "input")}
	for name, value := range map[string]string{"id": "text", "autocomplete": "off", "autocapitalize": "off", "autocorrect": "off", "spellcheck": "false", "enterkeyhint": "done", "dir": "auto"} {
		p.input.Call("setAttribute", name, value)
	}
	setStyle(p.input, map[string]string{
		"position": "fixed", "boxSizing": "border-box", "margin": "0", "padding": "0 0.5em", "border": "2px solid #ffc93c", "borderRadius": "0", "outline": "none",
		"background": "#2a1d48", "color": "#fff6e4", "caretColor": "#ffc93c", "fontFamily": "system-ui, sans-serif",
	})
	listen := func(name string, handle func(event js.Value)) {
		p.input.Call("addEventListener", name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			handle(args[0])
			return nil
		}))
	}
	listen("compositionstart", func(js.Value) { p.composing = true })
	listen("compositionend", func(js.Value) { p.composing = false })
	listen("keydown", p.keyDown)
	return p
}

func (p *page) keyDown(event js.Value) {
	// Safari ends a composition before the key that ended it, and marks that key only by this code.
	const inputMethodCode = 229
	if p.composing || event.Get("repeat").Truthy() || event.Get("keyCode").Equal(js.ValueOf(inputMethodCode)) {
		return
	}
	switch event.Get("key").String() {
	case "Enter":
		p.request = Done
	case "Escape":
		p.request = Cancel
	}
}

func (p *page) Edit(line *Line, place Place, _ []rune) Edited {
	place.CursorX = 0 // the element has its own cursor
	if place.Min == place.Max {
		return Edited{TookKeys: true} // not drawn yet
	}
	opening := !p.input.Get("isConnected").Bool()
	if opening {
		document().Get("body").Call("append", p.input)
	}
	if place != p.place {
		p.move(place)
	}
	if (opening || !place.Touch) && !document().Get("activeElement").Equal(p.input) {
		p.input.Call("focus")
	}
	if opening || *line != p.shown {
		p.write(line)
	} else {
		p.read(line)
	}
	p.shown = *line
	request := p.request
	p.request = 0
	return Edited{Request: request}
}

func (p *page) move(place Place) {
	const leastUnzoomedSize = 16 // an iPhone zooms to a field with smaller letters
	p.place = place
	scale := 1 / ebiten.Monitor().DeviceScaleFactor()
	corner, size := place.Min.Mul(scale), place.Max.Sub(place.Min).Mul(scale)
	pixels := func(length float64) string { return fmt.Sprintf("%.1fpx", length) }
	setStyle(p.input, map[string]string{
		"left": pixels(corner.X), "top": pixels(corner.Y), "width": pixels(size.X), "height": pixels(size.Y), "fontSize": pixels(max(size.Y/2, leastUnzoomedSize)),
	})
	p.input.Call("setAttribute", "aria-label", place.Label)
}

func (p *page) write(line *Line) {
	units := func(offset int) int { return len(utf16.Encode([]rune(line.Text[:offset]))) }
	p.input.Set("value", line.Text)
	p.input.Call("setSelectionRange", units(min(line.Cursor, line.Anchor)), units(max(line.Cursor, line.Anchor)))
}

func (p *page) read(line *Line) {
	text := p.input.Get("value").String()
	units := utf16.Encode([]rune(text))
	offset := func(name string) int {
		return len(string(utf16.Decode(units[:min(p.input.Get(name).Int(), len(units))])))
	}
	overflowed := line.Overflowed && text == line.Text // this reads the element anew on every frame
	// What is beyond the limit is cut from before the cursor, where it was just typed.
	end := offset("selectionEnd")
	*line = NewLine(text[min(end, len(text)):], line.MaxRunes)
	line.MoveTo(0, false)
	line.Insert(text[:min(end, len(text))])
	line.Overflowed = line.Overflowed || overflowed
	if line.Text == text {
		line.MoveTo(offset("selectionStart"), true)
	} else if !p.composing {
		p.write(line)
	}
}

func (p *page) Stop() {
	p.input.Call("remove")
	*p = page{input: p.input}
	focusCanvas()
}

// focusCanvas gives the keys back to the game.
func focusCanvas() { document().Call("querySelector", "canvas").Call("focus") }

// await blocks until a promise settles.
func await(promise js.Value) (value js.Value, fulfilled bool) {
	settled := make(chan bool, 1)
	handler := func(outcome bool) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			value = args[0]
			settled <- outcome
			return nil
		})
	}
	resolve, reject := handler(true), handler(false)
	defer resolve.Release()
	defer reject.Release()
	promise.Call("then", resolve, reject)
	fulfilled = <-settled
	return value, fulfilled
}

func clipboard() js.Value { return js.Global().Get("navigator").Get("clipboard") }

// Copy falls back to the old command, since a page that came by plain HTTP has no clipboard object.
func (*page) Copy(text string) error {
	if clipboard().Truthy() {
		if _, written := await(clipboard().Call("writeText", text)); written {
			return nil
		}
	}
	area := document().Call("createElement", "textarea")
	area.Set("value", text)
	area.Set("readOnly", true) // so that a phone shows no keyboard
	setStyle(area, map[string]string{"position": "fixed", "top": "0", "opacity": "0"})
	document().Get("body").Call("append", area)
	defer focusCanvas()
	defer area.Call("remove")
	area.Call("select")
	if !document().Call("execCommand", "copy").Bool() {
		return errors.New("the browser does not let the page copy; take the link from the address bar")
	}
	return nil
}

func (*page) Paste() (string, error) {
	if clipboard().Truthy() && clipboard().Get("readText").Truthy() {
		if text, read := await(clipboard().Call("readText")); read {
			return text.String(), nil
		}
	}
	return "", errors.New("the browser does not let the page paste; press Ctrl+V, or hold a finger on the field")
}
