package netsim

import (
	"net"
	"slices"
)

// maxDatagramBytes is the most that UDP carries.
const maxDatagramBytes = 1 << 16

// ShapeBoth returns a socket that sends through one pipe and receives through the other, and takes both over. It
// stands for a whole link whose far end is not shaped, such as that to a relay. Its reads have no deadline.
func ShapeBoth(socket net.PacketConn, up, down *Pipe) net.PacketConn {
	s := &shapedBoth{PacketConn: Shape(socket, up), inbox: inbox{arrived: make(chan arrival, socketQueuePackets)}, stopped: make(chan struct{})}
	go s.read(socket, Shape(&s.inbox, down))
	return s
}

type shapedBoth struct {
	net.PacketConn
	inbox inbox
	// err is set before stopped is closed.
	stopped chan struct{}
	err     error
}

// inbox is the far end of the pipe down. The address that a packet is written to is the one that it came from.
type inbox struct {
	net.PacketConn // nil, since Shape calls only the two methods below
	arrived        chan arrival
}

type arrival struct {
	packet []byte
	from   net.Addr
}

func (i *inbox) WriteTo(packet []byte, from net.Addr) (int, error) {
	select {
	case i.arrived <- arrival{slices.Clone(packet), from}:
	default: // a full socket drops packets too
	}
	return len(packet), nil
}

func (*inbox) Close() error { return nil }

func (s *shapedBoth) read(socket, down net.PacketConn) {
	buffer := make([]byte, maxDatagramBytes)
	for {
		size, from, err := socket.ReadFrom(buffer)
		if err != nil {
			_ = down.Close() // an inbox never fails
			s.err = err
			close(s.stopped)
			return
		}
		_, _ = down.WriteTo(buffer[:size], from) // it is not closed yet
	}
}

func (s *shapedBoth) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case next := <-s.inbox.arrived:
		return copy(buffer, next.packet), next.from, nil
	case <-s.stopped:
		return 0, nil, s.err
	}
}

func (s *shapedBoth) Close() error {
	err := s.PacketConn.Close()
	<-s.stopped
	return err
}
