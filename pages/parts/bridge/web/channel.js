// Gestures go to Python numbered and are sent again until confirmed, so none is lost or doubled.
import { element } from "./dom.js";
import { onReconnect, onScriptState, scriptIsRunning } from "./streamlit.js";

const TOKEN = "peakscope-workspace";
const PATIENCE_MS = 1000; // A drag that has waited this long interrupts the work it waits for.
const REST_MS = 150; // After a short run, the page runs once no gesture has come for this long.
const ADDRESS_DELAY_MS = 120;
// The address of an `explore` handle ends in the key to its data, which must not stay in a link.
const keyInAddress = () => new URLSearchParams(location.hash.slice(1)).get("key");
const tokenAtLoad = keyInAddress() ?? tabStorage()?.getItem(TOKEN) ?? null;
if (keyInAddress()) history.replaceState(history.state, "", location.pathname + location.search);
addEventListener("hashchange", () => keyInAddress() && location.reload());

let post = null;
let draw = null;
let session = null;
let outbox = [];
let lastNumber = Date.now() * 1000; // Above any number that this tab used before a reload.
let awaited = null; // The gesture that the page's run has yet to answer.
let waiting = null; // The newest value of a drag.
let shortRun = false;
const savedFiles = new Set();
const addresses = new Map(); // By session, for a server that has lost it.
const timers = {};

// A browser may deny storage to a frame in another site's page, such as a notebook.
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

export const drawShortRunsWith = (drawing) => (draw = drawing);
export const isBusy = () => Boolean(awaited || waiting || shortRun);
export const isBehind = (received) => Boolean(waiting) || received < outbox.at(-1)?.number;
const pageIsIdle = () => !awaited && !scriptIsRunning();
// A run in mid-drag ends soon, and then short runs can take over. Any other is interrupted.
const mayGo = () => pageIsIdle() || (!awaited && !outbox.at(-1)?.dragging);

function later(name, delay, action) {
  clearTimeout(timers[name]);
  timers[name] = setTimeout(() => {
    timers[name] = null;
    action();
  }, delay);
}

// Streamlit does not rerun when a lost connection returns, so ask it to.
onReconnect(() => send("hello", { address: addresses.get(session) }));
onScriptState(() => pageIsIdle() && !shortRun && sendWaiting());

function enqueue({ target, detail }) {
  outbox.push({ token: session ?? tokenAtLoad, loaded: session === null, ...detail, target, number: ++lastNumber });
  document.body.dataset.answered = "false";
}

// `quick` marks gestures that may only change the result, which a short run can draw.
export function send(target, detail, quick = false) {
  if (waiting) enqueue(waiting);
  waiting = null;
  enqueue({ target, detail });
  clearTimeout(timers.rest);
  if (shortRun) return;
  if (quick && pageIsIdle()) runShort();
  else runPage();
}

// For drags: only the newest value matters, and it goes once the last one has been drawn.
export function sendNewest(target, detail, urgent = true) {
  waiting = { target, detail, urgent: urgent || waiting?.urgent };
  if (!shortRun && (mayGo() || (waiting.urgent && !timers.patience))) sendWaiting();
}

function sendWaiting() {
  const gesture = waiting;
  waiting = null;
  if (gesture) send(gesture.target, gesture.detail, true);
}

function runPage() {
  awaited = lastNumber;
  later("patience", PATIENCE_MS, () => waiting?.urgent && sendWaiting());
  post?.("gestures", outbox);
}

async function runShort() {
  const [number, { dragging }] = [lastNumber, outbox.at(-1)];
  shortRun = true;
  const request = { method: "POST", headers: { "X-Workspace": session }, body: JSON.stringify(outbox) };
  const body = await fetch(new URL("live", import.meta.url), request)
    .then((response) => (response.ok ? response.arrayBuffer() : null))
    .catch(() => null);
  shortRun = false;
  // Python starts on the next value while this one is drawn.
  if (!body?.byteLength || number !== lastNumber) runPage();
  else {
    outbox = outbox.slice(-1); // The others are confirmed, and this one makes the page run.
    if (waiting) sendWaiting();
    else if (dragging) document.body.dataset.answered = "true";
    else later("rest", REST_MS, runPage);
  }
  for (let at = 0; at < body?.byteLength; ) {
    const length = new DataView(body).getUint32(at, true);
    draw(new Uint8Array(body, at + 8, length));
    at += 8 + length;
  }
}

// A question that changes nothing, so it needs no number and no run. Null if there is no answer.
export const ask = (path) =>
  fetch(new URL(path, import.meta.url), { headers: { "X-Workspace": session } })
    .then((response) => response.json())
    .catch(() => null);

export function connect({ received, token, files }, setStateValue) {
  const unsent = !post && outbox.length;
  post = setStateValue;
  outbox = outbox.filter((gesture) => gesture.number > received || gesture.number === lastNumber);
  if (unsent) runPage();
  if (token !== session) {
    const [earlier, loaded] = [session ?? tokenAtLoad, session === null];
    session = token;
    // Stays in this tab: the address bar, which gets shared, never holds it.
    tabStorage()?.setItem(TOKEN, token);
    if (earlier || new URLSearchParams(location.search).has("own")) send("hello", { token: earlier, loaded, address: addresses.get(earlier) });
  }
  for (const key of files) {
    if (savedFiles.has(key)) continue;
    savedFiles.add(key);
    element("a", { href: new URL(`files/${key}`, import.meta.url), download: "" }).click();
  }
}

export function answer({ received, address }) {
  addresses.set(session, address);
  // Browsers limit how often the address may change, and Safari throws.
  document.body.dataset.addressed = "false";
  later("address", ADDRESS_DELAY_MS, () => {
    history.replaceState(history.state, "", `${location.pathname}?${address}`);
    document.body.dataset.addressed = "true";
  });
  if (received < lastNumber && outbox.length) return;
  awaited = null;
  document.body.dataset.answered = String(!waiting);
  if (mayGo()) sendWaiting();
}
