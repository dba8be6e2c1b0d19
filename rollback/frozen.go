package rollback

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// layouts has the result of each layoutAs, by its two types. Reflection takes most of a millisecond for a state
// such as the fighter's, and a relay makes a game for every match.
var layouts sync.Map

func cachedLayout(frozen, present reflect.Type) (layout, error) {
	key := [2]reflect.Type{frozen, present}
	if known, ok := layouts.Load(key); ok {
		return known.(layout), nil
	}
	shape, err := layoutAs(frozen, present)
	if err == nil {
		layouts.Store(key, shape)
	}
	return shape, err
}

// layoutAs returns the frozen type's layout, with spans that lie in the present type.
func layoutAs(frozen, present reflect.Type) (layout, error) {
	whole, err := layoutOf(present)
	if err != nil || frozen == present {
		return whole, err
	}
	shape, err := layoutOf(frozen)
	if err != nil {
		return shape, err
	}
	shape.partial = shape.packedBytes != whole.packedBytes
	shape.spans, err = frozenSpans(frozen, present, rootName(present))
	return shape, err
}

// frozenSpans lists where the fields of a frozen type lie in the present one, in the frozen order.
// Both types are flat. The path names the present one in errors.
func frozenSpans(frozen, present reflect.Type, path string) ([]span, error) {
	switch {
	case frozen.Kind() != present.Kind():
		return nil, fmt.Errorf("rollback: %s is %s, but was %s; change it back, and add a field of the new type", path, present.Kind(), frozen.Kind())
	case frozen.Kind() == reflect.Array:
		return frozenArraySpans(frozen, present, path)
	case frozen.Kind() == reflect.Struct:
		return frozenStructSpans(frozen, present, path)
	}
	return []span{{0, present.Size()}}, nil
}

func frozenArraySpans(frozen, present reflect.Type, path string) (spans []span, err error) {
	if present.Len() < frozen.Len() {
		return nil, fmt.Errorf("rollback: %s has %d elements, but had %d; an array may only grow", path, present.Len(), frozen.Len())
	}
	element, err := frozenSpans(frozen.Elem(), present.Elem(), path+"[]")
	if err != nil {
		return nil, err
	}
	for i := range frozen.Len() {
		spans = appendShifted(spans, element, uintptr(i)*present.Elem().Size())
	}
	return spans, nil
}

func frozenStructSpans(frozen, present reflect.Type, path string) (spans []span, err error) {
	unused := fieldsOf(present)
	for _, old := range fieldsOf(frozen) {
		name := cmp.Or(old.Tag.Get("rollback"), old.Name)
		at := slices.IndexFunc(unused, func(field reflect.StructField) bool { return field.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("rollback: %s has no field %s for the frozen field %s; keep it, or if it was renamed, tag the frozen field `rollback:\"NewName\"`",
				path, name, old.Name)
		}
		inner, err := frozenSpans(old.Type, unused[at].Type, path+"."+name)
		if err != nil {
			return nil, err
		}
		spans = appendShifted(spans, inner, unused[at].Offset)
		unused = slices.Delete(unused, at, at+1)
	}
	return spans, nil
}

func appendShifted(spans, more []span, offset uintptr) []span {
	for _, next := range more {
		spans = appendSpan(spans, span{next.start + offset, next.end + offset})
	}
	return spans
}
