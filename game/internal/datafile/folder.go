package datafile

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Find returns the path of name in dir whatever its letter case, so that a folder made on Windows
// loads on Linux.
func Find(fsys fs.FS, dir, name string) string {
	entries, _ := fs.ReadDir(fsys, dir) // opening the path says what is wrong
	found := name
	for _, entry := range entries {
		if entry.Name() == name {
			return path.Join(dir, name)
		}
		if strings.EqualFold(entry.Name(), name) {
			found = entry.Name()
		}
	}
	return path.Join(dir, found)
}

// ReadFile reads no more than it takes to see that a file is larger than limit.
func ReadFile(fsys fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	return data, errors.Join(err, f.Close())
}
