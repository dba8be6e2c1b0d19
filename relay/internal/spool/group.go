package spool

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/backstep/backstep/relay/internal/store"
)

// Group is a group's result in the spool, without its replay.
type Group struct {
	store.Group
	// Name is the match's id, a hyphen and some random letters. A match that is resumed ends more than once, and each
	// result needs a file of its own, so that removing the one cannot lose the other.
	Name  string
	bytes int64
}

func matchOf(name string) string {
	id, _, _ := strings.Cut(name, "-")
	return id
}

// PutGroup is Put for a group.
func (s *Spool) PutGroup(group store.Group) (spooled Group, withReplay bool, err error) {
	withReplay, err = s.admit(group.ID, len(group.Replay))
	if err != nil {
		return Group{}, false, err
	}
	if !withReplay {
		group.Replay = nil
	}
	name := group.ID + "-" + rand.Text()
	file, err := encodeGroup(group)
	if err == nil {
		err = s.write(name, groupSuffix, file)
	}
	if err != nil {
		return Group{}, false, err
	}
	return s.listGroup(Group{group, name, int64(len(file))}), withReplay, nil
}

func (s *Spool) loadGroup(name string) error {
	group, size, err := s.readGroup(name)
	if err == nil {
		s.listGroup(Group{group, name, size})
	}
	return err
}

func (s *Spool) listGroup(group Group) Group {
	group.Replay = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[group.ID] = append(s.groups[group.ID], group)
	s.groupFiles, s.bytes = s.groupFiles+1, s.bytes+group.bytes
	return group
}

func (s *Spool) unlistGroup(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := matchOf(name)
	results := s.groups[id]
	index := slices.IndexFunc(results, func(g Group) bool { return g.Name == name })
	if index < 0 {
		return
	}
	s.groupFiles, s.bytes = s.groupFiles-1, s.bytes-results[index].bytes
	s.groups[id] = slices.Delete(results, index, index+1)
	if len(s.groups[id]) == 0 {
		delete(s.groups, id)
	}
}

// FindGroup returns a group's result without its replay: of several, the one that the database will keep.
func (s *Spool) FindGroup(matchID string) (group store.Group, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.groups[matchID]) == 0 {
		return store.Group{}, false
	}
	return slices.MaxFunc(s.groups[matchID], func(a, b Group) int { return store.CompareGroups(&a.Group, &b.Group) }).Group, true
}

// WaitingGroups returns all the groups' results, in the order in which they ended.
func (s *Spool) WaitingGroups() (groups []Group) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, results := range s.groups {
		groups = append(groups, results...)
	}
	slices.SortFunc(groups, func(a, b Group) int { return a.Ended.Compare(b.Ended) })
	return groups
}

// ReadGroup returns the whole result that has that Name.
func (s *Spool) ReadGroup(name string) (store.Group, error) {
	group, _, err := s.readGroup(name)
	return group, err
}

func (s *Spool) readGroup(name string) (group store.Group, size int64, err error) {
	data, err := s.readFile(name, groupSuffix)
	if err == nil {
		group, err = decodeGroup(data)
	}
	if err == nil && group.ID != matchOf(name) {
		err = fmt.Errorf("it holds another match, %.40q", group.ID)
	}
	return group, int64(len(data)), err
}

// RemoveGroup is Remove for the result that has that Name.
func (s *Spool) RemoveGroup(name string) error {
	s.unlistGroup(name)
	return os.Remove(s.path(name, groupSuffix))
}

// SetGroupAside is SetAside for the result that has that Name.
func (s *Spool) SetGroupAside(name string) error {
	s.unlistGroup(name)
	return os.Rename(s.path(name, groupSuffix), s.path(name, damagedSuffix))
}
