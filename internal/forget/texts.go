package forget

import "reflect"

// shortestSought is in bytes. A shorter text could be part of anybody's sentence, so it counts only where it is a whole field.
const shortestSought = 16

// texts finds any of many in one pass.
type texts struct {
	all     map[string]bool
	lengths map[string]map[int]bool // by their starts
}

func newTexts(lists ...[]string) texts {
	t := texts{map[string]bool{}, map[string]map[int]bool{}}
	for _, list := range lists {
		for _, text := range list {
			if t.all[text] = text != ""; len(text) < shortestSought {
				continue
			} else if t.lengths[text[:shortestSought]] == nil {
				t.lengths[text[:shortestSought]] = map[int]bool{}
			}
			t.lengths[text[:shortestSought]][len(text)] = true
		}
	}
	return t
}

// each visits those that some field of an event holds.
func (t texts) each(event any, visit func(string)) {
	fields(reflect.ValueOf(event), func(field string) {
		if t.all[field] {
			visit(field)
		}
		for at := 0; at+shortestSought <= len(field); at++ {
			for length := range t.lengths[field[at:at+shortestSought]] {
				if at+length <= len(field) && t.all[field[at:at+length]] {
					visit(field[at : at+length])
				}
			}
		}
	})
}

func (t texts) in(event any) (found bool) {
	t.each(event, func(string) { found = true })
	return found
}

// fields visits every string in a value, and every run of bytes.
func fields(value reflect.Value, visit func(string)) {
	switch value.Kind() {
	case reflect.String:
		visit(value.String())
	case reflect.Struct:
		for i := range value.NumField() {
			fields(value.Field(i), visit)
		}
	case reflect.Map:
		for _, element := range value.Seq2() {
			fields(element, visit)
		}
	case reflect.Slice:
		if kind := value.Type().Elem().Kind(); kind == reflect.Uint8 {
			visit(string(value.Bytes()))
		} else if kind != reflect.Float32 {
			for i := range value.Len() {
				fields(value.Index(i), visit)
			}
		}
	}
}
