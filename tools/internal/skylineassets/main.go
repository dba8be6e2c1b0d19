// Command skylineassets makes the font, pictures and sounds of the pack skyline.
//
//	go run ./tools/internal/skylineassets assets/packs/skyline
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "skylineassets:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("name the pack's folder")
	}
	files, err := pictures()
	if err != nil {
		return err
	}
	files["fonts/girder.ttf"] = fontFile()
	maps.Copy(files, sounds())
	for name, data := range files {
		path := filepath.Join(args[0], filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
