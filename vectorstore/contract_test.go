package vectorstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/idiolect/idiolect/internal/testkit/qdranttest"
)

// testSpace has a size that is not a multiple of dot's stride.
var testSpace = Space{Embedder: "test/embedder", Dimensions: 19}

// An opener opens the same storage each time it is called.
type opener func(Space) (Store, error)

// eachStore runs one clause of the contract on fresh storage of each kind.
func eachStore(t *testing.T, clause func(t *testing.T, s Store, reopen opener)) {
	run := func(t *testing.T, open opener) { clause(t, mustOpen(t, open), open) }
	t.Run("embedded", func(t *testing.T) { run(t, embeddedIn(t.TempDir())) })
	t.Run("qdrant", func(t *testing.T) {
		run(t, qdrantAt(t, QdrantConfig{URL: qdranttest.Start(t), Collection: qdranttest.Collection()}))
	})
}

func embeddedIn(dir string) opener {
	return func(space Space) (Store, error) { return OpenEmbedded(dir, space) }
}

func qdrantAt(t *testing.T, cfg QdrantConfig) opener {
	return func(space Space) (Store, error) { return OpenQdrant(t.Context(), cfg, space) }
}

func mustOpen(t *testing.T, open opener) Store {
	t.Helper()
	s, err := open(testSpace)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one that says %q", err, part)
		}
	}
	if errors.Is(err, ErrInvalid) {
		t.Fatalf("%v blames the input", err)
	}
}

// point is the same for the same n. Its vector is not of length 1.
func point(n int) Point {
	random := rand.New(rand.NewPCG(uint64(n), 7))
	p := Point{
		ID:    fmt.Sprintf("p%05d", n),
		Style: []string{"pirate", "bard", "legal"}[n%3],
		Kind:  []string{"sentence", "demo"}[n%2],
		Text:  fmt.Sprintf("naïve 🦜 %d\n", n),
	}
	for range testSpace.Dimensions {
		p.Vector = append(p.Vector, float32(random.NormFloat64()))
	}
	return p
}

func points(from, to int) []Point {
	var all []Point
	for n := from; n < to; n++ {
		all = append(all, point(n))
	}
	return all
}

func only(all []Point, filter Filter) []Point {
	return slices.DeleteFunc(slices.Clone(all), func(p Point) bool {
		return p.Style != cmp.Or(filter.Style, p.Style) || p.Kind != cmp.Or(filter.Kind, p.Kind)
	})
}

func inner(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func cosine(a, b []float32) float64 { return inner(a, b) / math.Sqrt(inner(a, a)*inner(b, b)) }

func near(a, b float64) bool { return math.Abs(a-b) < 1e-5 }

// wantPoints checks Count and Scan against want.
func wantPoints(t *testing.T, s Store, filter Filter, want []Point) {
	t.Helper()
	var got []Point
	check(t, s.Scan(t.Context(), filter, func(p Point) error {
		got = append(got, p)
		return nil
	}))
	count, err := s.Count(t.Context(), filter)
	check(t, err)
	if count != len(want) || len(got) != len(want) {
		t.Fatalf("%+v: counted %d and scanned %d, want %d", filter, count, len(got), len(want))
	}
	order := func(a, b Point) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Kind, b.Kind)) }
	slices.SortFunc(got, order)
	for i, w := range slices.SortedFunc(slices.Values(want), order) {
		g := got[i]
		if order(g, w) != 0 || g.Style != w.Style || g.Text != w.Text ||
			!near(cosine(g.Vector, w.Vector), 1) || !near(inner(g.Vector, g.Vector), 1) {
			t.Fatalf("%+v: got %.60v, want %.60v at length 1", filter, g, w)
		}
	}
}

var filters = []Filter{{}, {Style: "bard"}, {Kind: "demo"}, {"pirate", "sentence"}, {Style: "pirat"}}

func TestSearchFindsTheNearest(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		all := points(0, 120)
		check(t, s.Upsert(t.Context(), all))
		var queries [][]float32
		for _, p := range points(100, 100+queriesPerRequest+3) {
			queries = append(queries, p.Vector)
		}
		for _, filter := range filters {
			for _, limit := range []int{0, 1, 8, 50} {
				results, err := s.Search(t.Context(), filter, queries, limit)
				check(t, err)
				if len(results) != len(queries) {
					t.Fatalf("%d results for %d queries", len(results), len(queries))
				}
				want := only(all, filter)
				for q, query := range queries {
					scores := map[string]float64{}
					for _, p := range want {
						scores[p.ID] = cosine(query, p.Vector)
					}
					slices.SortFunc(want, func(a, b Point) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
					if !slices.EqualFunc(results[q], want[:min(limit, len(want))], func(m Match, p Point) bool {
						return m.ID == p.ID && m.Text == p.Text && near(float64(m.Score), scores[p.ID])
					}) {
						t.Fatalf("%+v, limit %d, query %d: got %v", filter, limit, q, results[q])
					}
				}
			}
		}
	})
}

func TestScanAndCountSurviveReopening(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, reopen opener) {
		wantPoints(t, s, Filter{}, nil)
		all := points(0, 2*pointsPerRequest+9)
		all[0].Text = strings.Repeat("x", 5<<20) // past gRPC's default limit
		check(t, s.Upsert(t.Context(), nil))
		check(t, s.Upsert(t.Context(), all))
		check(t, s.Close())
		s = mustOpen(t, reopen)
		for _, filter := range filters {
			wantPoints(t, s, filter, only(all, filter))
		}
	})
}

func TestIdentityIsKindAndID(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, reopen opener) {
		at := func(n int, kind, id string) Point {
			p := point(n)
			p.Kind, p.ID = kind, id
			return p
		}
		others := []Point{at(0, "b", "bc"), at(1, "ab", "c")}
		check(t, s.Upsert(t.Context(), append([]Point{at(2, "a", "bc")}, others...)))
		check(t, s.Upsert(t.Context(), []Point{at(3, "a", "bc"), at(4, "a", "bc")}))
		want := append(others, at(4, "a", "bc"))
		for _, change := range []func(*Point){
			func(*Point) {},
			func(p *Point) { p.Text = "changed" },
			func(p *Point) { p.Vector = point(9).Vector },
			func(p *Point) { p.Style = "pirate" },
		} {
			wantPoints(t, s, Filter{}, want)
			change(&want[2])
			check(t, s.Upsert(t.Context(), want[2:]))
		}
		wantPoints(t, s, Filter{Style: "bard"}, only(want, Filter{Style: "bard"}))
		check(t, s.Close())
		wantPoints(t, mustOpen(t, reopen), Filter{}, want)
	})
}

func TestInvalidInput(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		invalid := func(what string, err error) {
			t.Helper()
			if !errors.Is(err, ErrInvalid) {
				t.Errorf("%s: got %v, want ErrInvalid", what, err)
			}
		}
		for name, spoil := range map[string]func(*Point){
			"vector short": func(p *Point) { p.Vector = p.Vector[1:] },
			"vector NaN":   func(p *Point) { p.Vector[3] = float32(math.NaN()) },
			"vector Inf":   func(p *Point) { p.Vector[3] = float32(math.Inf(-1)) },
			"vector zero":  func(p *Point) { clear(p.Vector) },
			"no id":        func(p *Point) { p.ID = "" },
			"id":           func(p *Point) { p.ID = "\xff" },
			"style":        func(p *Point) { p.Style = "\xff" },
			"kind":         func(p *Point) { p.Kind = "\xff" },
			"text":         func(p *Point) { p.Text = "\xff" },
			"huge":         func(p *Point) { p.Text = strings.Repeat("x", maxTextBytes) },
		} {
			bad := point(1)
			spoil(&bad)
			invalid(name, s.Upsert(t.Context(), []Point{point(0), bad}))
			if strings.HasPrefix(name, "vector") {
				_, err := s.Search(t.Context(), Filter{}, [][]float32{bad.Vector}, 1)
				invalid("query "+name, err)
			}
		}
		_, err := s.Search(t.Context(), Filter{}, nil, -1)
		invalid("limit", err)
		for name, call := range calls(s, Filter{Style: "\xff"}) {
			if name != "Upsert" {
				invalid(name+" filter", call(t.Context()))
			}
		}
		wantPoints(t, s, Filter{}, nil)
	})
}

func calls(s Store, filter Filter) map[string]func(context.Context) error {
	return map[string]func(context.Context) error{
		"Upsert": func(ctx context.Context) error { return s.Upsert(ctx, points(0, 1)) },
		"Scan":   func(ctx context.Context) error { return s.Scan(ctx, filter, func(Point) error { return nil }) },
		"Search": func(ctx context.Context) error {
			_, err := s.Search(ctx, filter, [][]float32{point(0).Vector}, 1)
			return err
		},
		"Count": func(ctx context.Context) error {
			_, err := s.Count(ctx, filter)
			return err
		},
	}
}

func TestExtremeMagnitudes(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		all := points(0, 2)
		for i := range testSpace.Dimensions {
			all[0].Vector[i] *= 1e30
			all[1].Vector[i] *= 1e-30
		}
		check(t, s.Upsert(t.Context(), all))
		wantPoints(t, s, Filter{}, all)
	})
}

func TestCancelledAndClosed(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for name, call := range calls(s, Filter{}) {
			if err := call(cancelled); !errors.Is(err, context.Canceled) {
				t.Errorf("%s when cancelled: %v", name, err)
			}
		}
		check(t, s.Close())
		for _, call := range calls(s, Filter{}) {
			wantError(t, call(t.Context()), "closed")
		}
	})
}

func TestScanStopsAndSharesNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		given := points(0, 5)
		check(t, s.Upsert(t.Context(), given))
		if !slices.Equal(given[0].Vector, point(0).Vector) {
			t.Error("Upsert changed the caller's vector")
		}
		clear(given[0].Vector)
		stop, visits := errors.New("stop"), 0
		err := s.Scan(t.Context(), Filter{}, func(p Point) error {
			visits++
			clear(p.Vector)
			check(t, s.Upsert(t.Context(), points(5, 6)))
			return stop
		})
		if !errors.Is(err, stop) || visits != 1 {
			t.Errorf("got %v after %d visits", err, visits)
		}
		wantPoints(t, s, Filter{}, points(0, 6))
	})
}

func TestConcurrentWritesAreSearchableOnReturn(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, _ opener) {
		var group errgroup.Group
		for mine := range slices.Chunk(points(0, 48), 6) {
			group.Go(func() error {
				for _, p := range mine {
					if err := s.Upsert(t.Context(), []Point{p}); err != nil {
						return err
					}
					found, err := s.Search(t.Context(), Filter{p.Style, p.Kind}, [][]float32{p.Vector}, 1)
					if err != nil || len(found[0]) != 1 || found[0][0].ID != p.ID {
						return errors.Join(err, fmt.Errorf("searching for %s found %v", p.ID, found))
					}
				}
				return nil
			})
		}
		check(t, group.Wait())
		wantPoints(t, s, Filter{}, points(0, 48))
	})
}

func TestRefusesAnotherSpace(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, reopen opener) {
		check(t, s.Upsert(t.Context(), points(0, 3)))
		check(t, s.Close())
		_, err := reopen(Space{"other/embedder", testSpace.Dimensions})
		wantError(t, err, "test/embedder", "other/embedder", "go back")
		_, err = reopen(Space{testSpace.Embedder, 4})
		wantError(t, err, "19 dimensions", "4 dimensions")
		_, err = reopen(Space{})
		wantError(t, err, "needs an embedder")
		wantPoints(t, mustOpen(t, reopen), Filter{}, points(0, 3))
	})
}

func TestDeletedPointsStayDeleted(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store, reopen opener) {
		all := points(0, 12)
		check(t, s.Upsert(t.Context(), all))
		for range 2 {
			check(t, s.Delete(t.Context(), "sentence", []string{all[0].ID, all[1].ID, all[2].ID, "absent"}))
		}
		if err := s.Delete(t.Context(), "sentence", []string{all[4].ID, ""}); !errors.Is(err, ErrInvalid) {
			t.Errorf("an empty id gave %v", err)
		}
		check(t, s.Upsert(t.Context(), points(12, 14)))
		want := append([]Point{all[1]}, points(3, 14)...) // the second is of another kind
		wantPoints(t, s, Filter{}, want)
		check(t, s.Close())
		wantPoints(t, mustOpen(t, reopen), Filter{}, want)
	})
}
