package pack

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// layer shows the folder from of files as the folder at. Either is empty for the top.
type layer struct {
	files    fs.FS
	from, at string
}

func (l layer) root() string { return cmp.Or(l.from, ".") }

// cutFolder returns name relative to a folder in any letter case, if it is that folder or in it.
func cutFolder(name, folder string) (rest string, under bool) {
	switch {
	case folder == "" || folder == ".":
		return name, true
	case strings.EqualFold(name, folder):
		return ".", true
	case len(name) > len(folder) && name[len(folder)] == '/' && strings.EqualFold(name[:len(folder)], folder):
		return name[len(folder)+1:], true
	}
	return "", false
}

// inner returns where in l.files a name would be.
func (l layer) inner(name string) (string, bool) {
	rest, under := cutFolder(name, l.at)
	return path.Join(l.root(), rest), under
}

// find is inner for a name that exists, spelt as it is there.
func (l layer) find(name string) (string, bool) {
	inner, under := l.inner(name)
	if !under {
		return "", false
	}
	return resolve(l.files, inner)
}

// towards returns the entry of a folder above l.at that leads there.
func (l layer) towards(folder string) (string, bool) {
	rest, under := cutFolder(l.at, folder)
	next, _, _ := strings.Cut(rest, "/")
	return next, under && l.at != "" && rest != "."
}

// resolve finds a path whatever its letter case, so that a pack made on Windows loads on Linux.
func resolve(files fs.FS, name string) (string, bool) {
	if _, err := fs.Stat(files, name); err == nil || name == "." {
		return name, err == nil
	}
	dir, found := resolve(files, path.Dir(name))
	if !found {
		return "", false
	}
	entries, _ := fs.ReadDir(files, dir) // a file has none
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), path.Base(name)) {
			return path.Join(dir, entry.Name()), true
		}
	}
	return "", false
}

// layers is an fs.FS in which later layers hide the files of earlier ones, and folders are merged.
type layers []layer

// top returns the layer that a name comes from, and the path in it. That is empty for a folder above its place.
func (s layers) top(op, name string) (layer, string, error) {
	if !fs.ValidPath(name) {
		return layer{}, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	for _, l := range slices.Backward(s) {
		if _, above := l.towards(name); above {
			return l, "", nil
		}
		if inner, found := l.find(name); found {
			return l, inner, nil
		}
	}
	return layer{}, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
}

// Stat opens nothing, since opening a named pipe would block.
func (s layers) Stat(name string) (fs.FileInfo, error) {
	l, inner, err := s.top("stat", name)
	if err != nil {
		return nil, err
	}
	if inner != "" {
		if info, err := fs.Stat(l.files, inner); err != nil || !info.IsDir() {
			return info, err
		}
	}
	return folderInfo(path.Base(name)), nil
}

func (s layers) Open(name string) (fs.File, error) {
	info, err := s.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := s.ReadDir(name)
		return &openFolder{folderInfo(info.Name()), entries}, err
	}
	l, inner, err := s.top("open", name)
	if err != nil {
		return nil, err
	}
	return l.files.Open(inner)
}

func (s layers) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := s.Stat(name); err != nil || !info.IsDir() {
		return nil, cmp.Or[error](err, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrInvalid})
	}
	var merged []fs.DirEntry
	hidden := map[string]bool{}
	for _, l := range slices.Backward(s) {
		entries, err := l.entries(name)
		if err != nil {
			return nil, err
		}
		// Two spellings within one layer both stay, for the reader to report.
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return hidden[strings.ToLower(entry.Name())] })
		for _, entry := range entries {
			hidden[strings.ToLower(entry.Name())] = true
			if entry.IsDir() {
				entry = fs.FileInfoToDirEntry(folderInfo(entry.Name()))
			}
			merged = append(merged, entry)
		}
	}
	slices.SortFunc(merged, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return merged, nil
}

// entries are none if the layer has no such folder.
func (l layer) entries(folder string) ([]fs.DirEntry, error) {
	if next, above := l.towards(folder); above {
		return []fs.DirEntry{fs.FileInfoToDirEntry(folderInfo(next))}, nil
	}
	inner, found := l.find(folder)
	if !found {
		return nil, nil
	}
	if info, err := fs.Stat(l.files, inner); err != nil || !info.IsDir() {
		return nil, err
	}
	return fs.ReadDir(l.files, inner)
}

// folderInfo describes a merged folder by its name alone.
type folderInfo string

func (f folderInfo) Name() string     { return string(f) }
func (folderInfo) Size() int64        { return 0 }
func (folderInfo) Mode() fs.FileMode  { return fs.ModeDir | 0o555 }
func (folderInfo) ModTime() time.Time { return time.Time{} }
func (folderInfo) IsDir() bool        { return true }
func (folderInfo) Sys() any           { return nil }

type openFolder struct {
	info   folderInfo
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (*openFolder) Close() error                 { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := f.unread[:count:count]
	f.unread = f.unread[count:]
	return entries, nil
}
