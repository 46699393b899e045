package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const envPrefix = "IDIOLECT_"

var (
	quoted = regexp.MustCompile("`[^`]*`|'[^']{2,}'")
	origin = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://[][a-z0-9_.:-]+$`)
)

// Setting describes one key.
type Setting struct{ Key, Default, Doc string }

// Settings lists every key, in the order of its declaration, but with those of one prefix together.
func Settings() []Setting {
	all := slices.Concat(settingsOf[Config](), settingsOf[Binding]())
	first := func(s Setting) int {
		prefix, _, _ := strings.Cut(s.Key, ".")
		return slices.IndexFunc(all, func(other Setting) bool { return strings.HasPrefix(other.Key, prefix+".") })
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b Setting) int { return first(a) - first(b) })
}

// fields goes through the settings of a struct that is given by its address, those of its sections too.
func fields(settings any) iter.Seq2[reflect.StructTag, reflect.Value] {
	return func(yield func(reflect.StructTag, reflect.Value) bool) {
		value := reflect.ValueOf(settings).Elem()
		for _, field := range reflect.VisibleFields(value.Type()) {
			if field.Tag.Get("key") != "" && !yield(field.Tag, value.FieldByIndex(field.Index)) {
				return
			}
		}
	}
}

func settingsOf[T any]() (settings []Setting) {
	for tag := range fields(new(T)) {
		settings = append(settings, Setting{tag.Get("key"), tag.Get("default"), tag.Get("doc")})
	}
	return settings
}

// Load applies, in rising precedence: the defaults, the files, OpenAI's variables, IDIOLECT_ variables, and key=value overrides.
func Load(files Files, environ, overrides []string) (Config, error) {
	c := Config{bindings: map[string]*Binding{}}
	for _, setting := range settingsOf[Config]() {
		if err := c.set(setting.Key, setting.Default); err != nil {
			return c, err
		}
	}
	c.given = map[string]bool{}
	for _, file := range files.Own {
		if err := c.readFile(file); err != nil {
			return c, fmt.Errorf("%s: %w", file, err)
		}
	}
	if err := c.readFound(files); err != nil {
		return c, fmt.Errorf("%s in this folder: %w", files.Found, err)
	}
	if err := c.readEnviron(environ); err != nil {
		return c, err
	}
	for _, override := range overrides {
		key, value, ok := strings.Cut(override, "=")
		if !ok {
			key, _, _ = strings.Cut(strings.ReplaceAll(override, ":", " "), " ") // the rest may be a secret
			return c, fmt.Errorf("--set %s has no value: write --set key=value", key)
		}
		if err := c.set(key, value); err != nil {
			return c, fmt.Errorf("--set: %w", err)
		}
	}
	c.suitLocalTeacher()
	if err := c.check(); err != nil {
		return c, err
	}
	var err error
	c.Protect, err = c.Protecting("", "")
	return c, err
}

// check finds the settings that are wrong only together, or in a way that no tag can say.
func (c Config) check() error {
	oauth := c.Login() == "oauthbearer"
	_, badUpstream := url.Parse(c.UpstreamBaseURL)
	switch named := c.Login() != "" && c.Login() != "aws-msk-iam" && !strings.HasPrefix(c.KafkaTokenURL, "file:"); {
	case oauth != (c.KafkaTokenURL != ""):
		return errors.New("kafka.sasl=oauthbearer and kafka.token_url go together: set both")
	case named && c.KafkaUsername == "", c.Login() == "" && c.KafkaUsername != "":
		return errors.New("kafka.sasl and kafka.username go together: set both, with kafka.password")
	case slices.ContainsFunc(c.KafkaExtensions, func(extension string) bool { return !strings.Contains(extension, "=") }):
		return errors.New("kafka.extensions takes items such as logicalCluster=lkc-1, separated by commas")
	case (c.HTTPCertFile == "") != (c.HTTPKeyFile == ""):
		return errors.New("http.cert_file and http.key_file go together: set both")
	case slices.ContainsFunc(c.HTTPOrigins, func(o string) bool { return !origin.MatchString(o) }):
		return errors.New("http.origins takes each origin as a browser sends it, such as https://app.example: in lower case, with no path and no wildcard")
	case badUpstream != nil:
		return errors.New("upstream.base_url must be a URL, such as https://api.openai.com/v1")
	case c.UpstreamAPIKey != "" && c.UpstreamAPIKey == c.HTTPToken:
		return errors.New("http.token is the same as upstream.api_key, so the upstream could call this server: choose another token")
	case (c.KafkaCertFile == "") != (c.KafkaKeyFile == ""):
		return errors.New("kafka.cert_file and kafka.key_file go together: set both")
	case c.LLMExtra != "" && json.Unmarshal([]byte(c.LLMExtra), new(map[string]any)) != nil:
		return errors.New(`llm.extra must be a JSON object, such as {"reasoning_effort": "low"}`)
	case c.ServeFallback == "teacher" && c.Endpoint() == "":
		return errors.New("serve.fallback=teacher needs an endpoint, since the local teacher is too small to put sentences into a voice: set llm.base_url")
	case c.LLMAPIVersion != "" && (c.LLMBaseURL == "" || c.LLMModel == ""):
		return errors.New("llm.api_version needs llm.base_url, the Azure resource, and llm.model, the deployment")
	}
	err := c.Train.check()
	for _, b := range c.Bindings() {
		err = cmp.Or(err, b.check(c.Bindings()))
	}
	return err
}

func (c *Config) readEnviron(environ []string) error {
	keys := map[string]string{"OPENAI_BASE_URL": "llm.base_url", "OPENAI_API_KEY": "llm.api_key"}
	for _, setting := range settingsOf[Config]() {
		keys[envPrefix+strings.ToUpper(strings.ReplaceAll(setting.Key, ".", "_"))] = setting.Key
	}
	// In falling order, IDIOLECT_ comes after OPENAI_ and so wins.
	for _, variable := range slices.Backward(slices.Sorted(slices.Values(environ))) {
		name, value, _ := strings.Cut(variable, "=")
		rest, ours := strings.CutPrefix(name, envPrefix)
		if bound, ok := strings.CutPrefix(rest, "BIND_"); ok && ours {
			keys[name] = "bind." + strings.ToLower(strings.Replace(bound, "_", ".", 1))
		}
		switch key := keys[name]; {
		case key != "" && (ours || value != ""):
			if err := c.set(key, value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		case ours && !slices.Contains([]string{"HOME", "CACHE", "CONFIG"}, rest) && !strings.HasPrefix(rest, "TEST_"):
			return fmt.Errorf("%s is not a setting: `idiolect settings` lists them", name)
		}
	}
	return nil
}

func (c *Config) set(key, text string) error {
	settings, declared := any(c), key
	if match := bindingKey.FindStringSubmatch(key); match != nil {
		settings, declared = c.binding(match[1]), "bind.NAME."+match[2]
	}
	for tag, value := range fields(settings) {
		if tag.Get("key") != declared {
			continue
		}
		if err := parse(strings.TrimSpace(text), value, tag); err != nil {
			shown := strconv.Quote(text)
			if tag.Get("secret") != "" {
				shown = "that"
			}
			return fmt.Errorf("%s cannot be %s: %w (%s)", key, shown, err, strings.TrimSuffix(tag.Get("doc"), "."))
		}
		if c.given != nil {
			c.given[key] = true
		}
		return nil
	}
	return fmt.Errorf("unknown setting %q: `idiolect settings` lists them", key)
}

func parse(text string, into reflect.Value, tag reflect.StructTag) (err error) {
	var number float64
	switch target := into.Addr().Interface().(type) {
	case *string:
		*target = text
		if pattern := tag.Get("match"); pattern != "" && !regexp.MustCompile("^(?:"+pattern+")$").MatchString(text) {
			return fmt.Errorf("it must match %s", pattern)
		}
		return nil
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			return errors.New("it must be true or false")
		}
		return nil
	case *[]string:
		*target = strings.Fields(strings.ReplaceAll(text, ",", " "))
		return nil
	case *time.Duration:
		if *target, err = time.ParseDuration(text); err != nil {
			return errors.New("it must be a duration such as 30s or 2m")
		}
		number = target.Seconds()
	case *int:
		if *target, err = strconv.Atoi(text); err != nil {
			return errors.New("it must be a whole number")
		}
		number = float64(*target)
	case *float64:
		*target, err = strconv.ParseFloat(text, 64)
		number = *target
	case **float64:
		if *target = nil; text == "" {
			return nil
		}
		number, err = strconv.ParseFloat(text, 64)
		*target = &number
	}
	if err != nil || math.IsNaN(number) {
		return errors.New("it must be a number")
	}
	if least, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && number < least {
		return fmt.Errorf("the least is %v", least)
	}
	if most, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && number > most {
		return fmt.Errorf("the most is %v", most)
	}
	return nil
}
