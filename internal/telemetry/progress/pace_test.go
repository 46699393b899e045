package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheTimeLeftFollowsTheMeasuredPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		bar, done := Count(&out, "sentences", 3000), int64(0)
		work := func(sentences int, each time.Duration) string {
			for range sentences {
				time.Sleep(each)
				done++
				bar.Set(done, 3000)
			}
			lines := strings.Split(strings.TrimSpace(out.String()), "\n")
			return lines[len(lines)-1]
		}
		bar.Set(0, 3000)
		time.Sleep(time.Hour)          // a download
		work(501, 20*time.Millisecond) // whose replies are stored
		if line := work(100, time.Second); line != "sentences: 596/3000, about 40 minutes left" {
			t.Error(line)
		}
		if line := work(400, 5*time.Second); line != "sentences: 999/3000, about 2.8 hours left" {
			t.Error(line)
		}
	})
}

func TestNoTimeIsGivenFromABatchsFirstAnswers(t *testing.T) {
	var p pace
	began := time.Now()
	p.note(began, 1)
	if p.note(began.Add(20*time.Second), 2); p.left(522) != "" {
		t.Error(p.left(522))
	}
	if p.note(began.Add(80*time.Second), 62); p.left(522) != ", about 8 minutes left" {
		t.Error(p.left(522))
	}
}
