package config

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
)

// Recipe is those of a job's settings that have been given, by key. They travel with the job to whichever process trains it.
func (c Config) Recipe() map[string]string {
	recipe := map[string]string{}
	for field, value := range reflect.ValueOf(c).Fields() {
		if key := field.Tag.Get("key"); field.Tag.Get("recipe") != "" && c.given[key] {
			recipe[key] = fmt.Sprint(value)
			if items, ok := value.Interface().([]string); ok {
				recipe[key] = strings.Join(items, ",")
			}
		}
	}
	return recipe
}

// Following returns the settings under a job's recipe, which can change no others.
func (c Config) Following(recipe map[string]string) (Config, error) {
	c.given = maps.Clone(c.given)
	left := maps.Clone(recipe)
	for field := range reflect.TypeFor[Config]().Fields() {
		key := field.Tag.Get("key")
		if text, ok := recipe[key]; ok && field.Tag.Get("recipe") != "" {
			if delete(left, key); c.set(key, text) != nil {
				left[key] = text
			}
		}
	}
	if len(left) > 0 {
		return c, fmt.Errorf("this worker cannot follow %v in the job's recipe: upgrade it, or train again without", left)
	}
	return c, c.check()
}
