package bound

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/idiolect/idiolect/schemas"
)

// kind is a field's type in each language of schemas. It may always be null.
type kind struct{ avro, jsonSchema, connect string }

var (
	oneText  = kind{`"string"`, `{"type":"string"}`, `"type":"string"`}
	textList = kind{`{"type":"array","items":"string"}`, `{"type":"array","items":{"type":"string"}}`, `"type":"array","items":{"type":"string"}`}
)

// field is one that a result has beyond its record's.
type field struct {
	name string
	kind
	value any
}

func (b *Binding) fields(answer schemas.TransferResult, deleted bool) []field {
	fields := []field{{b.Field, oneText, nil}, {b.Field + "_error", oneText, nil}, {b.Field + "_alternatives", textList, nil}}
	if answer.Error != "" {
		fields[1].value = answer.Error + ": " + answer.Message
	} else if !deleted {
		fields[0].value, fields[2].value = answer.Text, answer.Alternatives
		if len(answer.Alternatives) == 0 {
			fields[2].value = []string{answer.Text}
		}
	}
	if b.Alternatives == 0 {
		return fields[:2]
	}
	return fields
}

// addToJSON also declares the fields in the schema of Kafka Connect's envelope.
func addToJSON(value []byte, root string, fields []field) (_ []byte, err error) {
	for _, f := range fields {
		if declared := gjson.GetBytes(value, "schema.fields"); err == nil && root != "" && declared.IsArray() && !declared.Get(`#(field=="`+f.name+`")`).Exists() {
			value, err = sjson.SetBytes(value, "schema.fields.-1", json.RawMessage(fmt.Sprintf(`{"field":%q,"optional":true,%s}`, f.name, f.connect)))
		}
		if err == nil {
			value, err = sjson.SetBytes(value, root+f.name, f.value)
		}
	}
	return value, err
}
