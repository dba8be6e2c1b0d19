package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
	"github.com/backstep/backstep/tools/internal/webclient"
)

// ownGameSuffix ends the name of a pack beside the program, which is then played in place of the built-in content.
const ownGameSuffix = ".game" + pack.Extension

type exportCommand struct {
	contentFlags
	Out     string `required:"" placeholder:"DIR" help:"The folder to write. It must be new or empty."`
	Name    string `placeholder:"TEXT" help:"The game's name, for its files and page, and its title unless it has a theme. Default: the last pack's."`
	Program string `placeholder:"FILE" help:"The backstep program of the system that the game is for. Default: this one."`
	Web     string `placeholder:"DIR" help:"The browser build. Default: web beside this program, or dist/web, if there is one."`
}

func (*exportCommand) Help() string {
	return `Writes DIR/desktop, a program that starts as this game, and DIR/web, the same for browsers.

Example:

  backstep export --pack skyline --out skyline-game
  backstep-relay serve --pack skyline-game/desktop/skyline.game.zip --web skyline-game/web`
}

type exportResult struct {
	Name    string `json:"name"`
	Program string `json:"program"`
	Pack    string `json:"pack"`
	// Web is absent if there was no browser build.
	Web         string `json:"web,omitempty"`
	ContentHash string `json:"content_hash"`
}

// exportFiles are by their paths in the output folder.
type exportFiles map[string][]byte

func (c *exportCommand) Run(env *cli.Env) error {
	if entries, err := os.ReadDir(c.Out); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cli.Usage(fmt.Errorf("--out: %s is not an empty folder; remove it, or name a new one", c.Out))
	}
	game, hash, err := c.game()
	if err != nil {
		return cli.Usage(err)
	}
	files := exportFiles{}
	result := exportResult{Name: game.Name, ContentHash: fmt.Sprintf("%x", hash)}
	if err := errors.Join(c.addDesktop(files, game, &result), c.addWeb(files, game, &result)); err != nil {
		return cli.Usage(err)
	}
	if err := files.write(result.Program); err != nil {
		return err
	}
	text := fmt.Sprintf("Hand out the folder %s. To run its relay:\n  backstep-relay serve --pack %s", filepath.Dir(result.Program), result.Pack)
	if result.Web != "" {
		text += " --web " + result.Web
	} else {
		env.Logf("warning: there is no browser build here, so this is for desktops only; give one with --web DIR")
	}
	return cli.Report(env, result, text)
}

// game checks the zip as the players' programs will read it.
func (c *exportCommand) game() (game *webclient.Game, hash [32]byte, err error) {
	source := c.source()
	if !source.Given() {
		return nil, hash, errors.New("say which game to export, with --pack or --assets")
	}
	stack := source.Stack()
	if _, err := source.Roster(); err != nil {
		return nil, hash, err
	}
	game = &webclient.Game{Name: cmp.Or(strings.TrimSpace(c.Name), content.GameName(stack[len(stack)-1].Name))}
	if stack, err = stack.Titled(game.Name); err != nil {
		return nil, hash, err
	}
	if game.Zip, err = stack.Zip(); err != nil {
		return nil, hash, err
	}
	zipped, err := pack.ReadZip(pack.FileName(game.Name)+ownGameSuffix, game.Zip)
	if err != nil {
		return nil, hash, fmt.Errorf("the game is beyond a pack's limits: %w", err)
	}
	if err := checkStack(pack.Stack{zipped}); err != nil {
		return nil, hash, err
	}
	loaded, err := pack.Stack{zipped}.Roster()
	if err != nil {
		return nil, hash, err
	}
	return game, loaded.Hash(), nil
}

func (c *exportCommand) addDesktop(files exportFiles, game *webclient.Game, result *exportResult) error {
	from, err := c.Program, error(nil)
	if from == "" {
		from, err = os.Executable()
	}
	program, readErr := os.ReadFile(from)
	if err := cmp.Or(err, readErr); err != nil {
		return fmt.Errorf("--program: %w", err)
	}
	base := filepath.Join(c.Out, "desktop", pack.FileName(game.Name))
	result.Program, result.Pack = base, base+ownGameSuffix
	if bytes.HasPrefix(program, []byte("MZ")) {
		result.Program += ".exe"
	}
	files[result.Program], files[result.Pack] = program, game.Zip
	// Whoever hands the program out must hand these out with it.
	notices, _ := fs.Glob(os.DirFS(filepath.Dir(from)), "*LICEN[CS]E*") // the pattern is valid
	for _, name := range notices {
		if text, err := os.ReadFile(filepath.Join(filepath.Dir(from), name)); err == nil {
			files[filepath.Join(c.Out, "desktop", name)] = text
		}
	}
	return nil
}

func (c *exportCommand) addWeb(files exportFiles, game *webclient.Game, result *exportResult) error {
	from := cmp.Or(c.Web, findWebBuild())
	if from == "" {
		return nil
	}
	build, err := webclient.Files(os.DirFS(from), game)
	if err != nil {
		return fmt.Errorf("--web %s: %w", from, err)
	}
	result.Web = filepath.Join(c.Out, "web")
	for name, data := range build {
		files[filepath.Join(result.Web, name)] = data
	}
	return nil
}

func findWebBuild() string {
	for _, dir := range []string{filepath.Join(programFolder(), "web"), filepath.Join("dist", "web")} {
		if _, err := os.Stat(filepath.Join(dir, webclient.Program+webclient.Compressed)); err == nil {
			return dir
		}
	}
	return ""
}

func (files exportFiles) write(program string) error {
	for path, data := range files {
		mode := fs.FileMode(0o644)
		if path == program {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, mode); err != nil {
			return err
		}
	}
	return nil
}
