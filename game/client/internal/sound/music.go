package sound

import (
	"github.com/backstep/backstep/game/client/internal/audiofile"
	"github.com/backstep/backstep/game/client/internal/synth"
)

// fadeSamples is how long music takes to fade out before the next begins.
const fadeSamples = sampleRate / 3

// Music is a song, or else a track that plays from its start and then repeats the part between two of its seconds.
type Music struct {
	Song                     *synth.Song
	Track                    *audiofile.Track
	LoopFrom, LoopTo, Volume float64
}

// stream gives the sound of a song or a track.
type stream interface{ Next() audiofile.Frame }

func (m *Music) play() stream {
	if m.Song != nil {
		return m.Song.Play()
	}
	return m.Track.Loop(m.LoopFrom, m.LoopTo)
}

// musicPlayer plays one piece at a time.
type musicPlayer struct {
	playing, wanted *Music
	stream          stream
	// fadeLeft counts down the samples while playing is not what is wanted.
	fadeLeft int
	gain     float32
}

// SetMusic changes the music, or stops it if that is nil. The music that is already playing goes on.
func (m *Mixer) SetMusic(music *Music) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.music.wanted = music
}

// SetMusicVolume takes a percentage, which SetVolume's applies on top of.
func (m *Mixer) SetMusicVolume(percent int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.music.gain = gainOf(percent)
}

func (p *musicPlayer) next() audiofile.Frame {
	switch {
	case p.playing == p.wanted:
		p.fadeLeft = min(p.fadeLeft+1, fadeSamples)
	case p.playing != nil && p.fadeLeft > 0:
		p.fadeLeft--
	default:
		p.playing, p.stream, p.fadeLeft = p.wanted, nil, fadeSamples
	}
	if p.playing == nil || p.gain == 0 {
		return audiofile.Frame{}
	}
	if p.stream == nil {
		p.stream = p.playing.play()
	}
	frame := p.stream.Next()
	gain := p.gain * float32(p.playing.Volume) * float32(p.fadeLeft) / fadeSamples
	return audiofile.Frame{gain * frame[0], gain * frame[1]}
}
