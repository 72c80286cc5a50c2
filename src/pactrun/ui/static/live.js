// Keeps a page current: fetches it again, and changes only what differs, so that focus, typed text and
// opened sections stay. Everything else works without this script.

const EVERY_MS = 1000;
// When a button appears or moves, a click that is on its way was meant for something else.
const SETTLE_MS = 800;

let version = document.body.dataset.version;
let leaving = false;

// Unlike DOMParser, this is no injection sink, so the page's policy can forbid all of those.
function fetchPage() {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("GET", location.href);
    request.responseType = "document";
    request.timeout = 30_000;
    request.setRequestHeader("If-None-Match", version);
    request.onloadend = () => resolve(request);
    request.send();
  });
}

const sameThing = (one, other) => one.nodeName === other.nodeName && one.id === other.id;

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  // What stays is never moved, since that would take its focus.
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const kept = child.id ? [...old.children].find((each) => each.id === child.id) : next;
    const ahead = kept && next && (kept === next || next.compareDocumentPosition(kept) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (ahead && sameThing(kept, child)) {
      next = removeUntil(next, kept).nextSibling;
      update(kept, child);
    } else {
      old.insertBefore(child, next);
    }
  }
  removeUntil(next, null);
}

function removeUntil(node, end) {
  while (node !== end) {
    const following = node.nextSibling;
    node.remove();
    node = following;
  }
  return end;
}

const buttons = () => [...document.querySelectorAll("form[method=post] button")];
const placeOf = (element) => Math.round(element.getBoundingClientRect().top);
const followed = () => document.querySelector("[data-follow]");

function show(fresh) {
  const places = new Map(buttons().map((button) => [button, placeOf(button)]));
  const output = followed();
  const atEnd = !output || output.scrollHeight - output.scrollTop - output.clientHeight < 8;
  for (const part of ["header", "main"]) update(document.querySelector(part), fresh.querySelector(part));
  document.title = fresh.title;
  version = fresh.body.dataset.version;
  if (atEnd) followed()?.scrollTo(0, followed().scrollHeight);
  buttons().filter((each) => places.get(each) !== placeOf(each)).forEach(settle);
}

function settle(button) {
  button.ariaDisabled = "true";
  setTimeout(() => button.removeAttribute("aria-disabled"), SETTLE_MS);
}

async function poll() {
  if (!document.hidden && !leaving) {
    const reply = await fetchPage();
    if (reply.status === 200 && !leaving) show(reply.response);
    document.getElementById("offline").hidden = leaving || [200, 304].includes(reply.status);
  }
  setTimeout(poll, EVERY_MS);
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (leaving || event.submitter?.ariaDisabled) event.preventDefault();
  else leaving = true;
});
addEventListener("pageshow", () => (leaving = false));

// After an answer the inbox loads again, with the next job's buttons where the pointer is.
buttons().forEach(settle);
followed()?.scrollTo(0, followed().scrollHeight);
if (version) setTimeout(poll, EVERY_MS);
