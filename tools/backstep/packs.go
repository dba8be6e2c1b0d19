package main

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
)

// packFlag is --pack.
type packFlag struct {
	Pack []string `sep:"none" placeholder:"NAME|DIR|FILE.zip" help:"A pack to lay over the content: a folder, a zip, or the name of one that is built in or in your profile. May be repeated."`

	// packs are those that the flag names, and ownGame is an exported game's.
	packs, ownGame pack.Stack
	opened         bool
}

// AfterApply opens the packs. It runs once every flag is known, since a name is looked for in --profile.
func (f *packFlag) AfterApply(ctx *kong.Context) (err error) {
	if f.opened { // kong calls it again for each struct that embeds this one
		return nil
	}
	f.opened = true
	if f.ownGame, err = openOwnGame(); err != nil {
		return err
	}
	folder, _ := packsFolder(ctx)
	f.packs, err = content.OpenPacks(f.Pack, folder)
	visible := f.packs.Visible()
	for _, hidden := range f.packs[:len(f.packs)-len(visible)] {
		warning := fmt.Sprintf("warning: the pack %s does nothing, since the whole game %s comes after it; give the game first", hidden.Name, visible[0].Name)
		fmt.Fprintln(ctx.Stderr, cli.Printable(warning))
	}
	return err
}

// sourceOver lays the packs over an assets folder, or if that is empty, over the program's own content.
func (f *packFlag) sourceOver(dir string) content.Source {
	if dir != "" {
		return content.Source{Dir: dir, Packs: f.packs}
	}
	return content.Source{Under: f.ownGame, Packs: f.packs}
}

// packsFolder returns the profile's, or "" if there is none, and whether the command takes --profile.
func packsFolder(ctx *kong.Context) (folder string, takesProfile bool) {
	given := ""
	for _, flag := range ctx.Flags() {
		if flag.Name == "profile" {
			given, takesProfile = flag.Target.String(), true
		}
	}
	if dir, err := profile.Locate(given); err == nil {
		folder = dir.Packs()
	}
	return folder, takesProfile
}

// contentFlags are those of every command that reads fighters or art.
type contentFlags struct {
	Assets string `placeholder:"DIR" help:"An assets folder to use instead of the built-in one."`
	packFlag

	// library is nil unless the profile's packs are in use, and installed are those of them that are on.
	library   *pack.Library
	installed pack.Stack
}

// AfterApply adds the profile's packs for a command that has a profile. They would hide a designer's edits, so
// --assets leaves them out.
func (f *contentFlags) AfterApply(ctx *kong.Context) error {
	if err := f.packFlag.AfterApply(ctx); err != nil {
		return err
	}
	folder, takesProfile := packsFolder(ctx)
	if !takesProfile || folder == "" || f.Assets != "" || f.library != nil {
		return nil
	}
	f.library = pack.OpenLibrary(folder)
	f.library.Under = f.library.Under.With(f.ownGame...)
	f.installed = f.library.Compose(checkStack)[len(f.library.Under):]
	f.library.Over = f.packs
	for _, entry := range f.library.Entries {
		if entry.On && entry.Err != nil {
			fmt.Fprintln(ctx.Stderr, cli.Printable(fmt.Sprintf("warning: the pack %s is left out: %v", entry.Name, entry.Err)))
		}
	}
	return nil
}

func checkStack(stack pack.Stack) error {
	_, err := stack.Roster()
	return errors.Join(err, client.CheckArt(stack.FS()))
}

func (f *contentFlags) source() content.Source {
	source := f.sourceOver(f.Assets)
	source.Under = source.Under.With(f.installed...)
	return source
}
