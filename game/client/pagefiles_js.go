package client

import (
	"errors"
	"syscall/js"

	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback/replay"
)

const fileInputID = "replay-files"

// listen handles an event before Ebitengine can, for as long as the page lives.
func listen(target js.Value, name string, handle func(event js.Value)) {
	target.Call("addEventListener", name, js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	}), true)
}

// await blocks until a promise is settled, so it must not be called from an event's handler.
func await(promise js.Value) (result js.Value, err error) {
	done := make(chan struct{})
	resolved := js.FuncOf(func(_ js.Value, args []js.Value) any {
		result = args[0]
		close(done)
		return nil
	})
	defer resolved.Release()
	rejected := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = errors.New(js.Global().Call("String", args[0]).String())
		close(done)
		return nil
	})
	defer rejected.Release()
	promise.Call("then", resolved, rejected)
	<-done
	return result, err
}

func readGiven(blob js.Value) menu.GivenReplay {
	file := menu.GivenReplay{Name: blob.Get("name").String()}
	if !pack.IsZip(file.Name) {
		file.Data, file.Err = readBlob(blob, replay.MaxFileBytes, replay.ErrTooLarge)
		return file
	}
	data, err := readBlob(blob, pack.MaxZipBytes, pack.ErrTooLarge)
	if err == nil {
		file.Pack, err = pack.ReadZip(file.Name, data)
	}
	file.Err = err
	return file
}

func readBlob(blob js.Value, maxBytes float64, tooLarge error) ([]byte, error) {
	if blob.Get("size").Float() > maxBytes {
		return nil, tooLarge
	}
	buffer, err := await(blob.Call("arrayBuffer"))
	if err != nil {
		return nil, err
	}
	data := make([]byte, buffer.Get("byteLength").Int())
	js.CopyBytesToGo(data, js.Global().Get("Uint8Array").New(buffer))
	return data, nil
}

// givenReplays returns a source of the files that are dropped on the page, or chosen after chooseReplays.
func givenReplays() func() []menu.GivenReplay {
	given := make(chan []menu.GivenReplay)
	take := func(list js.Value) {
		files := js.Global().Get("Array").Call("from", list) // the list itself lasts only as long as its event
		go func() {
			var batch []menu.GivenReplay
			for i := range min(files.Length(), maxGivenReplays) {
				batch = append(batch, readGiven(files.Index(i)))
			}
			given <- batch
		}()
	}
	document := js.Global().Get("document")
	input := document.Call("createElement", "input")
	input.Set("id", fileInputID)
	input.Set("type", "file")
	input.Set("multiple", true)
	input.Set("hidden", true)
	if js.Global().Call("matchMedia", "(pointer: fine)").Get("matches").Bool() { // an iPhone greys out every file of a type that it does not know
		input.Set("accept", profile.ReplayExtension+","+pack.Extension)
	}
	document.Get("body").Call("append", input)
	listen(input, "change", func(js.Value) {
		take(input.Get("files"))
		input.Set("value", "") // or choosing the same file again would be no change
	})
	listen(js.Global(), "dragover", func(event js.Value) { event.Call("preventDefault") })
	listen(js.Global(), "drop", func(event js.Value) {
		event.Call("preventDefault")
		event.Call("stopPropagation")
		take(event.Get("dataTransfer").Get("files"))
	})
	return func() []menu.GivenReplay {
		select {
		case batch := <-given:
			return batch
		default:
			return nil
		}
	}
}

func chooseReplays() { js.Global().Get("document").Call("getElementById", fileInputID).Call("click") }

// saveFile has the browser download the data.
func saveFile(name string, data []byte) {
	const keptMillis = 60_000 // the browser may first ask where to put it
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	options := js.Global().Get("Object").New()
	options.Set("type", "application/octet-stream")
	urls := js.Global().Get("URL")
	address := urls.Call("createObjectURL", js.Global().Get("Blob").New(js.Global().Get("Array").Call("of", array), options))
	link := js.Global().Get("document").Call("createElement", "a")
	link.Set("href", address)
	link.Set("download", name)
	link.Call("click")
	js.Global().Call("setTimeout", urls.Get("revokeObjectURL").Call("bind", urls, address), keptMillis)
}
