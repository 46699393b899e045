package schemas

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/linkedin/goavro/v2"
)

// files holds every version of every schema, as Name.vN.avsc. A released file never changes:
// a new field goes into the next version, with its type's zero value as the default.
//
//go:embed avro/*.avsc
var files embed.FS

// These bound the schemas remembered from headers.
const (
	maxLearned     = 256
	maxSchemaBytes = 64 << 10
)

type writerSchema struct {
	name    string
	version int
	codec   *goavro.Codec
}

var (
	latest, shipped = load()

	learnedMu sync.Mutex
	learned   = map[string]writerSchema{}
)

func init() {
	// goavro allocates an array's claimed length before it reads an item, so five bytes could
	// exhaust memory. Its only limit is this variable, which the whole process shares.
	goavro.MaxBlockCount = min(goavro.MaxBlockCount, 1<<20)
}

func load() (byName map[string]writerSchema, byFingerprint map[uint64]writerSchema) {
	byName, byFingerprint = map[string]writerSchema{}, map[uint64]writerSchema{}
	entries, _ := files.ReadDir("avro")
	for _, entry := range entries {
		text, _ := files.ReadFile("avro/" + entry.Name())
		schema, err := parse(string(text))
		if err == nil {
			_, err = fmt.Sscanf(entry.Name(), schema.name+".v%d.avsc", &schema.version)
		}
		if err != nil {
			panic(fmt.Sprintf("schemas: %s: %v", entry.Name(), err))
		}
		byFingerprint[schema.codec.Rabin] = schema
		if schema.version > byName[schema.name].version {
			byName[schema.name] = schema
		}
	}
	return byName, byFingerprint
}

func current(name string) *goavro.Codec { return latest[name].codec }

func lookUp(fingerprint uint64, header string) (writerSchema, error) {
	if schema, ok := shipped[fingerprint]; ok {
		return schema, nil
	}
	if header == "" {
		return writerSchema{}, fmt.Errorf("unknown schema %016x: send the schema in the %s header", fingerprint, SchemaHeader)
	}
	schema, err := learn(header)
	if err == nil && schema.codec.Rabin != fingerprint {
		return writerSchema{}, fmt.Errorf("the %s header is not the schema %016x that wrote the record", SchemaHeader, fingerprint)
	}
	return schema, err
}

func learn(text string) (writerSchema, error) {
	learnedMu.Lock()
	defer learnedMu.Unlock()
	if schema, ok := learned[text]; ok {
		return schema, nil
	}
	if len(text) > maxSchemaBytes {
		return writerSchema{}, fmt.Errorf("the writer's schema is over %d KiB", maxSchemaBytes>>10)
	}
	schema, err := parse(text)
	if err != nil {
		return writerSchema{}, fmt.Errorf("the writer's schema is unusable: %w", err)
	}
	if len(learned) >= maxLearned {
		clear(learned)
	}
	learned[text] = schema
	return schema, nil
}

func parse(text string) (_ writerSchema, err error) {
	var tree map[string]any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return writerSchema{}, err
	}
	if !bounded(tree) {
		return writerSchema{}, errors.New("it refers to a type by name, or has one that takes no bytes")
	}
	defer func() {
		if value := recover(); value != nil { // goavro asserts the types of some attributes
			err = fmt.Errorf("%v", value)
		}
	}()
	codec, err := goavro.NewCodec(text)
	name, _ := tree["name"].(string)
	return writerSchema{name: name[strings.LastIndex(name, ".")+1:], codec: codec}, err
}

// bounded reports whether decoding a type takes work in proportion to the bytes read.
// A reference could recurse without end, and an array of nothing could claim any length.
func bounded(avroType any) bool {
	unbounded := func(t any) bool { return !bounded(t) }
	switch t := avroType.(type) {
	case string:
		return slices.Contains([]string{"boolean", "int", "long", "float", "double", "bytes", "string", "enum"}, t)
	case []any:
		return !slices.ContainsFunc(t, func(branch any) bool { return branch != "null" && unbounded(branch) })
	case map[string]any:
		switch t["type"] {
		case "record":
			fields, _ := t["fields"].([]any)
			return len(fields) > 0 && !slices.ContainsFunc(fields, unbounded)
		case "array":
			return bounded(t["items"])
		case "map":
			return bounded(t["values"])
		}
		return bounded(t["type"])
	}
	return false
}
