package settings

import (
	"maps"
	"reflect"

	"github.com/backstep/backstep/game/profile"
)

// Shared is a profile's settings file as one window sees it. Other windows, tabs and editors may change it meanwhile.
type Shared struct {
	dir profile.Dir
	// seen is the file as this window last read or wrote it.
	seen Settings
}

// Share begins with the settings that were loaded from dir.
func Share(dir profile.Dir, loaded Settings) *Shared { return &Shared{dir, loaded.clone()} }

// Refresh takes into s what others have changed in the file.
func (f *Shared) Refresh(s *Settings) error {
	stored, err := Load(f.dir)
	if err == nil {
		f.adopt(s, stored)
	}
	return err
}

// Save writes only what this window has changed in s, and refreshes the rest.
func (f *Shared) Save(s *Settings) error {
	stored, err := Load(f.dir)
	if err != nil {
		return err
	}
	merged := merge(f.seen, *s, stored)
	if err := merged.Save(f.dir); err != nil {
		return err
	}
	f.seen = *s
	f.adopt(s, merged)
	return nil
}

func (f *Shared) adopt(s *Settings, stored Settings) {
	stored.FullScreen = f.seen.FullScreen // one window going full screen must not take the others along
	*s = merge(f.seen, *s, stored)
	f.seen = stored.clone()
}

func (s Settings) clone() Settings {
	s.Bindings.Pads = maps.Clone(s.Bindings.Pads)
	return s
}

// merge returns theirs, with each field in which ours differs from base.
func merge(base, ours, theirs Settings) Settings {
	mergeValue(reflect.ValueOf(base), reflect.ValueOf(ours), reflect.ValueOf(&theirs).Elem())
	return theirs
}

func mergeValue(base, ours, theirs reflect.Value) {
	switch {
	case base.Kind() == reflect.Struct:
		for i := range base.NumField() {
			mergeValue(base.Field(i), ours.Field(i), theirs.Field(i))
		}
	case !reflect.DeepEqual(base.Interface(), ours.Interface()):
		theirs.Set(ours)
	}
}
