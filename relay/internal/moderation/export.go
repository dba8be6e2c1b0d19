package moderation

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// exportFormat is raised if a field of player.json is ever changed or removed.
const exportFormat = 1

// Export is all that a relay has stored about a player, but for the replays.
type Export struct {
	Format int `json:"format"`
	Player
	Exported time.Time          `json:"exported"`
	Records  store.PersonalData `json:"records"`
}

// Export reads a player's records.
func (t *Tools) Export(ctx context.Context, key Key) (Export, error) {
	player, err := t.knownPlayer(ctx, key)
	if err != nil {
		return Export{}, err
	}
	records, err := t.moderator.Export(ctx, key)
	return Export{exportFormat, player, time.Now().UTC().Truncate(time.Second), records}, err
}

// WriteJSON writes the export for people to read.
func (e Export) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(e)
}

// WriteZip writes the export as player.json, with the replay of each of its matches.
func (t *Tools) WriteZip(ctx context.Context, export Export, out io.Writer) error {
	archive := zip.NewWriter(out)
	create := func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: export.Exported})
	}
	file, err := create("player.json")
	if err != nil {
		return err
	}
	if err := export.WriteJSON(file); err != nil {
		return err
	}
	for _, id := range export.matchIDs() {
		replay, err := t.Replay(ctx, id)
		if err == nil {
			file, err = create("replays/" + id + ".bsr")
		}
		if err == nil {
			_, err = file.Write(replay)
		}
		if err != nil && !errors.Is(err, errNoReplay) {
			return err
		}
	}
	return archive.Close()
}

func (e Export) matchIDs() (ids []string) {
	for _, row := range slices.Concat(e.Records["matches"], e.Records["groups"]) {
		if id, _ := row["id"].(string); store.IsID(id) {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids) // a group has a row for each time that the player joined
}
