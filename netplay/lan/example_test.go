package lan_test

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/lan"
)

// A menu would keep the search while it is shown, and call Found for each frame that it draws. This example has no
// output to check, so tests do not run it, and send no multicast.
func Example() {
	search := lan.StartSearch("tug")
	defer search.Stop()
	time.Sleep(2 * time.Second)
	for _, service := range search.Found() {
		fmt.Println(service.Name, "at", service.Address)
	}
}
