// While a page has an element with `data-live="SECONDS"`, it is fetched again that often. Each
// `[data-part]`, and each child with an id of a `[data-parts]`, is replaced when it has changed.

const PARTS = "[data-part], [data-parts] > [id]";
const served = new Map([...document.querySelectorAll(PARTS)].map((part) => [part.id, part.outerHTML]));
let pageTag = "";

function refreshLater() {
  const seconds = document.querySelector("[data-live]")?.dataset.live;
  if (seconds) setTimeout(() => refresh().finally(refreshLater), seconds * 1000);
}

async function refresh() {
  if (document.hidden || document.querySelector("dialog[open], form[aria-busy]")) return;
  const headers = { "X-Refresh": "1", "If-None-Match": pageTag };
  const answer = await fetch(location.href, { headers }).catch(() => null);
  document.getElementById("offline")?.toggleAttribute("hidden", Boolean(answer) && answer.status < 500);
  if (answer?.redirected) return location.assign(answer.url);
  if (answer?.status !== 200) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (document.querySelector("dialog[open]") || wouldLoseSelection(fresh)) return;
  pageTag = answer.headers.get("ETag");
  document.title = fresh.title;
  document.querySelector("[data-live]").dataset.live = fresh.querySelector("[data-live]")?.dataset.live ?? "";
  for (const part of document.querySelectorAll(PARTS)) if (!fresh.getElementById(part.id)) part.remove();
  let before = null;
  for (const part of fresh.querySelectorAll(PARTS)) {
    const group = part.parentElement;
    const shown = document.getElementById(part.id);
    if (shown && served.get(part.id) !== part.outerHTML) replace(shown, part.cloneNode(true));
    if (!shown && before?.parentElement === group) document.getElementById(before.id).after(part.cloneNode(true));
    else if (!shown) document.getElementById(group.id)?.prepend(part.cloneNode(true));
    served.set(part.id, part.outerHTML);
    before = part;
  }
  writeTimes();
}

// The whole page waits, so that no button is ever newer than the diff beside it.
function wouldLoseSelection(fresh) {
  const selection = getSelection();
  const changes = (part) => served.get(part.id) !== fresh.getElementById(part.id)?.outerHTML;
  return !selection.isCollapsed && [...document.querySelectorAll(PARTS)].some((part) => changes(part) && selection.containsNode(part, true));
}

// What the reader has opened stays open, and the focus stays on the same control.
function replace(shown, part) {
  const folds = part.querySelectorAll("details");
  shown.querySelectorAll("details").forEach((fold, n) => folds[n] && (folds[n].open = fold.open));
  const focused = shown.contains(document.activeElement) && document.activeElement;
  shown.replaceWith(part);
  const isSame = (one) => one.href === focused.href && one.textContent === focused.textContent;
  if (focused) [...part.querySelectorAll(focused.tagName)].find(isSame)?.focus({ preventScroll: true });
}

refreshLater();
