package replay

import (
	"fmt"
	"io"
	"time"
)

// progress tells how far a run is, once that has taken a while.
type progress struct {
	out         io.Writer
	inPlace     bool
	done, total int64 // bytes
	next        time.Time
	shown       bool
}

func newProgress(opts Options, files []source) progress {
	p := progress{out: opts.Progress, inPlace: opts.Terminal, next: time.Now().Add(time.Second)}
	if !p.inPlace {
		p.next = p.next.Add(4 * time.Second)
	}
	for _, file := range files {
		p.total += file.size
	}
	return p
}

func (p *progress) advance(bytes int) {
	const step = 15 // the clock is read once for 32 KiB
	before := p.done
	p.done += int64(bytes)
	if before>>step != p.done>>step {
		p.say("Replaying: %d%% of %d MB", min(100, 100*p.done/max(1, p.total)), p.total/1e6)
	}
}

func (p *progress) say(format string, args ...any) {
	if p.out == nil || time.Now().Before(p.next) {
		return
	}
	wait, end := 5*time.Second, "\n"
	p.clear()
	if p.inPlace {
		wait, end = 200*time.Millisecond, ""
	}
	fmt.Fprintf(p.out, format+end, args...)
	p.next, p.shown = time.Now().Add(wait), true
}

func (p *progress) clear() {
	if p.shown && p.inPlace {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
