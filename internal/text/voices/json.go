package voices

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/tidwall/gjson"

	"github.com/idiolect/idiolect/internal/text/scan"
)

// eachItem visits, one at a time, the items of every array that has a name, at any depth. The outermost array's name is empty.
func eachItem(text io.Reader, name string, visit func(number int, item gjson.Result)) error {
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

func decode(j *scan.JSON, number int, visit func(number int, item gjson.Result)) error {
	raw, _, err := j.Value()
	if err == nil {
		visit(number, gjson.ParseBytes(raw))
	}
	return err
}
