package prose

// Rewrite is a sentence, or what stands between two, and what it has become. Both have the white space around them.
type Rewrite struct {
	Input     string `json:"input"`
	Text      string `json:"text"`
	Skipped   bool   `json:"skipped"`   // it stays for want of a true rewrite, or is in another language
	Corrected bool   `json:"corrected"` // a person has said what it becomes
}
