// Leaves to the browser what Ebitengine would take from it.
"use strict";

(() => {
  const plainKeys = ["F5", "F6", "F11", "F12", "BrowserBack", "BrowserForward", "BrowserRefresh"];
  // Only these, since Ctrl may be bound to an attack and held with a direction.
  const withControl = /^(Key[LRTNW]|Digit\d|Equal|Minus|Numpad(Add|Subtract)|Tab|Page(Up|Down)|[lrtnw+-])$/;
  const developerTools = /^Key[IJCK]$/;

  function isBrowsers({ code, key, ctrlKey, metaKey, shiftKey, altKey }) {
    const control = metaKey || ctrlKey && !altKey; // Windows reports AltGr as Ctrl and Alt
    return plainKeys.includes(code) ||
      control && (withControl.test(code) || withControl.test(key) || (shiftKey || altKey) && developerTools.test(code));
  }
  addEventListener("keydown", (event) => isBrowsers(event) && event.stopImmediatePropagation(), true);

  // The whole page goes full screen, since the canvas alone would shut out the text field. An iPhone has no
  // full screen at all.
  HTMLCanvasElement.prototype.requestFullscreen = () => document.documentElement.requestFullscreen?.().catch(() => {});
})();
