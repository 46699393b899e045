package schemas

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unicode/utf8"

	"github.com/linkedin/goavro/v2"
)

// This file converts between event structs and goavro's maps. A field's JSON name is its Avro name.

type field struct {
	name  string
	index []int
}

var (
	fieldCache  sync.Map // reflect.Type to []field
	unionBranch = map[reflect.Kind]string{reflect.Float64: "double", reflect.Int64: "long"}
)

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			fields = append(fields, field{f.Tag.Get("json"), f.Index})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func toNative(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Struct:
		record := map[string]any{}
		for _, f := range fieldsOf(v.Type()) {
			record[f.name] = toNative(v.FieldByIndex(f.index))
		}
		return record
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return goavro.Union(unionBranch[v.Elem().Kind()], v.Elem().Interface())
	case reflect.Slice:
		switch items := v.Interface().(type) {
		case []byte:
			return items
		case []float32:
			packed, _ := binary.Append(nil, binary.LittleEndian, items)
			return packed
		}
		items := make([]any, v.Len())
		for i := range items {
			items[i] = toNative(v.Index(i))
		}
		return items
	default:
		return v.Interface()
	}
}

func fromNative(native any, into reflect.Value) error {
	kind := into.Kind()
	switch native := native.(type) {
	case nil:
		return nil
	case map[string]any:
		return fromMap(native, into)
	case []byte:
		return fromBytes(native, into)
	case []any:
		if kind != reflect.Slice {
			break
		}
		into.Grow(len(native))
		into.SetLen(len(native))
		for i, item := range native {
			if err := fromNative(item, into.Index(i)); err != nil {
				return err
			}
		}
		return nil
	case string:
		if !utf8.ValidString(native) {
			return errors.New("the text is not valid UTF-8")
		}
	}
	value := reflect.ValueOf(native)
	if value.Kind() != kind && (!value.CanInt() || !into.CanInt()) {
		return fmt.Errorf("a %T cannot be read as a %s", native, into.Type())
	}
	into.Set(value.Convert(into.Type()))
	return nil
}

// fromMap reads what goavro gives for a record, a map, or the chosen branch of a union.
func fromMap(native map[string]any, into reflect.Value) error {
	switch into.Kind() {
	case reflect.Struct:
		for _, f := range fieldsOf(into.Type()) {
			if err := fromNative(native[f.name], into.FieldByIndex(f.index)); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
	case reflect.Map, reflect.Pointer:
		for key, item := range native {
			element := reflect.New(into.Type().Elem())
			if err := fromNative(item, element.Elem()); err != nil {
				return err
			}
			if into.Kind() == reflect.Pointer {
				into.Set(element)
				break
			}
			if into.IsNil() {
				into.Set(reflect.MakeMap(into.Type()))
			}
			into.SetMapIndex(reflect.ValueOf(key), element.Elem())
		}
	default:
		for _, branch := range []string{"string", "long", "int", "double", "boolean"} { // another writer's optional field
			if value, ok := native[branch]; ok && len(native) == 1 {
				return fromNative(value, into)
			}
		}
		return fmt.Errorf("a record, map or union cannot be read as a %s", into.Type())
	}
	return nil
}

func fromBytes(native []byte, into reflect.Value) error {
	if len(native) == 0 {
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *[]byte:
		*target = bytes.Clone(native) // goavro's slice points into the record
		return nil
	case *[]float32:
		if len(native)%4 == 0 {
			*target = make([]float32, len(native)/4)
			_, err := binary.Decode(native, binary.LittleEndian, *target)
			return err
		}
	}
	return fmt.Errorf("%d bytes cannot be read as a %s", len(native), into.Type())
}
