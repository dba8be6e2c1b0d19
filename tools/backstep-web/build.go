//go:build !js

package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/webclient"
)

const thisPackage = "github.com/backstep/backstep/tools/backstep-web"

//go:embed page
var page embed.FS

type command struct {
	cli.Flags
	Out string `default:"dist/web" placeholder:"DIR" help:"The folder to build into (default dist/web)."`
}

const description = `Builds the game for browsers. Run it in Backstep's source folder, with Go installed.

Example:

  go run ./tools/backstep-web --out dist/web
  backstep-relay serve --web dist/web`

func main() {
	os.Exit(cli.Run(cli.Interruptible(), "backstep-web", description, &command{}, os.Args[1:], cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}

type result struct {
	Folder string `json:"folder"`
	// DownloadBytes is the program, compressed.
	DownloadBytes int `json:"download_bytes"`
}

func (c *command) Run(env *cli.Env) error {
	env.Logf("compiling for WebAssembly, which the first time takes a minute or two")
	built, err := build(env.Context, c.Out)
	if err != nil {
		return err
	}
	return cli.Report(env, built, fmt.Sprintf("Built %s, a download of %.1f MB. Serve it with backstep-relay serve --web %[1]s", built.Folder, float64(built.DownloadBytes)/1e6))
}

// build leaves the folder as it was unless the program compiles.
func build(ctx context.Context, folder string) (result, error) {
	program, loader, err := compile(ctx)
	if err != nil {
		return result{}, err
	}
	packed := webclient.Pack(program)
	files := map[string][]byte{webclient.Program + webclient.Compressed: packed, "wasm_exec.js": loader}
	entries, _ := page.ReadDir("page") // it is embedded
	for _, entry := range entries {
		text, _ := page.ReadFile("page/" + entry.Name())
		// The loading bar counts bytes after the browser has unpacked them, so no header gives their number.
		files[entry.Name()] = bytes.ReplaceAll(text, []byte("PROGRAM_BYTES"), []byte(strconv.Itoa(len(program))))
	}
	err = os.MkdirAll(folder, 0o755)
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), data, 0o644)
		}
	}
	return result{folder, len(packed)}, err
}

// compile returns the program, and the loader of the Go release that made it.
func compile(ctx context.Context) (program, loader []byte, err error) {
	scratch, err := os.MkdirTemp("", "backstep-web")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only scratch
	path := filepath.Join(scratch, webclient.Program)
	if _, err := runGo(ctx, "build", "-trimpath", "-ldflags=-s -w", "-o", path, thisPackage); err != nil {
		return nil, nil, err
	}
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, nil, err
	}
	program, programErr := os.ReadFile(path)
	loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return program, loader, errors.Join(programErr, err)
}

func runGo(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	tool := exec.CommandContext(ctx, "go", args...)
	tool.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	tool.Stderr = &stderr
	out, err := tool.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w; run this in Backstep's source folder, with Go installed\n%s", args[0], err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}
