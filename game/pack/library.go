package pack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	// offFolder, inside a library's, has the packs that are switched off.
	offFolder     = "off"
	maxInstalled  = 256
	maxNameRunes  = 40
	partialSuffix = ".part"
)

// Entry is one pack of a library.
type Entry struct {
	Name string
	// Pack is nil if it cannot be read.
	Pack *Pack
	// Summary is the pack's, from when it was read.
	Summary string
	On      bool
	// Err is why it cannot be read, or why Compose left it out.
	Err error
	// path is empty for a pack that could not be kept, and lasts only as long as the program.
	path string
}

func (e *Entry) set(p *Pack, err error) {
	e.Pack, e.Err = p, err
	if err == nil {
		e.Summary = p.Summary()
	}
}

// IsVersionOf reports that Add could have given the entry its name for a pack with the name of p.
func (e *Entry) IsVersionOf(p *Pack) bool {
	number, found := strings.CutPrefix(strings.ToLower(e.Name), strings.ToLower(FileName(p.Name)))
	return found && (number == "" || strings.TrimRight(number, "0123456789") == "-") && e.Summary == p.Summary()
}

// Library is the packs folder of a profile.
type Library struct {
	// Under and Over are the content below and above the library's own.
	Under, Over Stack
	// MaxBytes, unless 0, is the most that the folder's zips may have in all.
	MaxBytes int64
	// Entries are in order of name.
	Entries []*Entry
	dir     string
	// inUse are the packs that Compose last found usable.
	inUse Stack
}

// OpenLibrary reads the packs in a folder, which need not exist.
func OpenLibrary(dir string) *Library {
	l := &Library{dir: dir, Under: Stack{Default()}}
	for _, on := range [...]bool{true, false} {
		for _, path := range list(l.folder(on)) {
			e := &Entry{Name: withoutExtension(filepath.Base(path)), On: on, path: path}
			if len(l.Entries) < maxInstalled {
				e.set(Open(path))
			} else {
				e.Err = fmt.Errorf("%s: there are more than %d packs; remove some", path, maxInstalled)
			}
			l.Entries = append(l.Entries, e)
		}
	}
	l.sort()
	return l
}

func list(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // most profiles have no such folder
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if err == nil && !isClutter(entry.Name()) && entry.Name() != offFolder && (info.IsDir() || IsZip(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Find returns the path of the pack with that name in a library's folder, whether on or off, or "".
func Find(dir, name string) string {
	for _, path := range slices.Concat(list(dir), list(filepath.Join(dir, offFolder))) {
		if strings.EqualFold(withoutExtension(filepath.Base(path)), withoutExtension(name)) {
			return path
		}
	}
	return ""
}

// Dir is the library's folder.
func (l *Library) Dir() string { return l.dir }

func (l *Library) folder(on bool) string {
	if on {
		return l.dir
	}
	return filepath.Join(l.dir, offFolder)
}

func (l *Library) sort() {
	slices.SortStableFunc(l.Entries, func(a, b *Entry) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
}

// Compose returns the content: Under, any whole game that is on, the other packs that are on, and Over.
// A pack with which check fails is left out and given an Err, so that none can keep the game from starting.
func (l *Library) Compose(check func(Stack) error) Stack {
	var games, others []*Entry
	for _, e := range l.Entries {
		if e.Pack == nil {
			continue
		}
		e.Err = nil
		if e.On && e.Pack.IsGame() {
			games = append(games, e)
		} else if e.On {
			others = append(others, e)
		}
	}
	wanted := slices.Concat(games, others)
	l.inUse = nil
	for _, e := range wanted {
		l.inUse = l.inUse.With(e.Pack)
	}
	if len(wanted) == 0 || check(l.Under.With(l.inUse...)) == nil {
		return l.Stack()
	}
	l.inUse = nil
	for _, e := range wanted {
		if e.Err = check(l.Under.With(l.inUse...).With(e.Pack)); e.Err == nil {
			l.inUse = l.inUse.With(e.Pack)
		}
	}
	return l.Stack()
}

// Stack is what Compose last returned.
func (l *Library) Stack() Stack { return slices.Concat(l.Under, l.inUse, l.Over) }

// WithHash returns the pack whose zip has that SHA-256, or nil.
func (l *Library) WithHash(hash [32]byte) *Pack {
	for _, e := range l.Entries {
		if e.Pack != nil && e.Pack.hash == hash && hash != [32]byte{} {
			return e.Pack
		}
	}
	return nil
}

// Add copies a pack into the library, switched off. It replaces nothing: a name that is taken gets a number,
// unless that pack is the same. An error with an entry means that the pack could not be kept.
func (l *Library) Add(p *Pack) (*Entry, error) {
	data, err := Stack{p}.Zip()
	if err != nil {
		return nil, err
	}
	base := FileName(p.Name)
	name := base
	for number := 2; ; number++ {
		index := slices.IndexFunc(l.Entries, func(e *Entry) bool { return strings.EqualFold(e.Name, name) })
		if index >= 0 && l.Entries[index].holds(data) {
			return l.Entries[index], nil
		}
		if index < 0 && Find(l.dir, name) == "" {
			break
		}
		name = fmt.Sprintf("%s-%d", base, number)
	}
	if len(l.Entries) >= maxInstalled {
		return nil, fmt.Errorf("there are %d packs already; remove some", maxInstalled)
	}
	e := &Entry{Name: name}
	e.set(ReadZip(name+Extension, data))
	if e.Err != nil {
		return nil, e.Err
	}
	l.Entries = append(l.Entries, e)
	l.sort()
	return e, l.keep(e, data)
}

func (e *Entry) holds(data []byte) bool {
	if e.Pack == nil {
		return false
	}
	own, err := Stack{e.Pack}.Zip()
	return err == nil && bytes.Equal(own, data)
}

// FileName makes a name from anyone safe for a file on every system.
func FileName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	runes := []rune(strings.Join(words, "-"))
	safe := string(runes[:min(len(runes), maxNameRunes)])
	device := strings.TrimRightFunc(strings.ToLower(safe), unicode.IsNumber)
	if slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, device) { // Windows keeps these for itself
		return safe + "-pack"
	}
	return cmp.Or(safe, "pack")
}

func (l *Library) keep(e *Entry, data []byte) error {
	total := int64(len(data))
	for _, other := range l.Entries {
		if info, err := os.Stat(other.path); err == nil {
			total += info.Size()
		}
	}
	if l.MaxBytes > 0 && total > l.MaxBytes {
		return fmt.Errorf("there is room to keep only %d MiB of packs here", l.MaxBytes>>20)
	}
	path := filepath.Join(l.folder(false), e.Name+Extension)
	if err := os.MkdirAll(l.folder(false), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+partialSuffix, data, 0o644); err != nil {
		_ = os.Remove(path + partialSuffix) // it may not have been made
		return err
	}
	if err := os.Rename(path+partialSuffix, path); err != nil {
		return err
	}
	e.path = path
	return nil
}

// Switch switches a pack on or off. Only one whole game is on at a time.
func (l *Library) Switch(e *Entry, on bool) error {
	if err := l.move(e, on); err != nil || !on || e.Pack == nil || !e.Pack.IsGame() {
		return err
	}
	var err error
	for _, other := range l.Entries {
		if other != e && other.Pack != nil && other.Pack.IsGame() {
			err = errors.Join(err, l.move(other, false))
		}
	}
	return err
}

func (l *Library) move(e *Entry, on bool) error {
	if e.On == on || e.path == "" {
		e.On = on
		return nil
	}
	to := filepath.Join(l.folder(on), filepath.Base(e.path))
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in the way; remove or rename it", to)
	}
	if err := os.MkdirAll(l.folder(on), 0o700); err != nil {
		return err
	}
	if err := os.Rename(e.path, to); err != nil {
		return err
	}
	e.On, e.path = on, to
	e.set(Open(to))
	return nil
}

// Remove deletes a pack that is a zip. A folder may be someone's only copy of their work, so it stays.
func (l *Library) Remove(e *Entry) error {
	if info, err := os.Stat(e.path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder, which the game never deletes; switch it off, or delete it yourself", e.path)
	} else if err == nil {
		if err := os.Remove(e.path); err != nil {
			return err
		}
	}
	l.Entries = slices.DeleteFunc(l.Entries, func(other *Entry) bool { return other == e })
	return nil
}
