package document

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/backstep/backstep/game/client/internal/editor/tomledit"
	"github.com/backstep/backstep/game/internal/datafile"
)

// maxFileBytes is above the limit of every format, so that the loader is the one to refuse a large file.
const maxFileBytes = 1 << 20

// file is one that can be edited.
type file struct {
	// name is inside the content. path is on disk, or empty for a file that is built in or in a zip.
	name, path string
	// saved is the version on disk that now was made from. A missing file is an empty one.
	saved, now *tomledit.File
	// theirs, unless nil, is a version from another program that could not be merged.
	theirs *tomledit.File
}

func (f *file) unsaved() bool { return !f.now.Equal(f.saved) }

func (f *file) readOnly() error {
	return fmt.Errorf("%s is built in or in a zip, and cannot be changed; put a copy in a folder and give that with --assets or --pack", f.name)
}

func (f *file) read(files fs.FS) (*tomledit.File, error) {
	data, err := datafile.ReadFile(files, f.name, maxFileBytes)
	if len(data) > maxFileBytes {
		err = fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s: %w", cmp.Or(f.path, f.name), err)
	}
	return tomledit.Parse(data), nil
}

// orBlank stands in for a missing file, since a fighter needs no art.toml until a pose is changed.
func orBlank(version *tomledit.File) *tomledit.File {
	if len(version.Bytes()) == 0 {
		return tomledit.Parse([]byte("format = 1\n"))
	}
	return version
}

// editedFS is the content with the unsaved files in place of those on disk.
type editedFS struct {
	stored  fs.FS
	unsaved fstest.MapFS
	// only, if set, is a folder that is listed without those beside it.
	only string
}

func (d *Document) edited() editedFS {
	files := editedFS{stored: d.stack.FS(), unsaved: fstest.MapFS{}}
	for _, f := range d.files {
		if f.unsaved() {
			files.hold(f)
		}
	}
	return files
}

func (e editedFS) hold(f *file) { e.unsaved[f.name] = &fstest.MapFile{Data: orBlank(f.now).Bytes()} }

func (e editedFS) source(name string) fs.FS {
	if e.unsaved[name] != nil {
		return e.unsaved
	}
	return e.stored
}

func (e editedFS) Open(name string) (fs.File, error)     { return e.source(name).Open(name) }
func (e editedFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(e.source(name), name) }

func (e editedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(e.stored, name)
	if e.only != "" && name == path.Dir(e.only) {
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != path.Base(e.only) })
	}
	added, _ := e.unsaved.ReadDir(name) // most folders have none
	for _, entry := range added {
		if !slices.ContainsFunc(entries, func(old fs.DirEntry) bool { return old.Name() == entry.Name() }) {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Unsaved returns the names of the files that have changes.
func (d *Document) Unsaved() []string { return d.namesOf((*file).unsaved) }

// Conflicts returns the names of the files in which another program has changed what is being edited.
func (d *Document) Conflicts() []string {
	return d.namesOf(func(f *file) bool { return f.theirs != nil })
}

func (d *Document) namesOf(wanted func(*file) bool) (names []string) {
	for _, f := range d.files {
		if wanted(f) {
			names = append(names, path.Base(f.name))
		}
	}
	return names
}

// Refresh takes in what other programs have changed, under the unsaved edits, and returns the names of those files.
func (d *Document) Refresh() (taken []string, err error) {
	if d.pending.file != nil {
		return nil, nil
	}
	for _, f := range d.files {
		stored, readErr := f.read(d.stack.FS())
		if err = errors.Join(err, readErr); readErr != nil {
			continue
		}
		if f.theirs = nil; stored.Equal(f.saved) {
			continue
		}
		if merged, ok := tomledit.Merge(f.saved, f.now, stored); ok {
			d.restart(f, stored, merged)
			taken = append(taken, path.Base(f.name))
		} else {
			f.theirs = stored
		}
	}
	if len(taken) > 0 {
		d.checkAll()
		d.noteSaved()
	}
	return taken, err
}

// restart bases a file on a new version from disk. Its older steps are dropped, since undoing one would also undo
// the other program's work.
func (d *Document) restart(f *file, stored, now *tomledit.File) {
	ofFile := func(s step) bool { return s.file == f }
	d.undo, d.redo = slices.DeleteFunc(d.undo, ofFile), slices.DeleteFunc(d.redo, ofFile)
	if f.saved, f.now, f.theirs = stored, now, nil; f.unsaved() {
		d.undo = append(d.undo, step{"the changes to " + path.Base(f.name), f, stored, now})
	}
}

func (d *Document) noteSaved() {
	if !slices.ContainsFunc(d.files, func(f *file) bool { return f != d.looks && f.unsaved() }) {
		d.Saved = d.Match
	}
}

// Resolve ends each conflict with our version or with theirs. It keeps the other as a copy, and returns the copies' paths.
func (d *Document) Resolve(keepOurs bool) (copies []string, err error) {
	defer d.checkAll()
	for _, f := range d.files {
		if f.theirs == nil {
			continue
		}
		kept, other := f.theirs, f.now
		if keepOurs {
			kept, other = other, kept
		}
		copied, err := f.keepCopy(other)
		if err != nil {
			return copies, err
		}
		copies = append(copies, copied)
		d.restart(f, f.theirs, kept)
	}
	return copies, nil
}

// Save refuses with these.
var (
	ErrConflict = errors.New("another program has changed the same values")
	ErrProblems = errors.New("check would refuse the data")
)

// Save writes the files that have changes, each whole or not at all. One that fails stays unsaved.
func (d *Document) Save(despiteProblems bool) error {
	d.Cancel()
	if _, err := d.Refresh(); err != nil {
		return err
	}
	if len(d.Conflicts()) > 0 {
		return ErrConflict
	}
	if d.checkAll(); len(d.Problems()) > 0 && len(d.Unsaved()) > 0 && !despiteProblems {
		return ErrProblems
	}
	for _, f := range d.files {
		if !f.unsaved() {
			continue
		}
		if err := replace(f.path, f.now.Bytes()); err != nil {
			return fmt.Errorf("cannot save %s: %w", f.path, err)
		}
		f.saved = f.now
	}
	d.noteSaved()
	return nil
}

// replace keeps a file's permissions, and a link to it. With no data it removes the file.
func replace(name string, data []byte) error {
	if len(data) == 0 {
		return os.Remove(name)
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 { // a rename would replace it regardless
		return errors.New("the file is read-only; make it writable")
	}
	draft, err := writeNew(filepath.Dir(name), "."+filepath.Base(name)+".*", data)
	if err != nil {
		return err
	}
	if err = os.Chmod(draft, mode); err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}

// writeNew writes a file whose name, made from a pattern, was not taken.
func writeNew(dir, pattern string, data []byte) (string, error) {
	out, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return "", err
	}
	_, err = out.Write(data)
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return "", errors.Join(err, os.Remove(out.Name()))
	}
	return out.Name(), nil
}

// keepCopy writes a version beside the file, or failing that among the system's temporary files.
func (f *file) keepCopy(version *tomledit.File) (string, error) {
	pattern := filepath.Base(f.path) + ".*.copy"
	if copied, err := writeNew(filepath.Dir(f.path), pattern, version.Bytes()); err == nil {
		return copied, nil
	}
	return writeNew("", pattern, version.Bytes())
}

// KeepCopies writes each file that has changes under another name, and returns those paths.
func (d *Document) KeepCopies() (copies []string, err error) {
	for _, f := range d.files {
		if !f.unsaved() {
			continue
		}
		copied, copyErr := f.keepCopy(f.now)
		if err = errors.Join(err, copyErr); copyErr == nil {
			copies = append(copies, copied)
		}
	}
	return copies, err
}
