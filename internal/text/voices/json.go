package voices

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// eachItem decodes, one at a time, the items of every array that has a name, at any depth. The outermost array's name is empty.
// The fields of an item that have another type than T's are left empty.
func eachItem[T any](text io.Reader, name string, visit func(number int, item T)) error {
	j, number := scan.NewJSON(text), 0
	var value func(key string) error
	value = func(key string) error {
		token, _, err := j.Next()
		if err != nil {
			return err
		} else if key != name || token != json.Delim('[') {
			return j.Each(token, func(key string) error { return value(cmp.Or(key, "item")) })
		}
		return j.Each(token, func(string) error {
			number++
			return decode(j, number, visit)
		})
	}
	return value("")
}

func decode[T any](j *scan.JSON, number int, visit func(number int, item T)) error {
	raw, _, err := j.Value()
	if err != nil {
		return err
	}
	var item T
	_ = json.Unmarshal(raw, &item) // it is valid, so only a field's type can be wrong
	visit(number, item)
	return nil
}
