package prose

import "regexp"

// ContractedNot is a pattern for "don't" and its kind, with or without the apostrophe.
// It leaves out "wont", which older English uses for a habit.
const ContractedNot = `\b(?:ai|ca|do|does|did|is|are|was|were|has|have|had|could|would|should|must)nt\b|n['’]t\b`

// negation has the standard words, then old and spoken ones.
var negation = regexp.MustCompile(`(?i)\b(?:not|no|never|nor|neither|none|nothing|nobody|nowhere|cannot|without` +
	`|nay|ne['’]er|naught|nought|nowise|nevermore|nis|nill|nae|nowt|nah|naw|nope|nevah?|n[ou]thin|nuthing|nuttin|nuffin|noone|dunno` +
	`)\b|` + ContractedNot + `|[不没沒无無未莫勿非弗]`)

// Negations counts a text's English and Chinese words of denial.
func Negations(text string) int { return len(negation.FindAllStringIndex(text, -1)) }
