package meaning

import (
	"slices"
	"strings"
)

// qualifier is a class of small words that carry meaning. An underscore joins the words of a phrase.
type qualifier struct {
	words string // each must be answered on the other side
	also  string // these answer too, but have other uses, and so ask for nothing
	free  bool   // whether a rewrite may bring one in, as idiom does
}

var qualifiers = []qualifier{
	{words: "only solely exclusively", also: "just but alone merely sole save except mere single"},
	{words: "may might maybe perhaps possibly", also: "can could chance possible likely allowed permitted let leave suppose"},
	{words: "probably likely", also: "guess like_as_not like_enough most_like like_to perhaps expect warrant wager", free: true},
	{words: "seem seems seemed apparently", also: "look looks looked appear appears appeared seeming i_think like sounds", free: true},
	{words: "must", also: "got_to have_to has_to had_to dare need needs shall bound obliged required require requires necessary", free: true},
	{words: "should ought", also: "oughter best better supposed meet need", free: true},
	{words: "can could", also: "able unable may might manage managed know knows how way chance please will would power allowed let dare", free: true},
	{words: "sometimes occasionally", also: "now_and_then now_and_again at_times in_a_while betimes some_times some_days"},
	{words: "often frequently", also: "good_deal a_lot many_a lots much oftener plenty regular many_times always"},
	{words: "usually generally normally mostly", also: "generly commonly most wont as_a_rule usual typically general"},
	{words: "always", also: "ever forever every all_the_time allus alway evermore still constantly keep keeps"},
	{words: "rarely seldom hardly barely scarcely", also: "scarce not rare no little few hard"},
	{words: "almost nearly", also: "nigh near most about close all_but hardly scarce"},
	{words: "approximately roughly", also: "about around near nigh or_so along_there thereabouts some"},
	{words: "before", also: "first prior earlier ahead until by sooner already ago front previous previously yet"},
	{words: "after afterwards", also: "afterward when once later then past following next since done", free: true},
	{words: "until", also: "before to up_to by", free: true},
	{words: "unless", also: "without if_not except save but less"},
	{words: "except", also: "but save saving barring only besides apart outside unless"},
	{words: "if whether", also: "should do does did provided suppose supposing in_case long_as unless an were_i were_you were_it had_i had_you even_though when"},
	{words: "because", also: "for since as so account seeing being cause reason why due thanks", free: true},
	{words: "therefore thus hence", also: "so then why because since reason result consequently accordingly way here away now"},
	{words: "all every each", also: "whole everything everyone everybody any always both entire daily weekly monthly yearly a_day a_week a_month a_year apiece clear livelong whenever one_another", free: true},
	{words: "some several", also: "few a_little a_bit a_mite many certain part somebody something any lot sundry divers a spell", free: true},
	{words: "most_of", also: "most_part mostly nigh near main"},
	{words: "either", also: "or one neither nor", free: true},
	{words: "or", also: "nor either else whether", free: true},
	{words: "at_least", also: "or_more the_least no_less not_less no_fewer leastways anyway anyhow or_better"},
	{words: "at_most", also: "the_most no_more not_more up_to or_less or_fewer"},
	{words: "more_than", also: "over above upwards better beyond past than longer"},
	{words: "less fewer", also: "not under below smaller lower short cheaper little"},
	{words: "under below", also: "beneath neath underneath less short lower down", free: true},
	{words: "again", also: "anew more another back over afresh", free: true},
}

// opposites are the small words of which neither may give way to the other.
var opposites = [][2]string{
	{"on", "off"}, {"in", "out"}, {"up", "down"}, {"before", "after"}, {"more", "less"}, {"more", "fewer"}, {"most", "least"}, {"all", "some"},
	{"above", "below"}, {"over", "under"}, {"left", "right"}, {"first", "last"}, {"early", "late"}, {"and", "or"}, {"must", "may"}, {"must", "can"},
	{"must", "should"}, {"can", "will"},
	{"yesterday", "tomorrow"}, {"today", "tomorrow"}, {"today", "yesterday"}, {"next", "last"}, {"to", "from"}, {"inside", "outside"},
}

// changesQualifier finds a class that is lost, added, or swapped for its opposite.
func changesQualifier(p pair) bool {
	for _, q := range qualifiers {
		if q.unanswered(p.source, p.rewrite) || !q.free && !p.source.has(q.words) && q.unanswered(p.rewrite, p.source) {
			return true
		}
	}
	return flipsAffix(p) || losesOff(p) || slices.ContainsFunc(opposites, func(o [2]string) bool { return replaces(p, o[0], o[1]) || replaces(p, o[1], o[0]) })
}

// unanswered reports whether one side has more of the class than the other, which has brought in nothing in its place.
func (q qualifier) unanswered(from, in side) bool {
	return from.occurrences(q.words) > in.occurrences(q.words) &&
		!slices.ContainsFunc(strings.Fields(q.also), func(w string) bool { return in.occurrences(w) > from.occurrences(w) })
}

// replaces reports whether a word stands beside what another stood beside in the source, and that one no longer does.
func replaces(p pair, old, word string) bool {
	for i, w := range p.source.words {
		if w != old {
			continue
		}
		before, after := p.source.at(i-1), p.source.at(i+1)
		if !functionWords[before] && follows(p.rewrite.words, before, word) && !follows(p.source.words, before, word) && !follows(p.rewrite.words, before, old) ||
			!functionWords[after] && follows(p.rewrite.words, word, after) && !follows(p.source.words, word, after) && !follows(p.rewrite.words, old, after) {
			return true
		}
	}
	return false
}

// losesOff finds a verb that has stayed without its particle, as "turn the gas" for "turn off the gas".
func losesOff(p pair) bool {
	return p.source.has("off") && !p.rewrite.has("off out away down") && len(p.source.lacking(p.rewrite.content())) == 0
}
