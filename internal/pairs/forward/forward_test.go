package forward_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/internal/app"
	"github.com/idiolect/idiolect/internal/fault"
	"github.com/idiolect/idiolect/internal/forget"
	"github.com/idiolect/idiolect/internal/pairs/forward"
	"github.com/idiolect/idiolect/internal/state"
	"github.com/idiolect/idiolect/internal/state/origins"
	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/testkit/apptest"
	"github.com/idiolect/idiolect/internal/testkit/replay"
	"github.com/idiolect/idiolect/internal/text/corpus"
	"github.com/idiolect/idiolect/internal/text/everyday"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

var check = testkit.Check

func voiced(plain string) string { return "Forsooth, " + plain }

// teacher is a replay that also keeps every request.
type teacher struct {
	*replay.Teacher
	setting string
	before  func() // if set, is called before each answer

	mu   sync.Mutex
	sent strings.Builder
}

// newTeacher knows the bundled sentences, the exam too, and some more.
func newTeacher(t *testing.T, rewrite func(string) string, more ...corpus.Row) *teacher {
	var rows []corpus.Row
	plain, exam := everyday.Sentences()
	for _, text := range slices.Concat(plain, exam, corpus.Texts(more)) {
		rows = append(rows, corpus.Row{Neutral: text, Stylized: rewrite(text)})
	}
	s := &teacher{Teacher: replay.Of(nil, rows...)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.sent.Write(body)
		before := s.before
		s.mu.Unlock()
		if r.Body = io.NopCloser(bytes.NewReader(body)); before != nil {
			before()
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.setting = "llm.base_url=" + server.URL + "/v1"
	return s
}

func (s *teacher) saw(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(s.sent.String(), text)
}

func (s *teacher) requests() int {
	requests, _ := s.Asked()
	return requests
}

func withPairs(t *testing.T, n int, settings ...string) *app.App {
	a := apptest.Open(t, settings...)
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, apptest.Rows("book.tsv", 0, n)))(t)
	return a
}

func forwardPairs(t *testing.T, a *app.App) []schemas.Pair {
	return slices.DeleteFunc(apptest.Must(a.Pairs.List(t.Context(), "s"))(t), func(p schemas.Pair) bool { return p.Origin != schemas.OriginForward })
}

func plainRows(file string, texts ...string) (rows []corpus.Row) {
	for i, text := range texts {
		rows = append(rows, corpus.Row{Place: corpus.Place{File: file, Line: i + 1}, Stylized: text})
	}
	return rows
}

func TestTheyArePackedAndPaidForOnceAndNothingHeldOutIsSent(t *testing.T) {
	teacher := newTeacher(t, func(plain string) string {
		if len(plain)%8 == 0 {
			return "Forsooth, 77 geese did fly over yonder mill."
		}
		return voiced(plain)
	})
	a := withPairs(t, 120, teacher.setting, "synthesize.forward=100")
	made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	requests, sentences := teacher.Asked()
	if made.Stopped != nil || made.Passed < 70 || made.Passed == 100 || len(forwardPairs(t, a)) != made.Passed || sentences != 100 || requests > 25 {
		t.Fatalf("%d requests for %d sentences made %+v", requests, sentences, made)
	}
	shown := map[string]bool{}
	for _, row := range apptest.Rows("", 0, 120) {
		if shown[schemas.SentenceID("s", row.Stylized)] = true; prose.HeldOut(row.Stylized) && teacher.saw(row.Stylized) {
			t.Errorf("the teacher was shown the held-out %q", row.Stylized)
		}
	}
	for _, pair := range forwardPairs(t, a) {
		if pair.Stylized != voiced(pair.Neutral) || origins.Of(pair.Origin).Authored || pair.Teacher == "" || !strings.HasPrefix(pair.Source, "everyday:") ||
			len(pair.Demonstrations) == 0 || slices.ContainsFunc(pair.Demonstrations, func(id string) bool { return !shown[id] }) {
			t.Errorf("a pair is %+v", pair)
		}
	}
	if s := apptest.Must(a.Status.Of(t.Context(), "s"))(t); s.Tally != (state.Tally{}) || s.Pairs != 120+made.Passed || s.Replies != 100 {
		t.Errorf("the status is %+v", s)
	}

	// Another process, another address, and other pairs to show.
	check(t, a.Close())
	moved := newTeacher(t, voiced)
	a = apptest.Beside(t, a, moved.setting, "synthesize.forward=100")
	apptest.Must(a.Pairs.Import(t.Context(), "s", schemas.OriginImported, apptest.Rows("more.tsv", 120, 160)))(t)
	if again := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t); again.Passed != 0 || again.Stopped != nil || moved.requests() != 0 {
		t.Errorf("%d more requests made %+v", moved.requests(), again)
	}
}

func TestTwoProcessesPayOnce(t *testing.T) {
	teacher := newTeacher(t, voiced)
	settings := []string{teacher.setting, "synthesize.forward=30", "llm.pack=1"}
	first := withPairs(t, 100, settings...)
	var both sync.WaitGroup
	for _, a := range []*app.App{first, apptest.Beside(t, first, settings...)} {
		both.Go(func() {
			if _, err := a.Forward.Bundled(t.Context(), "s"); err != nil {
				t.Error(err)
			}
		})
	}
	if both.Wait(); teacher.requests() != 30 {
		t.Errorf("%d requests", teacher.requests())
	}
}

func TestSomeStylesAskNothing(t *testing.T) {
	teacher := newTeacher(t, voiced)
	for name, a := range map[string]*app.App{
		"few pairs":         withPairs(t, 99, teacher.setting),
		"turned off":        withPairs(t, 100, teacher.setting, "synthesize.forward=0"),
		"another language":  withPairs(t, 100, teacher.setting, "style.language=fr"),
		"the local teacher": withPairs(t, 100, "llm.model=idiolect-tests/absent"),
	} {
		if made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t); made.Tried() || teacher.requests() > 0 {
			t.Errorf("%s: %d requests made %+v", name, teacher.requests(), made)
		}
	}
}

func TestASpentBudgetKeepsWhatWasPaidFor(t *testing.T) {
	teacher := newTeacher(t, voiced)
	a := withPairs(t, 100, teacher.setting, "synthesize.forward=40", "llm.pack=1", "llm.concurrency=2")
	check(t, a.Styles.SetBudget(t.Context(), "s", new(int64(4000)), nil))
	made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	judged := made.Passed
	for _, n := range made.Rejected {
		judged += n
	}
	if !errors.Is(made.Stopped, fault.ErrBudget) || made.Passed == 0 || judged != teacher.requests() || judged > 20 {
		t.Fatalf("%d requests made %+v", teacher.requests(), made)
	}
	check(t, a.Styles.SetBudget(t.Context(), "s", new(int64(0)), nil))
	if made = apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t); made.Stopped != nil || teacher.requests() != 40 || len(forwardPairs(t, a)) < 30 {
		t.Errorf("%d requests made %+v", teacher.requests(), made)
	}
}

func TestAFailingTeacherIsAskedForOneRoundEver(t *testing.T) {
	for reason, rewrite := range map[string]func(string) string{
		"copied":          func(plain string) string { return plain },
		"empty":           func(string) string { return "" },
		"meaning_changed": func(string) string { return "Forsooth, the geese did fly over yonder mill." },
	} {
		t.Run(reason, func(t *testing.T) {
			teacher := newTeacher(t, rewrite)
			a := withPairs(t, 100, teacher.setting, "llm.pack=1")
			for range 2 {
				made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
				if !strings.Contains(fmt.Sprint(made.Stopped), "asked for no more") || made.Rejected[reason] < 32 || teacher.requests() != 64 || len(forwardPairs(t, a)) > 0 {
					t.Fatalf("%d requests made %+v", teacher.requests(), made)
				}
			}
			a = apptest.Beside(t, a, newTeacher(t, voiced).setting, "llm.model=stronger", "synthesize.forward=20")
			if made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t); made.Stopped != nil || made.Passed < 15 {
				t.Errorf("another teacher made %+v", made)
			}
		})
	}
}

func TestTheGateJudgesAUsersOwnSentences(t *testing.T) {
	_, exam := everyday.Sentences()
	answers := map[string]string{
		"Save changes":                            "Save changes",
		"The printer is out of paper.":            "The printer be out of paper.",
		"The invoice is due on the first Monday.": "The invoice is due on the first Monday.",
		"The lift carries 12 people.":             "The lift beareth 21 people.",
		"Your order {id} has been shipped.":       "Thy order hath been shipped.",
		"The shop opens late on Fridays.":         "",
	}
	texts := []string{exam[0], strings.ToUpper(exam[1]), "Save changes"}
	for text := range answers {
		texts = append(texts, text)
	}
	rows := plainRows("docs/help.txt", texts...)
	teacher := newTeacher(t, func(plain string) string { return answers[plain] }, rows...)
	a := withPairs(t, 100, teacher.setting)
	made := apptest.Must(a.Forward.Own(t.Context(), "s", rows))(t)
	if _, asked := teacher.Asked(); asked != 6 || made.Passed != 2 || fmt.Sprint(made.Rejected) != "map[copied:1 empty:1 number_changed:1 span_changed:1]" {
		t.Errorf("%d sentences made %+v", asked, made)
	}
	if got := forwardPairs(t, a); !slices.ContainsFunc(got, func(p schemas.Pair) bool { return p.Stylized == "Save changes" && p.Source == "help.txt:3" }) {
		t.Errorf("the pairs are %+v", got)
	}
}

func TestTheyAreForgottenAndErasedWithWhatWasShownAndWithTheirFile(t *testing.T) {
	ctx := t.Context()
	diary := []corpus.Row{{Place: corpus.Place{File: "diary.tsv", Line: 1}, Neutral: "The volcano erupted last night.", Stylized: "Yon volcano did spew its fire yesternight."}}
	own := plainRows("own.txt", "The volcano may erupt again.", "The volcano erupted 3 times.", "Where is your old horse now?", "You have 4 red books.")
	first := newTeacher(t, func(plain string) string { return voiced(strings.NewReplacer("3", "5", "4", "6").Replace(plain)) }, own...)
	settings := []string{first.setting, "llm.pack=1", "llm.demonstrations=1"}
	a := withPairs(t, 100, settings...)
	apptest.Must(a.Pairs.Import(ctx, "s", schemas.OriginImported, diary))(t)
	if made := apptest.Must(a.Forward.Own(ctx, "s", own))(t); made.Passed != 2 {
		t.Fatalf("it made %+v", made)
	}
	if done, left := apptest.Must(a.Forget.Forget(ctx, "s", "diary.tsv"))(t), forwardPairs(t, a); done.Pairs != 2 || len(left) != 1 || left[0].Neutral != own[2].Stylized {
		t.Fatalf("forgot %+v, and left %+v", done, left)
	}

	// Neither of the replies that were shown the diary is used again, be it the rejected one.
	second := newTeacher(t, func(plain string) string { return "Verily, " + plain }, own...)
	settings[0] = second.setting
	check(t, a.Close())
	a = apptest.Beside(t, a, settings...)
	if made := apptest.Must(a.Forward.Own(ctx, "s", own))(t); made.Passed != 2 || second.requests() != 2 || second.saw("yesternight") {
		t.Fatalf("%d requests made %+v", second.requests(), made)
	}

	erasing := func(source string) (everything string, err error) {
		check(t, a.Close())
		err = app.Erase(ctx, a.Pipeline.Home, a.Settings, io.Discard, "s", source, func(forget.Outcome) {}, func(forget.Report) {})
		a = apptest.Beside(t, a, settings...)
		var all strings.Builder
		for _, topic := range topics.All {
			check(t, topic.Tail(ctx, a.Kafka, false, json.NewEncoder(&all)))
		}
		return all.String(), err
	}
	if _, err := erasing("dairy.tsv"); !errors.Is(err, forget.ErrNothing) {
		t.Errorf("a misspelt source gave %v", err)
	}
	all, err := erasing("diary.tsv")
	if err != nil || strings.Contains(all, "Forsooth, The volcano") || !strings.Contains(all, "6 red books") || len(forwardPairs(t, a)) != 3 {
		t.Fatalf("erasing gave %v, and left %+v", err, forwardPairs(t, a))
	}
	if apptest.Must(a.Forward.Own(ctx, "s", own))(t); second.requests() != 2 {
		t.Errorf("%d requests", second.requests())
	}
	all, err = erasing("notes/own.txt")
	if err != nil || strings.Contains(all, "Forsooth") || strings.Contains(all, "volcano") || len(apptest.Must(a.Pairs.List(ctx, "s"))(t)) != 100 {
		t.Errorf("erasing gave %v, and left %+v", err, forwardPairs(t, a))
	}
}

func TestARunThatForgetOvertakesBringsNothingBack(t *testing.T) {
	teacher := newTeacher(t, voiced)
	a := withPairs(t, 100, teacher.setting)
	teacher.before = sync.OnceFunc(func() {
		if _, err := a.Forget.Forget(t.Context(), "s", ""); err != nil {
			t.Error(err)
		}
	})
	made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	if _, asked := teacher.Asked(); asked != 64 || made.Passed != 0 || len(apptest.Must(a.Pairs.List(t.Context(), "s"))(t)) != 0 {
		t.Errorf("%d sentences made %+v", asked, made)
	}
}

func TestRedoingATeacherRetractsThem(t *testing.T) {
	teacher := newTeacher(t, voiced)
	a := withPairs(t, 100, teacher.setting, "synthesize.forward=10", "llm.pack=1")
	made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	if apptest.Must(a.Pairs.Redo(t.Context(), "s", forwardPairs(t, a)[0].Teacher, ""))(t); len(forwardPairs(t, a)) > 0 {
		t.Fatal("they stand")
	}
	if apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t); len(forwardPairs(t, a)) != made.Passed || teacher.requests() != 10+made.Passed {
		t.Errorf("%d requests made %d pairs, after %+v", teacher.requests(), len(forwardPairs(t, a)), made)
	}
}

func TestTheThresholdsJobHasThemOrGoesAheadWithout(t *testing.T) {
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer locked.Close()
	for notice, setting := range map[string]string{"new forward pairs": newTeacher(t, voiced).setting, "trains without the rest": "llm.base_url=" + locked.URL} {
		a := withPairs(t, 110, setting, "synthesize.forward=80", "train.threshold=110")
		ctx, stop := context.WithCancel(t.Context())
		var jobs []schemas.Job
		check(t, a.Up(ctx, []string{"accumulate"}, func(context.Context) error {
			defer stop()
			testkit.Eventually(t, "a job", func() bool {
				check(t, topics.Jobs.Scan(ctx, a.Kafka, func(job schemas.Job, _ streams.Record) error { jobs = append(jobs, job); return nil }))
				return len(jobs) > 0
			})
			return nil
		}))
		var said strings.Builder
		check(t, topics.Notices.Scan(t.Context(), a.Kafka, func(n schemas.Notice, _ streams.Record) error { said.WriteString(n.Message); return nil }))
		made := len(forwardPairs(t, a))
		if jobs[0].Pairs != 110+made || (made > 60) != (notice == "new forward pairs") || !strings.Contains(said.String(), notice) {
			t.Errorf("with %d forward pairs the jobs are %+v, after %q", made, jobs, &said)
		}
	}
}

func TestADialectsDoubledDenialIsNoLoss(t *testing.T) {
	rows := plainRows("help.txt", "The shop does not sell any stamps.")
	a := withPairs(t, 100, newTeacher(t, func(string) string { return "The shop don't sell no stamps." }, rows...).setting)
	if made := apptest.Must(a.Forward.Own(t.Context(), "s", rows))(t); made.Passed != 1 {
		t.Errorf("it made %+v", made)
	}
}

func TestOneThatIsStruckOutIsNotMadeAgain(t *testing.T) {
	teacher := newTeacher(t, voiced)
	a := withPairs(t, 120, teacher.setting, "synthesize.forward=8")
	made := apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	check(t, a.Pairs.Strike(t.Context(), "s", forwardPairs(t, a)[0].SentenceID, schemas.OriginForward))
	asked := teacher.requests()
	apptest.Must(a.Forward.Bundled(t.Context(), "s"))(t)
	if left := forwardPairs(t, a); len(left) != made.Passed-1 || teacher.requests() != asked {
		t.Errorf("of %d pairs %d are left, after %d more requests", made.Passed, len(left), teacher.requests()-asked)
	}
}

func TestDistilledPairsBringNoJobNearerAndGoWithAnyForgetting(t *testing.T) {
	ctx, a := t.Context(), withPairs(t, 10)
	apptest.Must(a.Pairs.Import(ctx, "s", schemas.OriginImported, apptest.Rows("diary.tsv", 10, 11)))(t)
	seen, _, _, err := a.Train.Pairs.Snapshot(ctx, "s")
	check(t, err)
	check(t, topics.Pairs.Publish(ctx, a.Kafka, schemas.Pair{
		SentenceID: schemas.SentenceID("s", "It rains."), Style: "s", Origin: schemas.OriginDistilled, Source: "everyday:1", Neutral: "It rains.", Stylized: "Lo, it raineth.", Teacher: "s-0001",
	}))
	if fresh := apptest.Must(a.Train.Pairs.Since(ctx, "s", seen))(t); fresh != 0 {
		t.Errorf("%d count towards the threshold", fresh)
	}
	check(t, a.Close())
	check(t, app.Erase(ctx, a.Pipeline.Home, a.Settings, io.Discard, "s", "diary.tsv", func(forget.Outcome) {}, func(forget.Report) {}))
	a = apptest.Beside(t, a)
	check(t, topics.Pairs.Scan(ctx, a.Kafka, func(pair schemas.Pair, _ streams.Record) error {
		if strings.Contains(pair.Stylized, "raineth") {
			t.Errorf("%+v is left", pair)
		}
		return nil
	}))
	if left := apptest.Must(a.Pairs.List(ctx, "s"))(t); len(left) != 10 {
		t.Errorf("%d pairs are left", len(left))
	}
}

func TestALaterAdaptersRewritesReplaceAnEarlierOnes(t *testing.T) {
	a, rows := apptest.Open(t), plainRows("help.txt", "It rains.")
	for _, adapter := range []string{"first", "second", "third"} {
		rewrite := "It raineth, saith the " + adapter
		check(t, forward.KeepDistilled(a.Forward, t.Context(), "s", adapter, rows, []string{rewrite}))
		if got := apptest.Must(a.Pairs.List(t.Context(), "s"))(t); len(got) != 1 || got[0].Teacher != adapter || got[0].Stylized != rewrite {
			t.Errorf("after the %s adapter the pairs are %+v", adapter, got)
		}
	}
}
