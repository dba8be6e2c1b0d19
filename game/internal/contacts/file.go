package contacts

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/textfile"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	fileVersion  = 1
	maxFileBytes = 1 << 20
)

type file struct {
	Version int     `toml:"version"`
	Players []entry `toml:"player,omitempty"`
}

type entry struct {
	Key      string `toml:"key"`
	Name     string `toml:"name"`
	Standing string `toml:"standing,omitempty"`
	Muted    bool   `toml:"muted,omitempty"`
	Asks     bool   `toml:"asks,omitempty"`
}

func pathIn(dir profile.Dir) string { return filepath.Join(string(dir), "friends.toml") }

func read(dir profile.Dir) ([]Player, error) {
	path := pathIn(dir)
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	players, err := parse(data)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		path = fmt.Sprintf("%s:%d", path, line)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; until you correct or delete the file, your friends and blocks are not used", path, err)
	}
	return players, nil
}

func parse(data []byte) (players []Player, err error) {
	if len(data) > maxFileBytes {
		return nil, errors.New("it has over 1 MiB")
	}
	var typed file
	err = toml.NewDecoder(strings.NewReader(textfile.Decode(data))).DisallowUnknownFields().Decode(&typed)
	if typed.Version > fileVersion {
		return nil, fmt.Errorf("it has version %d, from a newer release, so update this program", typed.Version)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		return nil, fmt.Errorf("%.40q is not key, name, standing, muted or asks: %w", strings.Join(first.Key(), "."), first)
	}
	if err != nil {
		return nil, err
	}
	for i, typedPlayer := range typed.Players {
		player, err := typedPlayer.player()
		if err == nil && indexOf(players, player.Key) >= 0 {
			err = errors.New("an earlier player has the same key")
		}
		if err != nil {
			return nil, fmt.Errorf("player %d: %w", i+1, err)
		}
		players = append(players, player)
	}
	return players, checkLimits(players)
}

func (e entry) player() (Player, error) {
	key, err := hex.DecodeString(strings.TrimSpace(e.Key))
	if err != nil || len(key) != len(Player{}.Key) {
		return Player{}, errors.New("the key is not 64 hex digits")
	}
	standing := Standing(strings.ToLower(strings.TrimSpace(e.Standing)))
	if standing != Recent && standing != Friend && standing != Blocked {
		return Player{}, fmt.Errorf("the standing %.40q is neither %q nor %q", e.Standing, Friend, Blocked)
	}
	return Player{[32]byte(key), wire.CleanText(e.Name, wire.MaxNameRunes), standing, e.Muted, e.Asks}, nil
}

func write(dir profile.Dir, players []Player) error {
	written := file{Version: fileVersion}
	for _, p := range players {
		written.Players = append(written.Players, entry{hex.EncodeToString(p.Key[:]), p.Name, string(p.Standing), p.Muted, p.Asks})
	}
	data, err := toml.Marshal(written)
	if err == nil {
		err = os.MkdirAll(string(dir), 0o700)
	}
	if err != nil {
		return err
	}
	return keystore.WriteAtomically(pathIn(dir), data)
}
