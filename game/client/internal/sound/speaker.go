package sound

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/ebitengine/oto/v3"
)

// bufferTime is the length of the device's buffer; the one that feeds it holds two. Oto's defaults
// would put a hit's sound many frames after its picture.
const bufferTime = 20 * time.Millisecond

// PlayOnDevice plays the mixer on the default device until ctx ends. It returns sooner, with the reason,
// if there is no device; the mixer can still be used. A process may call it once.
func (m *Mixer) PlayOnDevice(ctx context.Context) error {
	if runtime.GOOS == "linux" && !linuxHasSound() {
		return errors.New("there is no sound card or sound server")
	}
	device, ready, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: sampleRate, ChannelCount: 2, Format: oto.FormatFloat32LE, BufferSize: bufferTime, ApplicationName: "Backstep",
	})
	if err != nil {
		return err
	}
	select {
	case <-ready: // in a browser, not until the first key or click
	case <-ctx.Done():
		return nil
	}
	if err := device.Err(); err != nil {
		return err
	}
	m.mutex.Lock()
	m.voices = nil // whatever was played while nobody could hear it
	m.mutex.Unlock()
	player := device.NewPlayer(m)
	player.SetBufferSize(int(bufferTime*sampleRate/time.Second) * frameBytes * 2)
	player.Play()
	<-ctx.Done()
	player.PauseAndStopReading()
	return nil
}

// linuxHasSound spares a machine with no sound the screenful of complaints that ALSA would print.
func linuxHasSound() bool {
	session := os.Getenv("XDG_RUNTIME_DIR")
	for _, path := range []string{"/dev/snd", "/run/pulse", filepath.Join(session, "pulse"), filepath.Join(session, "pipewire-0")} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return os.Getenv("PULSE_SERVER") != ""
}
