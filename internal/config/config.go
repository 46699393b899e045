// Package config declares every setting, and reads them from files, the environment and flags.
package config

import (
	"crypto/x509"
	"fmt"
	"os"
	"time"
)

// Config is the settings. Tags give each one's key, default, permitted values and meaning, and
// mark those that may hold a secret, whose values no error repeats. A service takes the sections and values that it needs.
type Config struct {
	Kafka

	Qdrant

	CheckpointsURL      string `key:"checkpoints.url" secret:"yes" match:"[^:]*|file://.+|s3://[^@?:]+" doc:"The checkpoint store: a folder, a file:// URL or s3://bucket/prefix. Empty puts a folder in the home."`
	CheckpointsEndpoint string `key:"checkpoints.endpoint" secret:"yes" match:"(https?://[^@/]+/?)?" doc:"The S3-compatible server, as http(s)://host:port. Empty takes AWS_ENDPOINT_URL, or Amazon's."`
	CheckpointsKeep     int    `key:"checkpoints.keep" default:"2" min:"0" doc:"How many of a model's checkpoints before the served one are kept, to roll back to."`

	HTTP

	StyleLanguage string `key:"style.language" match:"([A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*)?" doc:"A new style's language, as a tag such as en or zh. Empty tells by the script of its first sentences."`
	Models
	FilterThreshold *float64 `key:"filter.threshold" min:"0" max:"1" doc:"The least style score that passes. Empty uses each classifier's own; 0 passes all."`

	MatchThreshold float64 `key:"match.threshold" default:"1.05" min:"0" doc:"The least ratio margin between a sentence and its match in the style's reference corpus."`

	CurateSize      int           `key:"curate.size" default:"80" min:"1" max:"200" doc:"The most clusters, and so drafts, in a pool. The silhouette coefficient chooses up to that."`
	CurateSentences int           `key:"curate.sentences" default:"2000" min:"1" doc:"A style's pool is built once it has this many sentences."`
	CurateWait      time.Duration `key:"curate.wait" default:"5s" min:"0" doc:"Or once a sentence has waited this long for it."`
	CurateRefresh   int           `key:"curate.refresh" default:"500" min:"0" doc:"A pool is refreshed when its style has grown by half, and by this many sentences. 0 is never."`

	LLM

	BudgetTokens int     `key:"budget.tokens" default:"0" min:"0" doc:"The tokens that a style may use, unless the budget command gave it its own. 0 is no limit."`
	BudgetCost   float64 `key:"budget.cost" default:"0" min:"0" doc:"The money that a style may cost, likewise."`

	Gate

	Train

	Protect

	ServeBaseURL  string `key:"serve.base_url" match:"(https?://[^@/?#]+(/[^?#]*)?)?" doc:"A vLLM server, with /v1 at the end, which runs a home's adapters. It must see their folders under the same paths. Empty runs them in this process."`
	ServeAPIKey   string `key:"serve.api_key" secret:"yes" match:"[!-~]*" doc:"That server's key."`
	ServeFallback string `key:"serve.fallback" default:"none" match:"none|teacher" doc:"teacher sends each sentence that the student leaves as it is to the endpoint, within the style's budget, and keeps the answer as a pair."`
	ServeMemory   int    `key:"serve.memory_mb" default:"2048" min:"1" doc:"The megabytes of generators that stay loaded, and as many of classifiers, by their files. Adapters share their base, which is not counted. The least recently used go first."`

	SynthesizeForward       int      `key:"synthesize.forward" default:"1500" min:"0" doc:"How many of the bundled plain sentences an endpoint puts into an English style's voice, as forward pairs. 0 is off."`
	SynthesizeTarget        int      `key:"synthesize.target" default:"0" min:"0" doc:"The synthetic sentences to write for a style, in all. 0 is off."`
	SynthesizeMinStyle      float64  `key:"synthesize.min_style" default:"0.5" min:"0" max:"1" doc:"The least style score that passes a synthetic sentence."`
	SynthesizeMaxSimilarity float64  `key:"synthesize.max_similarity" default:"0.9" min:"0" max:"0.999" doc:"A synthetic sentence that is nearer than this to any other of its style is dropped."`
	SynthesizeDeny          []string `key:"synthesize.deny" doc:"Words that no synthetic sentence may hold, separated by commas."`
	SynthesizeDenyFile      string   `key:"synthesize.deny_file" doc:"A file of more such words or phrases, one a line."`

	EvalLanguageModel string `key:"eval.language_model" default:"distilbert/distilgpt2" match:".+" doc:"The GPT-2 model that is tuned on a style to measure fluency."`

	ShutdownTimeout time.Duration `key:"shutdown.timeout" default:"5m" min:"0" doc:"How long work under way, such as a paid request, may go on after SIGTERM."`
	StallTimeout    time.Duration `key:"stall.timeout" default:"5m" min:"1" doc:"How long a stage's call may take before its consumer is rebuilt. Those that ask the teacher also get the time that a full line of its requests may take."`

	Telemetry

	bindings map[string]*Binding
	given    map[string]bool
}

// suitLocalTeacher changes the defaults that are meant for an endpoint. The local teacher reads a shared
// prefix once, so packs would save it nothing, and each demonstration makes its batches smaller.
func (c *Config) suitLocalTeacher() {
	if c.Endpoint() != "" {
		return
	}
	if !c.Given("llm.pack") {
		c.LLMPack = 1
	}
	if !c.Given("llm.demonstrations") {
		c.LLMDemonstrations = 4
	}
}

// Given reports whether the user set a key, even to its default.
func (c Config) Given(key string) bool { return c.given[key] }

// Authorities reads the PEM file that a setting names. It is nil, for the system's, if there is none.
func Authorities(setting, file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pool := x509.NewCertPool()
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", setting, err)
	}
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate: set %s to a PEM file", file, setting)
	}
	return pool, nil
}
