package relaycmd

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress is a bar on a terminal, and an occasional line in a log.
type progress struct {
	out    io.Writer
	job    string
	bar    *progressbar.ProgressBar
	logged time.Time
}

func (p *progress) onTerminal() bool {
	file, ok := p.out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *progress) show(done, total int) {
	const lineInterval = 5 * time.Second
	if p.logged.IsZero() && p.onTerminal() {
		p.bar = progressbar.NewOptions(max(total, 1), progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(p.job),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(24), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	switch {
	case p.bar != nil:
		_ = p.bar.Set(min(done, total)) // a bar that cannot be drawn stops no job
	case done == total || time.Since(p.logged) >= lineInterval:
		fmt.Fprintf(p.out, "%s: %d of %d\n", p.job, done, total)
	default:
		return
	}
	p.logged = time.Now()
}

// clear makes way for other text.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear() // as above
	}
}
