package metrics

import (
	"fmt"
	"math"
	"strings"

	"github.com/idiolect/idiolect/internal/text/worddiff"
)

const (
	bleuOrder = 4
	chrFOrder = 6

	// ChrFSignature is sacreBLEU's for the same score.
	ChrFSignature = "nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no"
)

// BLEUSignature is sacreBLEU's for the same score.
func BLEUSignature(splitting Splitting) string {
	return fmt.Sprintf("nrefs:1|case:lc|eff:no|tok:%s|smooth:exp", splitting)
}

// BLEU is corpus BLEU-4 in lower case, from 0 to 100.
func BLEU(outputs, references []string, splitting Splitting) Measure {
	m := Measure{total: func(sums []float64) float64 { return 100 * bleu(sums, true) }}
	for i := range outputs {
		m.counts = append(m.counts, bleuCounts(splitting.Words(strings.ToLower(outputs[i])), splitting.Words(strings.ToLower(references[i]))))
	}
	return m
}

// SelfBLEU is what the ITDA paper calls BLEU: the mean of unsmoothed sentence BLEU over characters,
// against the input. A copy scores 1.
func SelfBLEU(outputs, inputs []string) Measure {
	return each(outputs, inputs, func(output, input string) float64 {
		return bleu(bleuCounts(characters(output), characters(input)), false)
	})
}

// bleuCounts gives the reference's length, and then for each order the output's n-grams and the shared ones.
func bleuCounts(output, reference []string) []float64 {
	counts := []float64{float64(len(reference))}
	for n := 1; n <= bleuOrder; n++ {
		all, _, shared := overlap(output, reference, n)
		counts = append(counts, all, shared)
	}
	return counts
}

func bleu(counts []float64, smooth bool) float64 {
	logs, credit := 0.0, 1.0
	for n := range bleuOrder {
		all, shared := counts[1+2*n], counts[2+2*n]
		if all == 0 || shared == 0 && (n == 0 || !smooth) {
			return 0
		}
		if shared == 0 {
			credit /= 2
			shared = credit
		}
		logs += math.Log(shared / all)
	}
	brevity := min(0, 1-counts[0]/counts[1])
	return math.Exp(brevity + logs/bleuOrder)
}

// ChrF is the F-score of character n-grams up to 6, with recall counting twice, from 0 to 100.
func ChrF(outputs, references []string) Measure {
	m := Measure{total: chrF}
	unspaced := func(text string) []string { return characters(strings.Join(strings.Fields(text), "")) }
	for i := range outputs {
		output, reference := unspaced(outputs[i]), unspaced(references[i])
		var counts []float64
		for n := 1; n <= chrFOrder; n++ {
			inOutput, inReference, shared := overlap(output, reference, n)
			if inReference == 0 { // a reference that is too short for an order says nothing about it
				inOutput = 0
			}
			counts = append(counts, inOutput, inReference, shared)
		}
		m.counts = append(m.counts, counts)
	}
	return m
}

func chrF(sums []float64) float64 {
	var precision, recall, orders float64
	for n := range chrFOrder {
		if inOutput, inReference, shared := sums[3*n], sums[3*n+1], sums[3*n+2]; inOutput > 0 && inReference > 0 {
			precision, recall, orders = precision+shared/inOutput, recall+shared/inReference, orders+1
		}
	}
	return 100 * fScore(precision, recall, 2) / max(1, orders)
}

func fScore(precision, recall, beta float64) float64 {
	if precision+recall == 0 {
		return 0
	}
	return (1 + beta*beta) * precision * recall / (beta*beta*precision + recall)
}

// RougeL is the mean F-score of the longest common subsequence of words, unstemmed, from 0 to 1.
func RougeL(outputs, references []string) Measure {
	return each(outputs, references, func(output, reference string) float64 {
		a, b := plainWords(output), plainWords(reference)
		common := float64(worddiff.Common(a, b))
		return fScore(common/max(1, float64(len(a))), common/max(1, float64(len(b))), 1)
	})
}

func each(a, b []string, score func(a, b string) float64) Measure {
	values := make([]float64, len(a))
	for i := range a {
		values[i] = score(a[i], b[i])
	}
	return Mean(values)
}
