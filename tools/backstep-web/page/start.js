// Downloads the game behind a loading bar, and runs it.
"use strict";

(() => {
  const [cover, bar, status] = ["cover", "bar", "status"].map((id) => document.getElementById(id));

  function explain(text) {
    status.textContent = text;
    bar.hidden = true;
    cover.hidden = false;
  }

  async function download() {
    const answer = await fetch("backstep.wasm");
    if (!answer.ok) {
      throw new Error(`the server answered ${answer.status}`);
    }
    const counter = new TransformStream({
      transform(chunk, onward) {
        bar.value += chunk.length;
        status.textContent = bar.position < 1 ? `Loading: ${Math.floor(100 * bar.position)}%` : "Starting";
        onward.enqueue(chunk);
      },
    });
    return new Response(answer.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
  }

  // A page whose body names a game plays that game's pack, in place of the built-in content.
  async function downloadGame(name) {
    const answer = await fetch("game.zip");
    if (!answer.ok) {
      throw new Error(`the server answered ${answer.status} for game.zip`);
    }
    globalThis.ownGame = { name, zip: new Uint8Array(await answer.arrayBuffer()) };
  }

  async function run() {
    if (!globalThis.WebAssembly || !document.createElement("canvas").getContext("webgl2")) {
      return explain("The game needs WebAssembly and WebGL 2. Switch them on, or try another browser.");
    }
    const go = new Go();
    const { game } = document.body.dataset;
    const [{ instance }] = await Promise.all([WebAssembly.instantiateStreaming(download(), go.importObject), game && downloadGame(game)]);
    // Following another link from here changes only the fragment, which loads nothing.
    addEventListener("hashchange", () => location.reload());
    const stopped = go.run(instance);
    requestAnimationFrame(() => requestAnimationFrame(() => (cover.hidden = !go.exited)));
    await stopped;
    explain("The game has stopped. Reload the page to start it again; the browser's console says why.");
  }

  run().catch((error) => explain(`The game could not be loaded: ${error.message}. Reload the page to try again.`));
})();
