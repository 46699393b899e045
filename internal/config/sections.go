package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/language"
	"github.com/idiolect/idiolect/internal/text/spans"
)

// Models names the pretrained models that score text, and what runs them.
type Models struct {
	EmbedModel         string `key:"embed.model" doc:"A Sentence-BERT model, by Hugging Face name or folder. Empty chooses by language."`
	GateNLIModel       string `key:"gate.nli_model" doc:"A BERT, RoBERTa, DeBERTa or BART model of natural language inference, by name or folder, or none. Empty chooses by language."`
	EvalMeaningModel   string `key:"eval.meaning_model" doc:"The NLI model that judges success, which should not be the gate's, or none. Empty chooses by language, and is none if the gate has none."`
	EvalBERTScoreModel string `key:"eval.bertscore_model" doc:"The encoder of BERTScore. Empty chooses by language."`
	EvalBERTScoreLayer int    `key:"eval.bertscore_layer" default:"0" min:"0" doc:"The layer of that encoder. 0 takes the usual one of a default encoder, and the last of any other."`
	ONNXLibrary        string `key:"onnx.library" doc:"The path of libonnxruntime, 1.24 or newer. A CUDA build serves fp32 generators on the GPU. Empty fetches one for the CPU."`
	PythonInterpreter  string `key:"python.interpreter" doc:"A Python that has PyTorch, transformers and onnx. Empty builds an environment."`
}

// Kafka is the brokers, and the form of their records.
type Kafka struct {
	KafkaBrokers     []string `key:"kafka.brokers" doc:"Apache Kafka's addresses, separated by commas. Empty uses the embedded broker."`
	KafkaListen      string   `key:"kafka.listen" doc:"The embedded broker's address. Empty takes a free loopback port and keeps to it. Only your own programs get in, unless it has a login, which a network address needs."`
	KafkaPrefix      string   `key:"kafka.prefix" default:"idiolect." match:"[A-Za-z0-9._-]{0,100}" doc:"Goes in front of every topic and consumer group."`
	KafkaPartitions  int      `key:"kafka.partitions" default:"4" min:"1" max:"1000" doc:"Partitions of a new topic: the most processes that can share a stage."`
	KafkaReplicas    int      `key:"kafka.replicas" default:"0" min:"0" max:"32" doc:"Replicas of a new topic. 0 takes as many brokers as are up, to at most 3."`
	KafkaTLS         bool     `key:"kafka.tls" default:"false" doc:"Whether to connect with TLS. Any of the next three turns it on."`
	KafkaCAFile      string   `key:"kafka.ca_file" doc:"A PEM file of the authorities to trust. Empty trusts the system's."`
	KafkaCertFile    string   `key:"kafka.cert_file" doc:"A PEM file of this client's certificate, if the brokers ask for one."`
	KafkaKeyFile     string   `key:"kafka.key_file" doc:"A PEM file of that certificate's key."`
	KafkaSASL        string   `key:"kafka.sasl" match:"(?i)|plain|scram-sha-256|scram-sha-512|oauthbearer|aws[-_]msk[-_]iam" doc:"plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam. Empty does not log in."`
	KafkaUsername    string   `key:"kafka.username" doc:"The SASL user, or OAuth's client id. The embedded broker asks this login of other programs."`
	KafkaPassword    string   `key:"kafka.password" secret:"yes" doc:"The SASL password, or OAuth's client secret."`
	KafkaTokenURL    string   `key:"kafka.token_url" secret:"yes" match:"(https?://[^@]+|file://.+)?" doc:"For oauthbearer: an OAuth server's token endpoint, or a file:// URL of a token that another program renews."`
	KafkaScopes      []string `key:"kafka.scopes" doc:"The scopes to ask that server for."`
	KafkaExtensions  []string `key:"kafka.extensions" doc:"What to send with the token, such as logicalCluster=lkc-1,identityPoolId=pool-1."`
	RegistryURL      string   `key:"registry.url" secret:"yes" match:"(https?://[^@]+)?" doc:"A Schema Registry, starting with http:// or https:// and naming no user. With one, records are in Confluent's wire format."`
	RegistryUsername string   `key:"registry.username" doc:"The registry's user."`
	RegistryPassword string   `key:"registry.password" secret:"yes" doc:"The registry's password."`
	ResultsFormat    string   `key:"results.format" default:"avro" match:"avro|json" doc:"How transfer.results is written: avro or json."`
}

// Qdrant is the vector store past one machine.
type Qdrant struct {
	QdrantURL        string `key:"qdrant.url" doc:"Qdrant's gRPC address, such as http://localhost:6334. Empty uses the embedded store."`
	QdrantAPIKey     string `key:"qdrant.api_key" secret:"yes" doc:"Qdrant's API key."`
	QdrantCAFile     string `key:"qdrant.ca_file" doc:"A PEM file of the authorities to trust for an https:// address. Empty trusts the system's."`
	QdrantCollection string `key:"qdrant.collection" doc:"Empty names the collection after kafka.prefix and the embedder."`
}

// HTTP is the server of the routes and the console.
type HTTP struct {
	HTTPAddr     string   `key:"http.addr" default:"127.0.0.1:7373" doc:"Where up serves HTTP. Empty turns that off."`
	HTTPToken    string   `key:"http.token" secret:"yes" match:"([!-~]{16,})?" doc:"The bearer token that requests must have, of 16 characters or more. Any address but loopback needs one."`
	HTTPHosts    []string `key:"http.hosts" doc:"The names that clients may reach it by, beside localhost and its own address."`
	HTTPOrigins  []string `key:"http.origins" doc:"The origins whose pages may call /v1 and /styles from a browser, such as http://localhost:3000, separated by commas."`
	HTTPRate     float64  `key:"http.rate" default:"200" min:"0" doc:"Requests a second from one client address. 0 is no limit."`
	HTTPMaxBody  int      `key:"http.max_body" default:"4194304" min:"1024" doc:"The largest request body, in bytes."`
	HTTPCertFile string   `key:"http.cert_file" doc:"A PEM file of the server's certificate. With it, up serves HTTPS."`
	HTTPKeyFile  string   `key:"http.key_file" doc:"A PEM file of that certificate's key."`

	UpstreamBaseURL string `key:"upstream.base_url" secret:"yes" match:"(https?://[^@/?#]+([/?][^#]*)?)?" doc:"The OpenAI-compatible endpoint whose replies /styles/STYLE/v1 restyles, starting with http:// or https:// and naming no user. Empty turns that off."`
	UpstreamAPIKey  string `key:"upstream.api_key" secret:"yes" match:"[!-~]*" doc:"That endpoint's key. Empty passes on each client's own, unless that is http.token."`
}

// LLM is the teacher.
type LLM struct {
	LLMBaseURL           string        `key:"llm.base_url" secret:"yes" match:"(https?://.+)?" doc:"An OpenAI-compatible endpoint, starting with http:// or https://. Empty runs the local teacher."`
	LLMAPIKey            string        `key:"llm.api_key" secret:"yes" doc:"The endpoint's key."`
	LLMAPIVersion        string        `key:"llm.api_version" doc:"Azure's api-version. With it, llm.model is a deployment and llm.base_url the resource."`
	LLMModel             string        `key:"llm.model" doc:"The teacher. Empty takes an endpoint's only model, or a local model by language."`
	LLMConcurrency       int           `key:"llm.concurrency" default:"16" min:"1" max:"4096" doc:"The most requests in flight from one process; 429s lower it for a while. The local teacher sizes its own batches."`
	LLMPack              int           `key:"llm.pack" default:"16" min:"1" max:"64" doc:"The most sentences in a request, for a teacher that shows it can follow such packs. Unless this is set, the local teacher gets 1."`
	LLMTimeout           time.Duration `key:"llm.timeout" default:"5m" min:"0.001" doc:"The deadline of one request. The local teacher's batches get four times that."`
	LLMDemonstrations    int           `key:"llm.demonstrations" default:"8" min:"1" max:"64" doc:"Demonstrations in a request. Unless this is set, the local teacher gets 4."`
	LLMInstruction       string        `key:"llm.instruction" doc:"What the teacher is told to do with each sentence. Empty asks for plain, modern wording, in the style's language."`
	LLMSelection         string        `key:"llm.selection" default:"shared" match:"shared|nearest|fixed" doc:"Which demonstrations a sentence gets. shared: its nearest one and those nearest to that, so that prompts start alike. nearest: its own nearest. fixed: the same for all."`
	LLMRequestsPerMinute int           `key:"llm.requests_per_minute" default:"0" min:"0" doc:"The most that one process sends. 0 is no limit."`
	LLMTokensPerMinute   int           `key:"llm.tokens_per_minute" default:"0" min:"0" doc:"The most that one process uses. 0 is no limit."`
	LLMReasoning         string        `key:"llm.reasoning" default:"auto" match:"auto|on|off" doc:"on sends the parameters of OpenAI's reasoning models, off never does, and auto goes by the model's name."`
	LLMReasoningTokens   int           `key:"llm.reasoning_tokens" default:"4096" min:"1" doc:"The tokens that a model which thinks gets beyond its answer."`
	LLMExtra             string        `key:"llm.extra" secret:"yes" doc:"A JSON object of further fields for each request. A null removes a field."`
	LLMInputPrice        float64       `key:"llm.input_price" default:"0" min:"0" doc:"The price of a million prompt tokens, in any one currency."`
	LLMCachedPrice       *float64      `key:"llm.cached_price" min:"0" doc:"The price of a million prompt tokens that the endpoint read from its cache. Empty takes llm.input_price."`
	LLMOutputPrice       float64       `key:"llm.output_price" default:"0" min:"0" doc:"The price of a million completion tokens."`
}

// Gate is the limits that a pair must keep.
type Gate struct {
	GateMinSimilarity    *float64 `key:"gate.min_similarity" min:"-1" max:"1" doc:"The least cosine similarity between a sentence and its rewrite. Empty chooses by language."`
	GateMaxLengthRatio   *float64 `key:"gate.max_length_ratio" min:"1" doc:"How many times longer than the other either side may be. Empty chooses by language."`
	GateMaxContradiction float64  `key:"gate.max_contradiction" default:"0.95" min:"0" max:"1" doc:"The NLI model's greatest probability that the rewrite contradicts the sentence."`
	GateMaxNegated       float64  `key:"gate.max_negated" default:"0.1" min:"0" max:"1" doc:"The same, where the two differ in their number of negations."`
	GateMinEntailment    float64  `key:"gate.min_entailment" default:"0.01" min:"0" max:"1" doc:"Its least probability that the rewrite follows from the sentence."`
	GateMinNeutrality    float64  `key:"gate.min_neutrality" default:"0.05" min:"0" max:"1" doc:"The style classifier's least confidence that the rewrite is neutral."`
	GateNames            bool     `key:"gate.names" default:"true" doc:"Whether names must survive."`
	GateNumbers          bool     `key:"gate.numbers" default:"true" doc:"Whether numbers must survive."`
	GateRetry            bool     `key:"gate.retry" default:"true" doc:"Whether a rewrite that fails is asked for once more."`
}

// Train is how a job trains and promotes.
type Train struct {
	TrainThreshold        int      `key:"train.threshold" default:"2000" min:"0" doc:"New pairs that start a job. 0 turns automatic training off."`
	TrainBase             string   `key:"train.base" doc:"A Llama or Qwen model, which gets an adapter, or a BART, T5 or mT5 one, by name or folder. Empty takes the language's local teacher."`
	TrainExtendVocabulary bool     `key:"train.extend_vocabulary" default:"false" doc:"Whether to give a T5 base the characters of the corpus that it lacks."`
	TrainClassifier       string   `key:"train.classifier" doc:"The encoder that style classifiers start from. Empty chooses by language."`
	TrainEpochs           int      `key:"train.epochs" default:"0" min:"0" doc:"The generator's epochs. 0 chooses by device and data size."`
	TrainLearningRate     float64  `key:"train.learning_rate" recipe:"yes" default:"0" min:"0" max:"1" doc:"The generator's peak learning rate; for T5, relative to each tensor's size. 0 chooses by architecture."`
	TrainBatchSize        int      `key:"train.batch_size" recipe:"yes" default:"0" min:"0" doc:"The generator's batch size, in examples of average length. 0 chooses by device."`
	TrainDevice           string   `key:"train.device" default:"auto" match:"auto|cuda|mps|cpu" doc:"auto, cuda, mps or cpu. Only auto falls back to the CPU."`
	TrainPrecision        string   `key:"train.precision" recipe:"yes" default:"int8" match:"int8|fp32" doc:"Of new BART and T5 generators' graphs. int8 is fastest on a CPU; fp32 is exact, and can be served on a GPU."`
	TrainWeights          []string `key:"train.weights" recipe:"yes" doc:"How often an epoch sees the pairs of each origin, such as teacher=2,synthetic=0.5. The default is once."`
	TrainCaps             []string `key:"train.caps" recipe:"yes" doc:"The most pairs of each origin to train on, such as synthetic=5000."`
	TrainGroup            string   `key:"train.group" match:"([A-Za-z0-9][A-Za-z0-9_-]{0,63})?" doc:"Puts the command's style in the group of this name, whose styles share one model. The style's own name takes it out."`
	TrainContrastive      float64  `key:"train.contrastive" recipe:"yes" default:"0" min:"0" max:"100" doc:"The weight of Knight's contrastive loss beside the likelihood. 0 is off."`
	TrainNegatives        []string `key:"train.negatives" recipe:"yes" default:"authors,masked,beams" doc:"That loss's negatives: any of authors, masked and beams."`
	TrainMaskModel        string   `key:"train.mask_model" recipe:"yes" doc:"The BERT model that fills the masked negatives. Empty chooses by language."`
	TrainBeams            int      `key:"train.beams" recipe:"yes" default:"1" min:"1" max:"16" doc:"The beams that new checkpoints are served with. 1 is greedy."`
	TrainCandidates       int      `key:"train.candidates" recipe:"yes" default:"1" min:"1" max:"16" doc:"The rewrites that new checkpoints rerank by style and meaning. 1 is no reranking."`
	PromoteConfidence     float64  `key:"promote.confidence" recipe:"yes" default:"0.9" min:"0" max:"1" doc:"A checkpoint is declined if it is worse than the served one in more than this share of resamples. 1 promotes all."`
	PromoteMinPairs       int      `key:"promote.min_pairs" recipe:"yes" default:"20" min:"1" doc:"With fewer held-out pairs, a checkpoint is declined only if it scores under half of the served one."`
}

// Protect is what no rewrite may change, and no model may see.
type Protect struct {
	ProtectPatterns string `key:"protect.patterns" doc:"Regular expressions, in a list or one a line, whose matches no rewrite may change."`
	ProtectTerms    string `key:"protect.terms" doc:"Words and phrases that no rewrite may change, separated by commas."`
	MaskContacts    bool   `key:"mask.contacts" default:"true" doc:"Whether e-mail addresses, keys and the numbers of phones, cards and accounts are kept from the teacher and from training."`

	protected spans.Finder
}

// Telemetry is logs and traces.
type Telemetry struct {
	LogFormat     string `key:"log.format" default:"text" match:"text|json" doc:"text or json."`
	LogLevel      string `key:"log.level" default:"info" match:"debug|info|warn|error" doc:"debug, info, warn or error."`
	TraceEndpoint string `key:"trace.endpoint" secret:"yes" match:"(https?://[^@]+)?" doc:"An OTLP/HTTP collector, such as http://localhost:4318. Empty takes OTEL_EXPORTER_OTLP_ENDPOINT, or records no traces."`
}

// Endpoint is the teacher's address, or empty for the local teacher. A key alone, which many users
// have exported for other programs, sends no text to OpenAI: one of its models must be named too.
func (c LLM) Endpoint() string {
	if c.LLMBaseURL == "" && c.LLMAPIKey != "" && c.LLMModel != "" && !strings.Contains(c.LLMModel, "/") {
		return "https://api.openai.com/v1"
	}
	return strings.TrimRight(c.LLMBaseURL, "/")
}

// OnCluster reports whether the broker is another than the embedded one.
func (c Kafka) OnCluster() bool { return len(c.KafkaBrokers) > 0 }

// Login is kafka.sasl in one spelling.
func (c Kafka) Login() string { return strings.ReplaceAll(strings.ToLower(c.KafkaSASL), "_", "-") }

// Local names the local teacher of a language.
func (c LLM) Local(tag string) string { return cmp.Or(c.LLMModel, language.Of(tag).Teacher) }

// MaskModel names the masked language model of a language.
func (c Train) MaskModel(tag string) string {
	return cmp.Or(c.TrainMaskModel, language.Of(tag).MaskModel)
}

// Mix is train.weights and train.caps, which Load has checked.
func (c Train) Mix() origins.Mix {
	mix, _ := origins.ParseMix(c.TrainWeights, c.TrainCaps)
	return mix
}

// check finds what no tag can say.
func (c Train) check() error {
	if len(c.TrainNegatives) == 0 || slices.ContainsFunc(c.TrainNegatives, func(kind string) bool { return kind != "authors" && kind != "masked" && kind != "beams" }) {
		return errors.New("train.negatives takes one or more of authors, masked and beams, separated by commas")
	}
	_, err := origins.ParseMix(c.TrainWeights, c.TrainCaps)
	return err
}
