package progress

import (
	"fmt"
	"time"
)

// The pace is that of the latest stretch of work, once there is enough of it to tell.
const shortestStretch, longestStretch = 10 * time.Second, 5 * time.Minute

// pace is how far the work had come at times a second or more apart. It starts with the first that is done, so loading does not count.
type pace []mark

type mark struct {
	at   time.Time
	done int64
}

func (p *pace) note(now time.Time, done int64) {
	if done == 0 || len(*p) > 0 && now.Sub((*p)[len(*p)-1].at) < time.Second {
		return
	}
	*p = append(*p, mark{now, done})
	for len(*p) > 2 && now.Sub((*p)[1].at) >= longestStretch {
		*p = (*p)[1:]
	}
}

// left is a remark on the time until the total, or nothing.
func (p pace) left(total int64) string {
	if len(p) < 2 {
		return ""
	}
	first, last := p[0], p[len(p)-1]
	stretch := last.at.Sub(first.at)
	if stretch < shortestStretch || last.done <= first.done || last.done >= total {
		return ""
	}
	return ", " + About(time.Duration(float64(stretch)*float64(total-last.done)/float64(last.done-first.done))) + " left"
}

// About writes a wait as roughly as it is known.
func About(wait time.Duration) string {
	switch minutes := wait.Minutes(); {
	case minutes < 0.75:
		return "under a minute"
	case minutes < 1.5:
		return "about a minute"
	case minutes < 120:
		return fmt.Sprintf("about %.0f minutes", minutes)
	}
	return fmt.Sprintf("about %.1f hours", wait.Hours())
}
