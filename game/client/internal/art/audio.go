package art

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/audiofile"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/synth"
)

const (
	soundsFolder    = "sounds"
	maxAudioBytes   = 64 << 20
	maxSoundSeconds = 10
	// The library's sounds are kept decoded, and its music as files.
	maxLibrarySeconds    = 600
	maxLibraryAudioBytes = 256 << 20
	// shortestLoop, in seconds, keeps the seeks of an MP3 file rare.
	shortestLoop = 1
)

type musicFile struct {
	File   string
	Loop   []float64
	Volume *float64
}

// track opens an audio file, once however often it is named.
func (d *folder) track(name string) (*audiofile.Track, error) {
	if track := d.tracks[name]; track != nil {
		return track, nil
	}
	if d.audioBytes > maxLibraryAudioBytes {
		return nil, fmt.Errorf("%s: the audio files have more than %d MiB in all; make some smaller", name, maxLibraryAudioBytes>>20)
	}
	data, err := readBytes(d.files, name, maxAudioBytes)
	if err != nil {
		d.audioBytes += maxAudioBytes
		return nil, err
	}
	d.audioBytes += len(data)
	track, err := audiofile.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d.tracks[name] = track
	return track, nil
}

func (f *file) music(key string, in *musicFile) *sound.Music {
	if in == nil || in.File == "" && in.Loop == nil && in.Volume == nil {
		return nil
	}
	name := f.beside(key+".file", in.File)
	if name == "" {
		return nil
	}
	music := &sound.Music{Volume: 1}
	override(&music.Volume, in.Volume)
	f.within(key+".volume", music.Volume, 0, 2)
	if strings.EqualFold(path.Ext(name), ".toml") {
		music.Song = f.song(key, name)
	} else {
		f.readRecording(key, name, in, music)
	}
	return music
}

func (f *file) song(key, name string) *synth.Song {
	if f.has(key + ".loop") {
		f.fail(key+".loop", "a song has its own loop, in %s; remove this one", name)
	}
	own, err := f.folder.open(name, maxFileBytes)
	if err != nil {
		f.fail(key+".file", "%v", err)
		return nil
	}
	song := readSong(own)
	f.mistakes = append(f.mistakes, own.mistakes[:min(len(own.mistakes), maxMistakes-len(f.mistakes))]...)
	return song
}

func (f *file) readRecording(key, name string, in *musicFile, music *sound.Music) {
	track, err := f.folder.track(name)
	if err != nil {
		f.fail(key+".file", "%v", err)
		return
	}
	music.Track, music.LoopTo = track, track.Seconds()
	if len(in.Loop) == 1 {
		music.LoopFrom = in.Loop[0]
	} else {
		f.numbers(key+".loop", in.Loop, "from, to", &music.LoopFrom, &music.LoopTo)
	}
	const rounding = 0.01
	if music.LoopFrom < 0 || music.LoopTo > track.Seconds()+rounding || music.LoopTo-music.LoopFrom < shortestLoop {
		f.fail(key+".loop", "%s lasts %.2f seconds; the loop must lie within that, and last at least %d", name, track.Seconds(), shortestLoop)
	}
}

// sounds reads the sounds folder that is in another, by the files' names. It notes each path in d.soundFiles.
func (d *folder) sounds(parents ...string) (sound.Clips, error) {
	dir := find(d.files, append(parents, soundsFolder)...)
	if dir == "" {
		return nil, nil
	}
	entries, _ := fs.ReadDir(d.files, dir) // a file of that name holds no sounds
	if len(entries) > maxNamed {
		return nil, fmt.Errorf("%s: there are more than %d files; remove some", dir, maxNamed)
	}
	clips := sound.Clips{}
	var mistakes []error
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isAudio := slices.Contains([]string{".wav", ".mp3", ".ogg", ".flac", ".aiff"}, strings.ToLower(path.Ext(name)))
		if !isAudio || hidden(entry) || len(mistakes) == maxMistakes {
			continue
		}
		samples, err := d.sound(name)
		if err != nil {
			mistakes = append(mistakes, err)
		}
		clips[soundName(name)] = samples
		d.soundFiles = append(d.soundFiles, name)
	}
	return clips, errors.Join(mistakes...)
}

func soundName(file string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

func (d *folder) sound(name string) ([]float32, error) {
	track, err := d.track(name)
	if err != nil {
		return nil, err
	}
	if track.Seconds() > maxSoundSeconds {
		return nil, fmt.Errorf("%s: it lasts %.1f seconds, and the most is %d; shorten it", name, track.Seconds(), maxSoundSeconds)
	}
	d.soundSeconds += track.Seconds()
	if d.soundSeconds > maxLibrarySeconds {
		return nil, fmt.Errorf("%s: with it, the sounds last more than %d seconds in all; shorten some", name, maxLibrarySeconds)
	}
	return track.Mono(), nil
}

// allSounds reads the game's sounds, and each fighter's own.
func (d *folder) allSounds() (*sound.Set, error) {
	shared, err := d.sounds()
	set := &sound.Set{Shared: shared, Fighters: map[string]sound.Clips{}}
	mistakes := []error{err}
	entries, _ := fs.ReadDir(d.files, find(d.files, "fighters")) // the roster reports a folder that cannot be read
	for _, entry := range entries[:min(len(entries), 2*maxFolders)] {
		if !hidden(entry) {
			set.Fighters[strings.ToLower(entry.Name())], err = d.sounds("fighters", entry.Name())
			mistakes = append(mistakes, err)
		}
	}
	return set, errors.Join(mistakes...)
}
