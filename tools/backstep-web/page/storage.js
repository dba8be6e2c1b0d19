// Gives Go a file system in local storage, so that a profile is the same files as on a desktop.
// These are the calls of Node's fs that Go's syscall package makes for the game.
//
// A file is the item "backstep:PATH", whose value is "1", its time in milliseconds and its bytes as
// characters, parted by spaces. A folder is the same with a slash after its path. What is under /tab/ is in
// the session's storage instead, which is this tab's alone and outlasts a reload.
"use strict";

globalThis.fs = (() => {
  const prefix = "backstep:", version = "1", replays = prefix + "/profile/replays/";
  const constants = { O_WRONLY: 1, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_TRUNC: 512, O_APPEND: 1024, O_DIRECTORY: 65536 };
  const flushMillis = 1000;
  const shared = openStorage(() => localStorage), own = openStorage(() => sessionStorage), opened = new Map();
  let lastDescriptor = 2, unprinted = "";

  // Where the browser forbids storage, the profile lasts as long as the page.
  function openStorage(get) {
    try {
      get().getItem(prefix);
      return get();
    } catch {
      return {};
    }
  }

  function fail(code) {
    throw Object.assign(new Error(code), { code });
  }

  const storageOf = (key) => (key.startsWith(prefix + "/tab/") ? own : shared);
  const has = (key) => key in storageOf(key);
  const remove = (key) => delete storageOf(key)[key];
  const keysUnder = (start) => Object.keys(storageOf(start)).filter((key) => key.startsWith(start));
  const folderKey = (path) => prefix + path.replace(/\/?$/, "/");
  const isFolder = (path) => path === "/" || has(folderKey(path));

  function parse(key) {
    const item = storageOf(key)[key] ?? fail("ENOENT");
    const [head, itsVersion, time] = /^(\S+) (\d+) /.exec(item) ?? fail("EIO");
    return itsVersion === version ? { time: Number(time), text: item.slice(head.length) } : fail("EIO");
  }

  const load = (path) => (isFolder(path) ? { folder: true, time: 0, text: "" } : parse(prefix + path));

  // When storage is full the oldest replays make way, so that the key and settings always fit.
  function store(key, { time, text }) {
    for (;;) {
      try {
        storageOf(key)[key] = `${version} ${time} ${text}`;
        return;
      } catch {
        const oldest = keysUnder(replays).filter((other) => other !== replays && other !== key).sort()[0];
        remove(storageOf(key) === shared && oldest || fail("ENOSPC"));
      }
    }
  }

  function flush(file) {
    if (file.dirty) {
      store(prefix + file.path, file);
      file.dirty = false;
    }
  }

  function flushAll() {
    for (const file of opened.values()) {
      try {
        flush(file);
      } catch {
        // It is reported when the file is closed.
      }
    }
  }
  setInterval(flushAll, flushMillis);
  addEventListener("pagehide", flushAll);

  const descriptor = (fd) => opened.get(fd) ?? fail("EBADF");

  function describe({ folder, time, text }) {
    return {
      dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 4096, blocks: 0,
      mode: folder ? 0o40700 : 0o100600, size: text.length, atimeMs: time, mtimeMs: time, ctimeMs: time,
      isDirectory: () => Boolean(folder),
    };
  }

  const decoder = new TextDecoder();
  function writeSync(_, bytes) {
    const lines = (unprinted + decoder.decode(bytes, { stream: true })).split("\n");
    unprinted = lines.pop();
    lines.forEach((line) => console.log(line));
    return bytes.length;
  }

  const calls = {
    stat: (path) => describe(load(path)),
    lstat: (path) => describe(load(path)),
    fstat: (fd) => describe(descriptor(fd)),
    fsync: (fd) => flush(descriptor(fd)),
    mkdir: (path) => (isFolder(path) || has(prefix + path) ? fail("EEXIST") : store(folderKey(path), { time: Date.now(), text: "" })),
    readdir: (path) => keysUnder(folderKey(path)).map((key) => key.slice(folderKey(path).length).replace(/\/$/, "")).filter((name) => /^[^/]+$/.test(name)),
    unlink: (path) => (has(prefix + path) ? remove(prefix + path) : fail("ENOENT")),
    rmdir: () => fail("ENOTDIR"),
    rename(from, to) {
      store(prefix + to, parse(prefix + from));
      remove(prefix + from);
    },
    open(path, flags) {
      const exists = isFolder(path) || has(prefix + path);
      if (exists && flags & constants.O_EXCL) {
        fail("EEXIST");
      }
      if (exists ? flags & constants.O_TRUNC : flags & constants.O_CREAT) {
        store(prefix + path, { time: Date.now(), text: "" });
      }
      const file = load(path);
      opened.set(++lastDescriptor, { ...file, path, at: flags & constants.O_APPEND ? file.text.length : 0 });
      return lastDescriptor;
    },
    close(fd) {
      const file = descriptor(fd);
      opened.delete(fd);
      flush(file);
    },
    read(fd, bytes, offset, length, position) {
      const file = descriptor(fd), from = position ?? file.at, text = file.text.slice(from, from + length);
      bytes.set(Array.from(text, (character) => character.charCodeAt(0)), offset);
      file.at += position === null ? text.length : 0;
      return text.length;
    },
    write(fd, bytes, offset, length, position) {
      const written = bytes.subarray(offset, offset + length);
      if (fd <= 2) {
        return writeSync(fd, written);
      }
      const file = descriptor(fd), from = position ?? file.at;
      const text = Array.from(written, (byte) => String.fromCharCode(byte)).join("");
      file.text = file.text.slice(0, from).padEnd(from, "\0") + text + file.text.slice(from + length);
      Object.assign(file, { at: position === null ? from + length : file.at, time: Date.now(), dirty: true });
      return length;
    },
  };

  // Each call ends with a callback, as in Node. One that is not listed is not implemented.
  const withCallback = (call) => (...args) => {
    const done = args.pop();
    let value;
    try {
      value = call(...args);
    } catch (error) {
      return done(typeof error.code === "string" ? error : { code: "EIO" });
    }
    done(null, value);
  };
  return new Proxy({ constants, writeSync }, { get: (fixed, name) => fixed[name] ?? withCallback(calls[name] ?? (() => fail("ENOSYS"))) });
})();
