package schemas

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"flag"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/quick"
)

const samplesFile = "testdata/samples.jsonl"

var addSamples = flag.Bool("add-samples", false, "store a sample of each schema that has none")

// sample is a record as some version wrote it. A stored one is never changed.
type sample struct {
	Name    string
	Version int
	Value   []byte
	Event   map[string]any
}

func samples(t testing.TB) (all []sample) {
	file, err := os.Open(samplesFile)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	for lines := json.NewDecoder(bufio.NewReader(file)); lines.More(); {
		var s sample
		if err := lines.Decode(&s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func fields(event any) (named map[string]any) {
	data, _ := json.Marshal(event)
	_ = json.Unmarshal(data, &named)
	return named
}

// fill gives every field a small value that is not zero.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, random)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), random)
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item, random)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), item)
	case reflect.String:
		v.SetString(string([]rune{'a' + random.Int31n(26), 'é', 'a' + random.Int31n(26)}))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1 + random.Intn(200)).Convert(v.Type()))
	}
}

// stored checks that every version of E has a sample, and that each still reads as it did.
func stored[E Event](t *testing.T) {
	name, all := reflect.TypeFor[E]().Name(), samples(t)
	for _, schema := range shipped {
		if schema.name != name || slices.ContainsFunc(all, func(s sample) bool { return s.Name == name && s.Version == schema.version }) {
			continue
		}
		if !*addSamples {
			t.Fatalf("%s.v%d has no sample: run this test with -add-samples", name, schema.version)
		}
		var event E
		fill(reflect.ValueOf(&event).Elem(), rand.New(rand.NewSource(1)))
		value, _ := Marshal(event)
		file, err := os.OpenFile(samplesFile, os.O_APPEND|os.O_WRONLY, 0)
		if err != nil || json.NewEncoder(file).Encode(sample{name, schema.version, value, fields(event)}) != nil || file.Close() != nil {
			t.Fatal("cannot add a sample", err)
		}
	}
	for _, s := range all {
		if s.Name != name {
			continue
		}
		event, err := Unmarshal[E](s.Value, "")
		for field, want := range s.Event {
			if got := fields(event)[field]; err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s.v%d: %s is %v, and was %v: %v", name, s.Version, field, got, want, err)
			}
		}
	}
}

func TestConfluentsFramingIsReadWithTheHeader(t *testing.T) {
	check := func(want Sentence) bool {
		single, _ := Marshal(want)
		framed := slices.Concat([]byte{0, 0, 0, 0, 7}, single[10:])
		got, err := Unmarshal[Sentence](framed, Definition[Sentence]())
		_, headless := Unmarshal[Sentence](framed, "")
		return got == want && err == nil && headless != nil
	}
	if err := quick.Check(check, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

// FuzzUnmarshal wants no panic, and that whatever is read can be written again.
func FuzzUnmarshal(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.Value, "")
		f.Add(slices.Concat(binary.BigEndian.AppendUint32([]byte{0}, 1), s.Value[10:]), current(s.Name).CanonicalSchema())
	}
	f.Fuzz(func(t *testing.T, data []byte, schema string) {
		rewrite[Sentence](t, data, schema)
		rewrite[Accepted](t, data, schema)
		rewrite[Pool](t, data, schema)
		rewrite[Checkpoint](t, data, schema)
	})
}

func rewrite[E Event](t *testing.T, data []byte, schema string) {
	if event, err := Unmarshal[E](data, schema); err == nil {
		if _, err := Marshal(event); err != nil {
			t.Errorf("%+v cannot be written: %v", event, err)
		}
	}
}
