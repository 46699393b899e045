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

// errStale is for a change to something that is no longer as the page showed it.
var errStale = errors.New("it has been changed elsewhere")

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
	mux.HandleFunc("GET /console/stream", func(w http.ResponseWriter, r *http.Request) {
		flows, err := a.Pipeline.Flows(r.Context())
		answer(w, r, http.StatusOK, flows, err)
	})
	mux.HandleFunc("GET /console/limits", func(w http.ResponseWriter, _ *http.Request) {
		most := int64(a.MaxBody)
		reply(w, http.StatusOK, object{"bytes": most, "size": size(most)})
	})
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
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var c change
			if r.Method == http.MethodPost && !decode(w, r, &c, "{}") {
				return
			}
			style := r.PathValue("style")
			if err := schemas.CheckStyle(style); err != nil {
				refuse(w, r, schemas.ErrorInvalid, err)
				return
			}
			switch body, err := handle(r, style, c); {
			case errors.Is(err, errStale):
				refuse(w, r, errorConflict, err)
			case fault.IsPermanent(err):
				refuse(w, r, schemas.ErrorInvalid, err)
			default:
				answer(w, r, http.StatusOK, body, err)
			}
		})
	}
}

// handler marks an error in the request as permanent.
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
			return nil, fmt.Errorf("%w, and %s is served now: look again", errStale, cmp.Or(served.ID, "none"))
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
		return nil, fault.Permanent(errors.New("the status must be approved or rejected"))
	} else if err := cmp.Or(schemas.CheckText(row.Stylized), schemas.CheckText(row.Neutral)); err != nil {
		return nil, fault.Permanent(err)
	}
	pool, err := a.Pairs.Demonstrations(r.Context(), style)
	if err != nil {
		return nil, err
	}
	// One that a refresh has dropped meanwhile comes back with its review.
	if i := slices.IndexFunc(pool.Demonstrations, func(d schemas.Demonstration) bool { return d.Stylized == c.Stylized }); i >= 0 {
		if d := pool.Demonstrations[i]; d.Neutral != c.Seen || d.Status != c.SeenStatus {
			return nil, fmt.Errorf("%w, to %q, and is %s", errStale, d.Neutral, d.Status)
		}
	}
	_, err = a.Pairs.ImportDemonstrations(r.Context(), style, []corpus.Row{row})
	return object{"neutral": row.Neutral, "status": row.Status}, err
}
