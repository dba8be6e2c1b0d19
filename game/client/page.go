//go:build !js

package client

import (
	"io/fs"
	"os/exec"
	"runtime"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/rollback/replay"
)

// page is nil, since this is no browser.
func page() *menu.Page { return nil }

func browser() *menu.Browser { return nil }

func openLink(link string) error {
	command := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		command = exec.Command("open", link)
	case "windows":
		command = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	if err := command.Start(); err != nil {
		return err
	}
	go command.Wait() //nolint:errcheck // it may last as long as the browser, which shows its own errors
	return nil
}

// givenReplays returns a source of the files that are dropped on the window.
func givenReplays() func() []menu.GivenReplay {
	return func() []menu.GivenReplay { return readDropped(ebiten.DroppedFiles()) }
}

func readDropped(dropped fs.FS) (files []menu.GivenReplay) {
	if dropped == nil {
		return nil
	}
	entries, err := fs.ReadDir(dropped, ".")
	if err != nil {
		return []menu.GivenReplay{{Name: "What was dropped", Err: err}}
	}
	for _, entry := range entries[:min(len(entries), maxGivenReplays)] {
		file := menu.GivenReplay{Name: entry.Name()}
		if entry.IsDir() || pack.IsZip(file.Name) {
			file.Pack, file.Err = pack.Read(dropped, file.Name)
		} else {
			file.Data, file.Err = readLimited(dropped, file.Name)
		}
		files = append(files, file)
	}
	return files
}

func readLimited(folder fs.FS, name string) ([]byte, error) {
	switch info, err := fs.Stat(folder, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, replay.ErrForeign
	case info.Size() > replay.MaxFileBytes:
		return nil, replay.ErrTooLarge
	}
	return fs.ReadFile(folder, name)
}
