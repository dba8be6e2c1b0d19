// Package window shows scenes in an Ebitengine window. It is the only part of the client that
// talks to the graphics card.
//
// Concurrency: Ebitengine calls a [Content]'s Update and Draw. When it stops doing so, a second goroutine
// calls UpdateUndrawn. One lock is held for each of the three, so a Content needs none of its own.
package window

import (
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Content is what a window shows: a row of pictures, each 16 by 9.
type Content interface {
	// Update lets time pass, once before each frame is drawn. It returns false to close the window.
	Update(elapsed time.Duration) bool
	// UpdateUndrawn lets time pass while the window is dragged, hidden or throttled. It must not call
	// Ebitengine, which may be blocked. With controlsStale, what was last held should count as released.
	UpdateUndrawn(elapsed time.Duration, controlsStale bool)
	// Draw paints one of the pictures, in a space that is 1280 wide and 720 high.
	Draw(pane int, canvas *paint.Canvas)
}

// usesX11 is set on systems that may have no display. Wayland desktops offer X11 as well.
const usesX11 = runtime.GOOS != "windows" && runtime.GOOS != "darwin" && runtime.GOOS != "js"

// Available reports whether there is a display that answers.
func Available() bool {
	return !usesX11 || os.Getenv("DISPLAY") != "" && ebiten.Monitor() != nil
}

// Run shows content until it, or the player, closes the window. Call it on the main goroutine.
func Run(title string, panes int, content Content) error {
	if usesX11 && os.Getenv("DISPLAY") == "" {
		return errors.New("cannot open a window: there is no display (DISPLAY is not set)")
	}
	atlas, err := paint.NewAtlas()
	if err != nil {
		return err
	}
	atlas.LimitWait()
	driver := startDriver(content)
	defer driver.stop()
	w := &window{driver: driver, panes: panes, atlas: atlas, canvas: paint.NewCanvas(atlas)}
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowSize(firstSize(panes))
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetRunnableOnUnfocused(true)
	ebiten.SetScreenClearedEveryFrame(false) // every pane is painted over
	ebiten.SetTPS(ebiten.SyncWithFPS)
	err = ebiten.RunGameWithOptions(w, &ebiten.RunGameOptions{X11ClassName: "Backstep", X11InstanceName: "backstep"})
	switch {
	case err == nil:
		return nil
	case w.gpu == nil:
		return fmt.Errorf("cannot open a window: %w", err)
	}
	return fmt.Errorf("the window failed: %w", err)
}

// SetMode changes how the window is shown, before or while it runs.
func SetMode(fullScreen, vsync bool) {
	if Available() {
		ebiten.SetFullscreen(fullScreen)
		ebiten.SetVsyncEnabled(vsync)
	}
}

// SetTitle renames the window while it runs.
func SetTitle(title string) { ebiten.SetWindowTitle(title) }

// HoldOpen keeps the window open when the player closes it. CloseAsked then tells of it.
func HoldOpen() {
	if Available() {
		ebiten.SetWindowClosingHandled(true)
	}
}

// CloseAsked reports whether the player has just tried to close a window that is held open.
func CloseAsked() bool { return ebiten.IsWindowBeingClosed() }

func firstSize(panes int) (width, height int) {
	width = 1280 + 320*(panes-1)
	if monitor := ebiten.Monitor(); monitor != nil {
		if screen, _ := monitor.Size(); screen > 0 {
			width = min(width, screen)
		}
	}
	return width, paneBounds(image.Pt(width, width), 0, panes).Dy()
}

// paneBounds returns where a pane goes: in a row as large as fits, in the middle of the screen.
func paneBounds(screen image.Point, pane, panes int) image.Rectangle {
	const gutter = 4
	gutters := gutter * (panes - 1)
	width := max(min((screen.X-gutters)/panes, (screen.Y*16+8)/9), 1)
	height := max(width*9/16, 1)
	x, y := (screen.X-gutters-width*panes)/2+pane*(width+gutter), (screen.Y-height)/2
	return image.Rect(x, y, x+width, y+height)
}

// window is the ebiten.Game.
type window struct {
	driver *driver
	panes  int
	atlas  *paint.Atlas
	canvas *paint.Canvas
	gpu    *gpu
}

func (w *window) Update() (err error) {
	if w.gpu == nil {
		if w.gpu, err = newGPU(); err != nil {
			return err
		}
	}
	if !w.driver.update() {
		return ebiten.Termination
	}
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	w.atlas.Recycle()
	for pane := range w.panes {
		bounds := paneBounds(screen.Bounds().Size(), pane, w.panes)
		scale := float64(bounds.Dx()) / 1280
		w.canvas.Clear()
		w.canvas.Space = paint.Scaled(paint.V(float64(bounds.Min.X), float64(bounds.Min.Y)), scale, scale)
		w.driver.draw(pane, w.canvas)
		w.gpu.upload(w.atlas)
		w.gpu.draw(screen.SubImage(bounds).(*ebiten.Image), w.canvas.Batches())
	}
}

// Layout asks for the display's own pixels, so that nothing is scaled afterwards.
func (*window) Layout(width, height int) (int, int) {
	scale := 1.0
	if monitor := ebiten.Monitor(); monitor != nil {
		scale = monitor.DeviceScaleFactor()
	}
	return max(int(float64(width)*scale), 1), max(int(float64(height)*scale), 1)
}
