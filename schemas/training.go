package schemas

// The kinds of checkpoint.
const (
	KindGenerator  = "generator"
	KindClassifier = "classifier"
)

// The ways in which a job ends.
const (
	StatusPromoted = "promoted"
	StatusDeclined = "declined"
	StatusFailed   = "failed"
)

// What a person can do about the served checkpoint.
const (
	ActionPromote  = "promote"  // serve this checkpoint
	ActionRollBack = "rollback" // serve this earlier one again, and drop those promoted since from the history
	ActionWithdraw = "withdraw" // serve none
)

// What can be done about a checkpoint's files. Such an event has only the checkpoint's id, model and kind, and changes nothing that is served.
const (
	ActionPin   = "pin"   // keep them all
	ActionUnpin = "unpin" // no longer
	ActionTrim  = "trim"  // delete its training weights
	ActionPrune = "prune" // delete them all
)

// ActionForget records that a style, which the event has as its model, has forgotten some text. Its settings list the checkpoints that are never to be used again.
const ActionForget = "forget"

// Style holds what all workers must agree on for a style. The latest change of each field stands. It is keyed by name.
type Style struct {
	Name             string   `json:"name"`              // the style's name
	Language         string   `json:"language"`          // its language, as a BCP 47 tag; empty until it has text
	Base             string   `json:"base"`              // the model that its first job starts from; empty leaves the choice to the trainer
	ClassifierBase   string   `json:"classifier_base"`   // the model that its classifiers start from
	Threshold        *int64   `json:"threshold"`         // new pairs that start a job, 0 for never; null leaves it to the worker's setting
	BudgetTokens     *int64   `json:"budget_tokens"`     // the tokens that its teacher may use, 0 for any number; null leaves it to the worker's setting
	BudgetCost       *float64 `json:"budget_cost"`       // the money that its teacher may cost, likewise
	SynthesisTarget  *int64   `json:"synthesis_target"`  // the synthetic sentences to write; null leaves it to the worker's setting
	ExtendVocabulary bool     `json:"extend_vocabulary"` // whether training adds the corpus's characters to the base's vocabulary
	Group            string   `json:"group"`             // the model that it shares with other styles; empty is one of its own
	Reference        string   `json:"reference"`         // the hash of the neutral corpus that its sentences are matched against; empty has the teacher rewrite them

	SpentTokens int64   `json:"spent_tokens"` // a worker's default budget of tokens that it has spent, which then holds on every worker; 0 is none
	SpentCost   float64 `json:"spent_cost"`   // the same in money
	Before      string  `json:"before"`       // the style as its writer saw it, in JSON. Only the fields that differ from that change; empty sets them all
}

// TrainingRequest asks whether a model is due for a job, or demands one. It is keyed by model.
type TrainingRequest struct {
	Model  string `json:"model"`  // the model, named after its style or group
	ID     string `json:"id"`     // empty asks only if the threshold is crossed; any other value demands one job
	Base   string `json:"base"`   // a base other than the model's own retrains it from there
	Epochs int    `json:"epochs"` // 0 leaves it to the trainer
	Device string `json:"device"` // empty leaves it to the trainer

	Recipe map[string]string `json:"recipe"` // settings of train and promote for the job, by key
}

// Span is the records of one partition of the pairs topic, from the first up to an offset.
type Span struct {
	Partition int   `json:"partition"` // the partition
	End       int64 `json:"end"`       // the offset after the last record
}

// Job is an order to train on exact data. It is keyed by model.
type Job struct {
	ID               string   `json:"id"`                // the model and sequence number; of two jobs with one id the first stands
	Model            string   `json:"model"`             // the model to train
	Sequence         int      `json:"sequence"`          // counts the model's jobs from 1
	Request          string   `json:"request"`           // the id of the request that demanded it; empty if the threshold did
	Parent           string   `json:"parent"`            // the checkpoint that it replaces; it continues from there if their bases agree
	Base             string   `json:"base"`              // the base model; empty lets the trainer choose by device
	ClassifierBase   string   `json:"classifier_base"`   // the classifier's base model
	ExtendVocabulary bool     `json:"extend_vocabulary"` // whether the corpus's characters are added to the base's vocabulary
	Data             []Span   `json:"data"`              // its pairs are the model's current ones within these spans
	Pairs            int      `json:"pairs"`             // how many those are
	Digest           string   `json:"digest"`            // a hash of their identities, checked before training
	Epochs           int      `json:"epochs"`            // 0 leaves it to the trainer
	Device           string   `json:"device"`            // empty leaves it to the trainer
	Styles           []string `json:"styles"`            // the group's styles that have pairs, in order; empty if the model has only the style of its name

	Recipe map[string]string `json:"recipe"` // its settings of train and promote, by key; any other is the training worker's
}

// File is one file of a checkpoint.
type File struct {
	Path   string `json:"path"`   // its path within the checkpoint
	Size   int64  `json:"size"`   // its length in bytes
	SHA256 string `json:"sha256"` // its SHA-256 sum, in hex
}

// Checkpoint is a trained model with its lineage, or the reason why there is none. The first generator event of a job ends that job. It is keyed by model.
type Checkpoint struct {
	ID         string             `json:"id"`         // its name in the checkpoint store; empty if nothing was trained
	Model      string             `json:"model"`      // the model that it is a version of; for a classifier, the style
	Kind       string             `json:"kind"`       // generator or classifier
	Job        string             `json:"job"`        // the job that made it
	Status     string             `json:"status"`     // promoted, declined or failed
	Reason     string             `json:"reason"`     // why it ended so
	Action     string             `json:"action"`     // empty when its job ends; promote, rollback or withdraw when a person acts later
	Replaces   string             `json:"replaces"`   // the checkpoint that was served when the person acted; if it is so no longer, the action is void
	Parent     string             `json:"parent"`     // the generator that was served when the job was made
	Base       string             `json:"base"`       // the pretrained model that it descends from
	Data       []Span             `json:"data"`       // the job's spans of the pairs topic
	Pairs      int                `json:"pairs"`      // the number of pairs in them
	Digest     string             `json:"digest"`     // the hash of those pairs' identities
	Files      []File             `json:"files"`      // every file of the checkpoint
	Beams      int                `json:"beams"`      // the beams that a generator is served with; 1 is greedy
	Candidates int                `json:"candidates"` // the rewrites that are reranked by style and meaning; under 2 is no reranking
	Threshold  float64            `json:"threshold"`  // the score under which a classifier rejects a sentence
	Settings   map[string]string  `json:"settings"`   // how it was trained
	Scores     map[string]float64 `json:"scores"`     // what was measured
	At         int64              `json:"at"`         // when it was made, in Unix milliseconds
	Styles     []string           `json:"styles"`     // the styles that a group's generator has a prefix for; empty if it has only the style of its model's name
	Losses     []float64          `json:"losses"`     // the training loss at up to 100 evenly spaced steps, since the last resumption
}
