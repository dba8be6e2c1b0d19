package spool

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/backstep/backstep/relay/internal/store"
)

// Forget takes a player out of the results in a folder, deletes any damaged file that has their key, and returns
// the number of files. A relay may be using the folder: should it store a result meanwhile, the file comes back, and
// the database ignores the repeat.
func Forget(dir string, key [32]byte) (files int, err error) {
	s := &Spool{dir: dir}
	err = s.eachFileWith(func(found [32]byte) bool { return found == key }, func(name, suffix string, data []byte) error {
		files++
		relabelled, err := relabel(suffix, data, key)
		if errors.Is(err, errNewer) {
			return s.reject(name, suffix, err)
		}
		if err != nil || suffix == damagedSuffix {
			return os.Remove(s.path(name, suffix))
		}
		return s.write(name, suffix, relabelled)
	}, resultSuffix, groupSuffix, damagedSuffix)
	return files, err
}

func relabel(suffix string, file []byte, key [32]byte) ([]byte, error) {
	if suffix == groupSuffix {
		group, err := decodeGroup(file)
		if err != nil {
			return nil, err
		}
		group.Relabel(key, store.Label{})
		return encodeGroup(group)
	}
	match, err := decode(file)
	if err != nil {
		return nil, err
	}
	match.Relabel(key, store.Label{})
	return encode(match)
}

// DeleteDamaged deletes the damaged files that have the key of a player who is forgotten. The other files need
// nothing, since the database takes such a player out as it stores them.
func (s *Spool) DeleteDamaged(forgotten func(key [32]byte) bool) error {
	return s.eachFileWith(forgotten, func(name, suffix string, _ []byte) error { return os.Remove(s.path(name, suffix)) }, damagedSuffix)
}

// eachFileWith looks for keys in the text of each file, so that it finds them in one that cannot be decoded.
func (s *Spool) eachFileWith(wanted func([32]byte) bool, visit func(name, suffix string, data []byte) error, suffixes ...string) error {
	files, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	keyField := regexp.MustCompile(`"key":"([A-Za-z0-9+/]{43}=)"`)
	hasWanted := func(field [][]byte) bool {
		key, err := base64.StdEncoding.DecodeString(string(field[1]))
		return err == nil && wanted([32]byte(key))
	}
	for _, file := range files {
		suffix := filepath.Ext(file.Name())
		if !slices.Contains(suffixes, suffix) {
			continue
		}
		name := strings.TrimSuffix(file.Name(), suffix)
		data, fileErr := s.readFile(name, suffix)
		if slices.ContainsFunc(keyField.FindAllSubmatch(data, -1), hasWanted) {
			fileErr = visit(name, suffix, data)
		}
		if !errors.Is(fileErr, fs.ErrNotExist) { // the relay has stored it since
			err = errors.Join(err, fileErr)
		}
	}
	return err
}
