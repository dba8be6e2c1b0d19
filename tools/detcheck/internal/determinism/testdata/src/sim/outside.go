package sim

import (
	secure "crypto/rand"
	old "math/rand"
	"math/rand/v2"
	"sync"
	"time"
)

var started = time.Now() // want `clock through time.Now: the time differs.*count frames`

func clock(now time.Time) time.Duration {
	read := time.Now       // want `clock through time.Now`
	_ = time.Since(read()) // want `clock through time.Since`
	_ = now.After(started)
	return 3 * time.Second
}

func random(seed uint64, buffer []byte) int {
	_ = rand.N(6)                     // want `from math/rand/v2.N: each machine draws.*fixed.Rand`
	_ = old.Intn(6)                   // want `from math/rand.Intn`
	_, _ = secure.Read(buffer)        // want `from crypto/rand.Read`
	_, _ = secure.Reader.Read(buffer) // want `from crypto/rand.Reader`
	return rand.New(rand.NewPCG(seed, 0)).IntN(6)
}

func concurrency(group *sync.WaitGroup, done chan bool) {
	go func() {}()      // want `starts a goroutine: the scheduler.*fixed order`
	group.Go(func() {}) // want `starts a goroutine`
	select {            // want `selects among channels`
	case <-done:
	default:
	}
}
