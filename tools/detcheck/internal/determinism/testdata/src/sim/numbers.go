package sim

import (
	"fmt"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"os"
	"runtime"
	"time"
	"unsafe"

	"github.com/backstep/backstep/rollback/fixed"
)

const wordsPerRow = 256 / bits.UintSize // want `uses math/bits.UintSize: it differs between processors`

func near(dx, dy, radius fixed.Num) bool {
	_ = dx.Mul(radius) + dy.Mul(radius)
	_ = int64(dx) * int64(dy)
	_ = int(dx) * int(dy)                             // want `multiplies in an int or uint`
	return dx.Mul(dx)+dy.Mul(dy) < radius.Mul(radius) // want `adds squares in a fixed.Num: from a distance of 182.*Vec.Within`
}

func platform(n int, hash uint, list []byte, random *rand.Rand) {
	hash *= 16777619                  // want `multiplies in an int or uint`
	_ = 1103515245 * n                // want `multiplies in an int or uint`
	_ = int(random.Uint32()) % 6      // want `converts random bits`
	_ = int(crc32.ChecksumIEEE(list)) // want `converts random bits or a hash`
	_ = unsafe.Sizeof(n)              // want `uses unsafe.Sizeof`
	_ = uintptr(unsafe.Pointer(&n))   // want `makes a number of an address`
	_ = fmt.Sprintf("%p", list)       // want `formats an address`
	if len(list) < cap(list) {        // want `uses a slice's capacity`
		n++
	}

	_ = n*1000 + 2*(1<<21) + cap([4]int{}) + int(random.Uint32()%6)
	_ = make([]byte, 0, 2*cap(list))
	_ = fmt.Sprintf("100%%pure")
}

func environment(seconds int64) {
	_ = os.Getenv("HOME")            // want `through os.Getenv: each machine has its own`
	_ = runtime.GOMAXPROCS(0)        // want `through runtime.GOMAXPROCS`
	_ = time.Unix(seconds, 0).Hour() // want `the local time zone from time.Unix`
	_ = time.Local                   // want `through time.Local`
	_ = time.Unix(seconds, 0).UTC().Hour()
}
