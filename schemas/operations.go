package schemas

// DeadLetter is a record that a stage could not process. It is keyed by the record's place.
type DeadLetter struct {
	Stage      string `json:"stage"`       // the stage that gave up
	Cause      string `json:"cause"`       // the last error
	Attempts   int    `json:"attempts"`    // how often the stage tried
	Topic      string `json:"topic"`       // the record's topic, without the prefix; a bound topic has a slash in front
	Partition  int    `json:"partition"`   // its partition
	Offset     int64  `json:"offset"`      // its offset
	Key        []byte `json:"key"`         // its key
	Value      []byte `json:"value"`       // its value
	Schema     string `json:"schema"`      // its schema header
	Truncated  bool   `json:"truncated"`   // whether it was too large to keep here; the topic still has it
	Style      string `json:"style"`       // the style of the sentence in it, if it holds one, or of its binding
	SentenceID string `json:"sentence_id"` // that sentence's id
	Revision   int    `json:"revision"`    // that sentence's revision
	Replayed   bool   `json:"replayed"`    // marks the letter of the same stage and place as sent again

	Discarded bool     `json:"discarded"` // marks it as given up by a person
	Headers   []Header `json:"headers"`   // the record's other headers
}

// Header is one of a Kafka record's.
type Header struct {
	Key   string `json:"key"`   // its name
	Value []byte `json:"value"` // its value
}

// Claim tells other workers which sentences one is asking the teacher about. It is keyed by worker.
type Claim struct {
	Worker   string   `json:"worker"`   // a name that the process has made up for itself
	Sequence int64    `json:"sequence"` // counts the worker's claims, so that a repeated record is ignored
	Keys     []string `json:"keys"`     // sentence ids, each with its revision and attempt after slashes
	Complete bool     `json:"complete"` // whether these are all of the worker's, or add to them
}

// Notice tells whoever waits on the stream what a stage is doing, or why it has paused. It is keyed by stage.
type Notice struct {
	Stage     string  `json:"stage"`      // the stage that speaks
	Model     string  `json:"model"`      // the style or model, if it is about one
	Message   string  `json:"message"`    // what is happening; for a pause, the cause and remedy; empty when the stage is at work again
	Paused    bool    `json:"paused"`     // whether the stage has paused
	NeedsUser bool    `json:"needs_user"` // whether only a person can end the pause
	Step      int     `json:"step"`       // training steps done
	Steps     int     `json:"steps"`      // training steps in all
	Loss      float64 `json:"loss"`       // the training loss at that step

	Job        string `json:"job"`        // the job that those steps belong to
	Checkpoint string `json:"checkpoint"` // a promoted checkpoint that a process has tried to load
	InUse      string `json:"in_use"`     // what that process then uses: that checkpoint, an earlier one, or none
}

// Erasure records that some of a style's text was erased, for whoever holds copies. It is keyed by style.
type Erasure struct {
	Style       string   `json:"style"`       // the style
	Source      string   `json:"source"`      // the SHA-256 of the source's name, in hex; empty for the whole style
	Checkpoints []string `json:"checkpoints"` // the checkpoints that had learnt from it, and were deleted
	At          int64    `json:"at"`          // when it began, in Unix milliseconds
}
