// Gestures go to Python numbered and are sent again until confirmed, so none is lost or doubled.
import { element } from "./dom.js";

const TOKEN = "peakscope-workspace";
const PATIENCE_MS = 1000; // A drag that has waited this long interrupts the work it waits for.
const ADDRESS_DELAY_MS = 120;
const tokenAtLoad = sessionStorage.getItem(TOKEN);

let post = null;
let outbox = [];
let lastNumber = Date.now() * 1000; // Above any number that this tab used before a reload.
let awaited = 0;
let waiting = null;
let patience = null;
let session = null;
let savedFile = null;
let addressing = null;

// Streamlit does not rerun when a lost connection returns, so ask it to.
const app = document.querySelector(".stApp");
new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && send("hello")).observe(app, {
  attributeFilter: ["data-test-connection-state"],
});

export function send(target, detail) {
  flushWaiting();
  awaited = ++lastNumber;
  outbox.push({ token: session ?? tokenAtLoad, loaded: session === null, ...detail, target, number: awaited });
  clearTimeout(patience);
  patience = setTimeout(() => ((patience = null), waiting?.urgent && flushWaiting()), PATIENCE_MS);
  document.body.dataset.answered = "false";
  post?.("gestures", outbox);
}

// For drags: only the newest value matters, and it goes once the last one has been answered.
export function sendNewest(target, detail, urgent = true) {
  waiting = { target, detail, urgent: urgent || waiting?.urgent };
  if (!awaited || (waiting.urgent && !patience)) flushWaiting();
}

export const isBusy = () => Boolean(awaited || waiting);
export const isBehind = (received) => Boolean(waiting) || received < outbox.at(-1)?.number;

function flushWaiting() {
  const gesture = waiting;
  waiting = null;
  if (gesture) send(gesture.target, gesture.detail);
}

export function connect({ received, token, file }, setStateValue) {
  const unsent = !post && outbox.length;
  post = setStateValue;
  outbox = outbox.filter((gesture) => gesture.number > received);
  if (unsent) post("gestures", outbox);
  if (token !== session) {
    const [earlier, loaded] = [session ?? tokenAtLoad, session === null];
    session = token;
    // Stays in this tab: the address bar, which gets shared, never holds it.
    sessionStorage.setItem(TOKEN, token);
    if (earlier || new URLSearchParams(location.search).has("own")) send("hello", { token: earlier, loaded });
  }
  if (file && file.id !== savedFile) {
    savedFile = file.id;
    const href = URL.createObjectURL(new Blob([file.content]));
    element("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }
}

export function answer({ received, address }) {
  clearTimeout(addressing);
  // Browsers limit how often the address may change, and Safari throws.
  const show = () => history.replaceState(history.state, "", `${location.pathname}?${address}`);
  addressing = setTimeout(show, ADDRESS_DELAY_MS);
  if (received < awaited) return;
  awaited = 0;
  document.body.dataset.answered = "true";
  flushWaiting();
}
