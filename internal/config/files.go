package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// File is the name of the settings file in a home, and in a working folder.
const File = "idiolect.yaml"

// Files are the YAML files that are read if they exist.
type Files struct {
	Own   []string // the user's: the home's, and one that they named
	Found string   // one that lies in the working folder, which may be anyone's
}

// tuning matches the keys that cannot choose where text or keys go, or what program or model runs. A new key is not among them.
var tuning = regexp.MustCompile(`^((protect|style|filter|match|curate|promote|budget|log|shutdown|stall)\..*|gate\.(m.._.*|names|numbers|retry)|serve\.memory_mb|` +
	`synthesize\.(target|min_style|max_similarity|deny)|train\.(threshold|epochs|learning_rate|batch_size|device|precision|weights|caps|beams|candidates|contrastive|negatives|extend_vocabulary)|` +
	`llm\.(concurrency|pack|timeout|demonstrations|selection|.*_per_minute|.*_price|reasoning.*))$`)

func (c *Config) readFound(files Files) error {
	found, err := os.Stat(files.Found)
	if err != nil || slices.ContainsFunc(files.Own, func(file string) bool { own, _ := os.Stat(file); return os.SameFile(own, found) }) {
		return nil
	}
	alone := Config{bindings: map[string]*Binding{}, given: map[string]bool{}}
	if err := alone.readFile(files.Found); err != nil {
		return err
	}
	if keys := slices.DeleteFunc(slices.Sorted(maps.Keys(alone.given)), tuning.MatchString); len(keys) > 0 {
		return fmt.Errorf("a file that was only found may not set %s, which could choose where your text and keys go, or what runs: "+
			"if you trust it, name it with --config or IDIOLECT_CONFIG", strings.Join(keys, ", "))
	}
	return c.readFile(files.Found)
}

func (c *Config) readFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var tree map[string]any
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return errors.New(quoted.ReplaceAllString(err.Error(), "...")) // it may quote a secret
	}
	return c.readTree("", tree)
}

// readTree takes keys nested or dotted.
func (c *Config) readTree(prefix string, tree map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		var err error
		switch value := tree[name].(type) {
		case nil:
		case map[string]any:
			if prefix+name != "llm.extra" {
				err = c.readTree(prefix+name+".", value)
				break
			}
			var object []byte
			if object, err = json.Marshal(value); err == nil {
				err = c.set(prefix+name, string(object))
			}
		case time.Time:
			err = c.set(prefix+name, value.Format(time.RFC3339Nano))
		case []any:
			items := make([]string, len(value))
			for i, item := range value {
				items[i] = fmt.Sprint(item)
			}
			between := ","
			if strings.HasPrefix(prefix+name, "protect.") { // whose items may hold commas
				between = "\n"
			}
			err = c.set(prefix+name, strings.Join(items, between))
		default:
			err = c.set(prefix+name, fmt.Sprint(value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
