// Lets one tab at a time hold a profile, since two with one key would push each other off the relay.
//
// Web Locks would need HTTPS. So a holder leaves a mark in local storage, and a tab that finds a mark asks
// the others whether its holder is still there.
"use strict";

globalThis.backstepTabs = (() => {
  // A tab that is busy answers late, and one that has crashed never.
  const answerMillis = 5000;
  const channel = new BroadcastChannel("backstep"), held = new Set(), asking = new Map();
  const mark = (folder) => "backstep-lock:" + folder;

  // Where the browser forbids storage, each tab has a profile of its own anyway.
  function orElse(fallback, useStorage) {
    try {
      return useStorage();
    } catch {
      return fallback;
    }
  }

  channel.onmessage = ({ data }) => {
    if (held.has(data.whose)) {
      channel.postMessage({ mine: data.whose });
    }
    asking.get(data.mine)?.(true);
    asking.get(data.freed)?.(false);
  };

  const heldElsewhere = (folder) => new Promise((resolve) => {
    asking.set(folder, resolve);
    channel.postMessage({ whose: folder });
    setTimeout(resolve, answerMillis, false);
  });

  async function lock(folder) {
    if (held.has(folder) || orElse(false, () => mark(folder) in localStorage) && await heldElsewhere(folder)) {
      return false;
    }
    held.add(folder);
    orElse(null, () => localStorage.setItem(mark(folder), ""));
    return true;
  }

  function unlock(folder) {
    held.delete(folder);
    orElse(null, () => localStorage.removeItem(mark(folder)));
    channel.postMessage({ freed: folder });
  }

  addEventListener("pagehide", () => held.forEach(unlock));
  // A page that comes back from the browser's cache has given up its locks, and lost its connection.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  // A duplicated tab gets a copy of the session's storage. It thus has the same folder, and finds it locked.
  const fresh = "/tab/" + crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { lock, unlock, guestFolder: orElse(fresh, () => (sessionStorage.backstepGuestFolder ??= fresh)) };
})();
