/**
 * Keeps the page for offline use. The server puts `self.shell` in front of this file.
 * A version is stored whole or not at all, and an update never touches the outbox.
 */
const { version, urls } = self.shell;

addEventListener("install", (event) => {
  const fresh = urls.map((url) => new Request(url, { cache: "reload", redirect: "error" }));
  event.waitUntil(
    caches
      .open(version)
      .then((cache) => cache.addAll(fresh))
      .then(() => skipWaiting()),
  );
});

addEventListener("activate", (event) => {
  const dropOlder = (names) =>
    Promise.all(names.filter((name) => name !== version).map((name) => caches.delete(name)));
  event.waitUntil(
    caches
      .keys()
      .then(dropOlder)
      .then(() => clients.claim()),
  );
});

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (urls.includes(pathname)) {
    event.respondWith(
      caches
        .match(pathname, { cacheName: version, ignoreVary: true })
        .then((kept) => kept ?? fetch(event.request)),
    );
  }
});
