package schemas

import "fmt"

// The errors that a TransferResult can carry.
const (
	ErrorNoModel = "no_model"        // the style has no checkpoint yet
	ErrorInvalid = "invalid_request" // sending it again will not help
	ErrorFailed  = "failed"          // the model could not be loaded or run
)

// TransferRequest asks for text in a style.
type TransferRequest struct {
	ID         string `json:"id"`         // the caller's id, echoed as the result's key
	Style      string `json:"style"`      // the style to write in
	Text       string `json:"text"`       // the text to restyle
	Beams      int    `json:"beams"`      // 1 is greedy, up to 16; 0 takes the checkpoint's setting
	Candidates int    `json:"candidates"` // the rewrites to rerank by style and meaning, up to 16; 1 is no reranking, and 0 takes the checkpoint's setting
	Scores     bool   `json:"scores"`     // whether the result is to have its scores

	Strength     *float64 `json:"strength"`     // from 0, closest to the text, to 1, most changed; null is 0.5
	Alternatives int      `json:"alternatives"` // how many different rewrites the result is to list, up to 16
	Verify       bool     `json:"verify"`       // whether to fail if no NLI model checks the rewrites. By default one does, where the language has any

	Format      string `json:"format"`       // if the text is a document: csv, html, json, jsonl, markdown, po, srt, text, tsv or vtt
	Column      string `json:"column"`       // the column of a table, or the field of JSON, that holds its prose; or several, with commas between
	StyleColumn string `json:"style_column"` // the one that names each record's style
}

// TransferResult answers one request, with text or an error. It is keyed by the request's id.
type TransferResult struct {
	ID         string             `json:"id"`         // the request's id
	Style      string             `json:"style"`      // the request's style
	Text       string             `json:"text"`       // the restyled text
	Skipped    int                `json:"skipped"`    // how many of its sentences are as they came, because the model had no usable rewrite
	Checkpoint string             `json:"checkpoint"` // the checkpoint that wrote it
	Scores     map[string]float64 `json:"scores"`     // if asked for: similarity to the request's text, and style if there is a classifier
	Error      string             `json:"error"`      // empty, or no_model, invalid_request or failed
	Message    string             `json:"message"`    // the error's cause and remedy

	Alternatives []string `json:"alternatives"` // if asked for: different rewrites, of which text is the first. There may be fewer than were asked for
	Replaced     int      `json:"replaced"`     // for how many of its sentences the likeliest rewrite was refused. The skipped ones had no other
	Corrected    bool     `json:"corrected"`    // whether the text is a correction, and not the model's
}

// Correction says what an input should become. It replaces any earlier one of that input.
type Correction struct {
	Style  string `json:"style"`  // the style
	Input  string `json:"input"`  // the whole text of a request
	Output string `json:"output"` // its result; empty withdraws the correction
}

// Check reports why a correction cannot be taken.
func (c Correction) Check() error {
	if err := CheckText(c.Input); err != nil {
		return fmt.Errorf("the input: %w", err)
	}
	if err := CheckText(c.Output); err != nil && c.Output != "" {
		return fmt.Errorf("the output: %w", err)
	}
	return CheckStyle(c.Style)
}
