package menu

// maxBackgroundJobs bounds the goroutines that a clipboard which never answers can hold.
const maxBackgroundJobs = 8

// background runs calls that may block, such as the clipboard's, without holding up a frame.
type background struct{ jobs []chan func() }

// start runs work on a goroutine of its own, and reports whether it could. What work returns is called in a
// later update.
func (b *background) start(work func() (then func())) bool {
	if len(b.jobs) == maxBackgroundJobs {
		return false
	}
	done := make(chan func(), 1)
	b.jobs = append(b.jobs, done)
	go func() { done <- work() }()
	return true
}

func (b *background) update() {
	jobs := b.jobs
	b.jobs = nil
	for _, done := range jobs {
		select {
		case then := <-done:
			then()
		default:
			b.jobs = append(b.jobs, done)
		}
	}
}

// copyText puts text on the clipboard, and later tells then how that went.
func (g *Game) copyText(text string, then func(error)) {
	system := g.config.Text
	g.background.start(func() func() {
		err := system.Copy(text)
		return func() { then(err) }
	})
}
