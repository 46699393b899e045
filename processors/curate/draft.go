package curate

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/kmeans"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/internal/vectors/sampling"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/vectorstore"
)

const (
	sentencesPerCluster = 6 // at the least
	fewestClusters      = 8
	mostClustered       = 2000
	leastChange         = 1.0 / 3 // of a draft that becomes a demonstration
)

// draft clusters a style's sentences, and sees to it that each cluster has a demonstration: one that a
// person approved, or else an earlier draft, or else a new draft of the sentence nearest its centre.
func (p *Processor) draft(ctx context.Context, style string) (schemas.Pool, error) {
	old, err := p.Pools.Whole(ctx, style)
	if err != nil {
		return schemas.Pool{}, err
	}
	points, total, err := sampling.Sentences(ctx, p.Store, style, mostClustered)
	if err != nil {
		return schemas.Pool{}, err
	}
	pool := schemas.Pool{Style: style, Origin: schemas.OriginTeacher, Sentences: total, Generation: old.Generation}
	if len(points) == 0 {
		return pool, nil
	}
	clustering := p.cluster(points, &pool)
	covered, err := p.keep(ctx, old.Demonstrations, clustering, &pool)
	if err != nil {
		return pool, err
	}
	var sentences []schemas.Sentence
	for _, i := range clustering.Central {
		point, cluster := points[i], clustering.Member[i]
		if covered[cluster] || slices.ContainsFunc(old.Demonstrations, func(d schemas.Demonstration) bool { return d.SentenceID == point.ID }) {
			continue
		}
		revision, usable, err := p.Standing(ctx, style, point.ID)
		if err != nil {
			return pool, err
		}
		if covered[cluster] = usable; usable {
			sentences = append(sentences, schemas.Sentence{ID: point.ID, Style: style, Text: point.Text, Revision: revision})
		}
	}
	drafts, err := p.ask(ctx, sentences)
	pool.Demonstrations = append(pool.Demonstrations, exemplary(drafts, fewestClusters-len(pool.Demonstrations))...)
	return pool, err
}

// exemplary leaves out near copies, which would teach the teacher to change little, and loose drafts, which would teach it to drop
// and invent. Where that leaves fewer than are needed, the most faithful of those make up the number.
func exemplary(drafts []schemas.Pair, needed int) (demonstrations []schemas.Demonstration) {
	good := func(p schemas.Pair) bool {
		return prose.Change(p.Neutral, p.Stylized) >= leastChange && !origins.Loose(p)
	}
	faithful := func(p schemas.Pair) float64 { return min(p.Scores[origins.Entails], p.Scores[origins.EntailsBack]) }
	spare := slices.DeleteFunc(slices.Clone(drafts), good)
	slices.SortStableFunc(spare, func(a, b schemas.Pair) int { return cmp.Compare(faithful(b), faithful(a)) })
	drafts = slices.DeleteFunc(drafts, func(p schemas.Pair) bool { return !good(p) })
	for _, p := range append(drafts, spare[:min(len(spare), max(0, needed-len(drafts)))]...) {
		demonstrations = append(demonstrations, schemas.Demonstration{
			SentenceID: p.SentenceID, Stylized: p.Stylized, Neutral: p.Neutral, Teacher: p.Teacher, Status: schemas.ReviewDraft,
		})
	}
	return demonstrations
}

// cluster records in the pool how the number of clusters was chosen.
func (p *Processor) cluster(points []vectorstore.Point, pool *schemas.Pool) kmeans.Clustering {
	vectors := make([][]float32, len(points))
	for i, point := range points {
		vectors[i] = point.Vector
	}
	most := min(p.Size, len(points), max(fewestClusters, len(points)/sentencesPerCluster))
	var ks []int
	for k := fewestClusters; k < most; k += max(fewestClusters, k/2/fewestClusters*fewestClusters) {
		ks = append(ks, k)
	}
	ks = append(ks, most)
	clustering, silhouettes := kmeans.Choose(vectors, ks)
	pool.Clusters, pool.Silhouettes = clustering.K(), map[string]float64{}
	for i, k := range ks {
		pool.Silhouettes[strconv.Itoa(k)] = silhouettes[i]
	}
	return clustering
}

// keep adds to the pool the earlier drafts that still stand for a cluster, and returns the clusters that need no new one.
func (p *Processor) keep(ctx context.Context, old []schemas.Demonstration, clustering kmeans.Clustering, pool *schemas.Pool) (map[int]bool, error) {
	old = slices.DeleteFunc(slices.Clone(old), func(d schemas.Demonstration) bool { return d.Status == schemas.ReviewRejected })
	slices.SortStableFunc(old, func(a, b schemas.Demonstration) int { return cmp.Compare(a.Status, b.Status) }) // approved first
	texts := make([]string, len(old))
	for i, d := range old {
		texts[i] = d.Stylized
	}
	vectors, err := p.Embedder.Embed(ctx, texts)
	covered := map[int]bool{}
	for i, vector := range vectors {
		cluster, within := clustering.Place(vector)
		if within && !covered[cluster] && old[i].Status == schemas.ReviewDraft {
			pool.Demonstrations = append(pool.Demonstrations, old[i])
		}
		covered[cluster] = covered[cluster] || within
	}
	return covered, err
}

// ask returns the drafts that pass the gate and are no copies.
func (p *Processor) ask(ctx context.Context, sentences []schemas.Sentence) (passed []schemas.Pair, _ error) {
	drafts := make([]schemas.Candidate, len(sentences))
	var group errgroup.Group // one failure does not cancel calls that are being paid for
	for i, sentence := range sentences {
		group.Go(func() (err error) {
			if drafts[i], err = p.Teacher.Rewrite(ctx, sentence, "", nil); fault.IsPermanent(err) {
				return nil // the pool does without this sentence; invert will report it
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	verdicts, err := p.Judge(ctx, slices.DeleteFunc(drafts, func(d schemas.Candidate) bool { return d.ID == "" }))
	for _, verdict := range verdicts {
		if pair, ok := verdict.(schemas.Pair); ok && !prose.Same(pair.Neutral, pair.Stylized) {
			passed = append(passed, pair)
		}
	}
	return passed, err
}
