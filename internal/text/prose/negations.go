package prose

// ContractedNot is a pattern for "don't" and its kind, with or without the apostrophe.
// It leaves out "wont", which older English uses for a habit.
const ContractedNot = `\b(?:ai|ca|do|does|did|is|are|was|were|has|have|had|could|would|should|must)nt\b|n['’]t\b`
