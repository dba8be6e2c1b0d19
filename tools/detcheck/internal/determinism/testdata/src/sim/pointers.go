package sim

import (
	"encoding/json"
	"fmt"
)

type actor struct{ written, read *counter }

type changer interface{ change(*counter) }

type doubler struct{}

func (doubler) change(c *counter) { c.n *= 2 }

func find(i int) (bool, *counter) {
	return true, &table[i] // want `writes the package-level variable table, at .*pointers.go:\d+`
}

func reset[T any](list []T) { clear(list) }

func throughPointers(own *counter, how changer, visit func(*counter, int)) {
	_, found := find(1)
	found.n = 0
	a := actor{
		written: &table[0], // want `variable table`
		read:    &table[1],
	}
	a.written.n = a.read.n
	how.change(&table[2]) // want `variable table`
	visit(&table[3], 1)   // want `variable table`
	reset(table[:])       // want `variable table`
	alias := byName       // want `variable byName`
	alias["a"]++
	_ = append(list[:0], 1)            // want `reuses the memory of the package-level variable list`
	_ = json.Unmarshal(nil, &table[0]) // want `gives encoding/json.Unmarshal a pointer into the package-level variable table`

	fmt.Println(&table[0])
	row := &table[1]
	copied := *row
	copied.add()
	*own = *row
	row = own
}

func addTo(c *counter, n int) { c.n += n }

var _, _ = func() bool { fillOnce(); fillAgain(); return true }(), fillAgain

func fillOnce()  { count = 1 }
func fillAgain() { count = 1 } // want `variable count`
