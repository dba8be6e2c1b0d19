package lan

import (
	"math"

	"golang.org/x/net/bpf"
	"golang.org/x/net/ipv4"
)

// ignoreUnicast has the kernel drop what was not sent to the mDNS group, which no router forwards. A server
// whose private address has a public one mapped to it would otherwise answer the whole internet on port 5353.
func ignoreUnicast(socket *ipv4.PacketConn) {
	const (
		ipHeader          = 0xfff00000 // SKF_NET_OFF
		destinationOffset = 16
		group             = 224<<24 | 251
	)
	filter, _ := bpf.Assemble([]bpf.Instruction{ // these always assemble
		bpf.LoadAbsolute{Off: ipHeader + destinationOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: group, SkipFalse: 1},
		bpf.RetConstant{Val: math.MaxUint16},
		bpf.RetConstant{Val: 0},
	})
	_ = socket.SetBPF(filter) // without it the socket works as on other systems
}
