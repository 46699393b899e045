// Package config declares every setting, and reads them from files, the environment and flags.
package config

import "time"

// Config is the settings. Tags give each one's key, default, permitted values and meaning.
type Config struct {
	KafkaBrokers    []string `key:"kafka.brokers" doc:"Apache Kafka's addresses, separated by commas. Empty uses the embedded broker."`
	KafkaListen     string   `key:"kafka.listen" doc:"The embedded broker's address. Empty takes a free loopback port and keeps to it."`
	KafkaPrefix     string   `key:"kafka.prefix" default:"idiolect." match:"[A-Za-z0-9._-]{0,100}" doc:"Goes in front of every topic and consumer group."`
	KafkaPartitions int      `key:"kafka.partitions" default:"4" min:"1" max:"1000" doc:"Partitions of a new topic: the most processes that can share a stage."`

	QdrantURL        string `key:"qdrant.url" doc:"Qdrant's gRPC address, such as http://localhost:6334. Empty uses the embedded store."`
	QdrantAPIKey     string `key:"qdrant.api_key" doc:"Qdrant's API key."`
	QdrantCollection string `key:"qdrant.collection" doc:"Empty names the collection after kafka.prefix and the embedder."`

	CheckpointsURL string `key:"checkpoints.url" doc:"The checkpoint folder, as a path or file:// URL. Empty puts it in the home."`
	HTTPAddr       string `key:"http.addr" default:"127.0.0.1:7373" doc:"Where up serves HTTP. Empty turns that off."`

	EmbedModel      string   `key:"embed.model" default:"Xenova/all-MiniLM-L6-v2" match:".+" doc:"A mean-pooled Sentence-BERT model with onnx/model.onnx: a Hugging Face name or a folder."`
	FilterThreshold *float64 `key:"filter.threshold" min:"0" max:"1" doc:"The least style score that passes. Empty uses each classifier's own; 0 passes all."`

	CurateSize      int           `key:"curate.size" default:"40" min:"1" max:"200" doc:"The most demonstrations to draft for a style."`
	CurateSentences int           `key:"curate.sentences" default:"2000" min:"1" doc:"A style's pool is built once it has this many sentences."`
	CurateWait      time.Duration `key:"curate.wait" default:"5s" min:"0" doc:"Or once a sentence has waited this long for it."`

	LLMBaseURL        string        `key:"llm.base_url" match:"(https?://.+)?" doc:"An OpenAI-compatible endpoint, starting with http:// or https://. Empty runs the local teacher."`
	LLMAPIKey         string        `key:"llm.api_key" doc:"The endpoint's key."`
	LLMModel          string        `key:"llm.model" doc:"The teacher. Empty takes an endpoint's only model, or locally HuggingFaceTB/SmolLM2-1.7B-Instruct."`
	LLMConcurrency    int           `key:"llm.concurrency" default:"16" min:"1" max:"4096" doc:"The most requests in flight from one process. The local teacher takes one."`
	LLMPack           int           `key:"llm.pack" default:"1" min:"1" max:"1" doc:"Sentences in a request. Only 1 is supported."`
	LLMTimeout        time.Duration `key:"llm.timeout" default:"5m" min:"0.001" doc:"The deadline of one request."`
	LLMDemonstrations int           `key:"llm.demonstrations" default:"8" min:"1" max:"64" doc:"Demonstrations in a request."`

	GateMinSimilarity  float64 `key:"gate.min_similarity" default:"0.25" min:"-1" max:"1" doc:"The least cosine similarity between a sentence and its rewrite."`
	GateMaxLengthRatio float64 `key:"gate.max_length_ratio" default:"2" min:"1" doc:"How many times longer than the other either side may be."`

	TrainThreshold    int     `key:"train.threshold" default:"2000" min:"0" doc:"New pairs that start a job. 0 turns automatic training off."`
	TrainBase         string  `key:"train.base" doc:"A BART or T5 model, by name or folder. Empty takes facebook/bart-base on a GPU and google-t5/t5-small on a CPU."`
	TrainClassifier   string  `key:"train.classifier" default:"sentence-transformers/all-MiniLM-L6-v2" match:".+" doc:"The encoder that style classifiers start from."`
	TrainEpochs       int     `key:"train.epochs" default:"0" min:"0" doc:"The generator's epochs. 0 chooses by device and data size."`
	TrainLearningRate float64 `key:"train.learning_rate" default:"0" min:"0" max:"1" doc:"The generator's peak learning rate; for T5, relative to each tensor's size. 0 chooses by architecture."`
	TrainBatchSize    int     `key:"train.batch_size" default:"0" min:"0" doc:"The generator's batch size, in examples of average length. 0 chooses by device."`
	TrainDevice       string  `key:"train.device" default:"auto" match:"auto|cuda|mps|cpu" doc:"auto, cuda, mps or cpu. Only auto falls back to the CPU."`
	TrainBeams        int     `key:"train.beams" default:"1" min:"1" max:"16" doc:"The beams that new checkpoints are served with. 1 is greedy."`

	SynthesizeTarget int `key:"synthesize.target" default:"0" min:"0" max:"0" doc:"Synthetic sentences to write. Only 0, which is off, is supported."`

	ONNXLibrary       string        `key:"onnx.library" doc:"The path of libonnxruntime, 1.24 or newer. Empty fetches it."`
	PythonInterpreter string        `key:"python.interpreter" doc:"A Python that has PyTorch, transformers and onnx. Empty builds an environment."`
	ShutdownTimeout   time.Duration `key:"shutdown.timeout" default:"25s" min:"0" doc:"How long work under way may go on after SIGTERM."`

	given map[string]bool
}

// Given reports whether the user set a key, even to its default.
func (c Config) Given(key string) bool { return c.given[key] }
