package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/httpapi/console"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/schemas"
)

// stale is for a change to something that is no longer as the page showed it.
func stale(format string, args ...any) error {
	return refusal{errorConflict, fmt.Errorf("it has been changed elsewhere, "+format, args...)}
}

// change is what the console posts. Each route reads the fields that it needs.
type change struct {
	Checkpoint, Stylized, Neutral, Status, Sentence, Origin string
	// Seen is what the page showed: the served checkpoint's id, or a demonstration's neutral side and status.
	Seen, SeenStatus string
	trial
}

// addConsole adds the page, and the routes that only it uses.
func (a api) addConsole(mux *http.ServeMux) {
	console.Add(mux)
	mux.Handle("GET /console/stream", route(func(w http.ResponseWriter, r *http.Request) error {
		flows, err := a.Pipeline.Flows(r.Context())
		return answer(w, http.StatusOK, flows, err)
	}))
	mux.Handle("GET /console/limits", route(func(w http.ResponseWriter, _ *http.Request) error {
		most := int64(a.settings.HTTPMaxBody)
		return answer(w, http.StatusOK, object{"bytes": most, "size": size(most)}, nil)
	}))
	var promoting, reviewing, trying sync.Mutex // a trial loads a model outside the serving limit
	for pattern, handle := range map[string]handler{
		"GET /console/styles/{style}/learning": a.learning,
		"GET /console/styles/{style}/recent":   a.recent,
		"GET /console/styles/{style}/demonstrations": func(r *http.Request, style string, _ change) (any, error) {
			return a.Pairs.Demonstrations(r.Context(), style)
		},
		"POST /console/styles/{style}/review": singly(&reviewing, a.review),
		"POST /console/styles/{style}/strike": singly(&reviewing, func(r *http.Request, style string, c change) (any, error) {
			return object{}, a.Pairs.Strike(r.Context(), style, c.Sentence, c.Origin)
		}),
		"POST /console/styles/{style}/write": written,
		"POST /console/styles/{style}/promote": singly(&promoting, a.ifServed(func(r *http.Request, style string, c change) (any, error) {
			return a.Catalog.Promote(r.Context(), style, c.Checkpoint)
		})),
		"POST /console/styles/{style}/rollback": singly(&promoting, a.ifServed(func(r *http.Request, style string, _ change) (any, error) {
			return a.Catalog.RollBack(r.Context(), style)
		})),
		"POST /console/styles/{style}/try": singly(&trying, a.try),
	} {
		mux.Handle(pattern, route(func(w http.ResponseWriter, r *http.Request) error {
			var c change
			if r.Method == http.MethodPost {
				if err := decode(r, &c, "{}"); err != nil {
					return err
				}
			}
			style := r.PathValue("style")
			if err := schemas.CheckStyle(style); err != nil {
				return invalid(err)
			}
			body, err := handle(r, style, c)
			if fault.IsPermanent(err) {
				return invalid(err)
			}
			return answer(w, http.StatusOK, body, err)
		}))
	}
}

// handler is a route about one style. A service's permanent error is the request's fault.
type handler func(r *http.Request, style string, c change) (any, error)

func singly(turn *sync.Mutex, handle handler) handler {
	return func(r *http.Request, style string, c change) (any, error) {
		turn.Lock()
		defer turn.Unlock()
		return handle(r, style, c)
	}
}

func (a api) ifServed(handle handler) handler {
	return func(r *http.Request, style string, c change) (any, error) {
		served, err := a.Catalog.Serving(r.Context(), style, schemas.KindGenerator)
		if err != nil {
			return nil, err
		} else if served.ID != c.Seen {
			return nil, stale("and %s is served now: look again", cmp.Or(served.ID, "none"))
		}
		return handle(r, style, c)
	}
}

func (a api) learning(r *http.Request, style string, _ change) (any, error) {
	learning, err := a.Status.Learning(r.Context(), style)
	if err != nil {
		return nil, err
	}
	checkpoints, err := a.Catalog.List(r.Context(), style)
	if err != nil {
		return nil, err
	}
	for i := range checkpoints {
		checkpoints[i].Files, checkpoints[i].Data = nil, nil
	}
	promoted, err := a.Catalog.Serving(r.Context(), style, schemas.KindGenerator)
	if err != nil {
		return nil, err
	}
	earlier, err := a.Catalog.Earlier(r.Context(), style)
	return object{"learning": learning, "checkpoints": checkpoints, "promoted": promoted.ID, "earlier": earlier.ID}, err
}

// recent adds the gate's limits, as this process has them, by the names of their scores.
func (a api) recent(r *http.Request, style string, _ change) (any, error) {
	recent, err := a.Status.Recent(r.Context(), style)
	g := a.Gates.Limits(a.Styles.Known(style))
	limits := map[string]string{
		"length_ratio":  fmt.Sprintf("%.2g to %g", 1/g.MaxLengthRatio, g.MaxLengthRatio),
		"contradiction": fmt.Sprintf("at most %g, or %g if negations differ", g.MaxContradiction, g.MaxNegated),
	}
	for name, least := range map[string]float64{"similarity": g.MinSimilarity, "entailment": g.MinEntailment, "neutrality": g.MinNeutrality} {
		if least != 0 {
			limits[name] = fmt.Sprint("at least ", least)
		}
	}
	return object{"recent": recent, "limits": limits}, err
}

func (a api) review(r *http.Request, style string, c change) (any, error) {
	row := corpus.Row{Stylized: corpus.Cell(c.Stylized), Neutral: corpus.Cell(c.Neutral), Status: c.Status}
	if c.Status != schemas.ReviewApproved && c.Status != schemas.ReviewRejected {
		return nil, invalid(errors.New("the status must be approved or rejected"))
	} else if err := cmp.Or(schemas.CheckText(row.Stylized), schemas.CheckText(row.Neutral)); err != nil {
		return nil, invalid(err)
	}
	pool, err := a.Pairs.Demonstrations(r.Context(), style)
	if err != nil {
		return nil, err
	}
	// One that a refresh has dropped meanwhile comes back with its review.
	if i := slices.IndexFunc(pool.Demonstrations, func(d schemas.Demonstration) bool { return d.Stylized == c.Stylized }); i >= 0 {
		if d := pool.Demonstrations[i]; d.Neutral != c.Seen || d.Status != c.SeenStatus {
			return nil, stale("to %q, and is %s", d.Neutral, d.Status)
		}
	}
	_, err = a.Pairs.ImportDemonstrations(r.Context(), style, []corpus.Row{row})
	return object{"neutral": row.Neutral, "status": row.Status}, err
}
