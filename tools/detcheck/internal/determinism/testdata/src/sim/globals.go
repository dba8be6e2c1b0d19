package sim

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
)

type counter struct{ n int }

func (c *counter) add()    { c.n++ }
func (c counter) get() int { return c.n }

var (
	count   int
	table   [4]counter
	list    []int
	byName  = map[string]int{}
	pointer = &table[0]
	queue   = make(chan int, 1)
	dice    = rand.New(rand.NewPCG(1, 2))
	word    = regexp.MustCompile(`\w`)
	built   = func() int { count = 1; return 1 }()
	hook    = func() { count++ } // want `writes the package-level variable count`
)

func init() {
	count = 2
	table[1].add()
	hook = func() { count-- } // want `variable count`
}

func (counter) init() { count = 0 } // want `variable count`

func writes(local []int) {
	count++                   // want `writes the package-level variable count: it is not in the snapshot.*move it into the state`
	local[0], count = 1, 2    // want `variable count`
	table[1].n += 2           // want `variable table`
	(*pointer).n = 1          // want `variable pointer`
	byName["a"] = 1           // want `variable byName`
	delete(byName, "a")       // want `variable byName`
	copy(list[1:], local)     // want `variable list`
	slices.Sort(list)         // want `variable list`
	os.Args = nil             // want `variable Args` `through os.Args`
	table[0].add()            // want `writes the package-level variable table, at .*globals.go:12`
	_ = dice.IntN(6)          // want `calls IntN, which has a pointer receiver, on the package-level variable dice`
	queue <- 1                // want `sends on the package-level variable queue`
	<-queue                   // want `receives from the package-level variable queue`
	for count = range local { // want `variable count`
	}
}

func reads(local []int) bool {
	local[count] = table[0].get() + byName["a"] + built
	copy(local, list)
	_ = &table[2].n
	entry := table[1]
	entry.add()
	count := 0
	count++
	return word.MatchString("a")
}
