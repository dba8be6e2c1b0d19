package rollback

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/rollback/internal/codec"
)

// layout says which bytes of a flat type are fields rather than padding.
type layout struct {
	root        reflect.Type
	spans       []span
	packedBytes int
	fingerprint uint64
	// partial is set if the state has fields that the spans leave out.
	partial bool
}

type span struct{ start, end uintptr }

func layoutOf(root reflect.Type) (layout, error) {
	var description strings.Builder
	if err := describe(&description, root, rootName(root)); err != nil {
		return layout{}, err
	}
	return layout{
		root:        root,
		spans:       appendSpans(nil, root, 0),
		packedBytes: packedSize(root),
		fingerprint: xxhash.Sum64String(description.String()),
	}, nil
}

// rootName starts the path of a field in an error.
func rootName(root reflect.Type) string { return cmp.Or(root.Name(), "state") }

// fieldsOf lists a struct's fields, less the blank ones, which are padding by another name.
func fieldsOf(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range t.Fields() {
		field.Name = codec.FingerprintName(field)
		if field.Name != "_" {
			fields = append(fields, field)
		}
	}
	return fields
}

// describe checks that t is flat and writes the text that its fingerprint is the hash of. Replays
// store fingerprints, so the text must not change.
func describe(out *strings.Builder, t reflect.Type, path string) error {
	reason := "a snapshot would not hold what it refers to; use an array or an index, or use Reflected"
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		out.WriteString(t.Kind().String())
		return nil
	case reflect.Array:
		fmt.Fprintf(out, "[%d]", t.Len())
		return describe(out, t.Elem(), path+"[]")
	case reflect.Struct:
		out.WriteByte('{')
		for _, field := range fieldsOf(t) {
			out.WriteString(field.Name + " ")
			if err := describe(out, field.Type, path+"."+field.Name); err != nil {
				return err
			}
			out.WriteByte(';')
		}
		out.WriteByte('}')
		return nil
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		reason = "its size depends on the platform; use a sized integer such as int32"
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		reason = "floats round differently between processors; use fixed.Num"
	}
	return fmt.Errorf("rollback: %s has type %s: %s", path, t, reason)
}

func packedSize(t reflect.Type) int {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() * packedSize(t.Elem())
	case reflect.Struct:
		size := 0
		for _, field := range fieldsOf(t) {
			size += packedSize(field.Type)
		}
		return size
	}
	return int(t.Size())
}

// appendSpan joins the span to the last one if they touch, so that both are saved in one copy.
func appendSpan(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].end == next.start {
		spans[last].end = next.end
		return spans
	}
	return append(spans, next)
}

// appendSpans adds the bytes of a t at offset.
func appendSpans(spans []span, t reflect.Type, offset uintptr) []span {
	switch {
	case packedSize(t) == int(t.Size()):
		return appendSpan(spans, span{offset, offset + t.Size()})
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			spans = appendSpans(spans, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	default:
		for _, field := range fieldsOf(t) {
			spans = appendSpans(spans, field.Type, offset+field.Offset)
		}
	}
	return spans
}
