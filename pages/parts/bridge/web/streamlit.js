// All use of what Streamlit's page does not promise to keep. server/internals.py is its twin.
import { element } from "./dom.js";

const app = document.querySelector(".stApp");
if (!app?.dataset.testScriptState || !app.dataset.testConnectionState) {
  // The loader shows this in place of each part.
  throw new Error("This version of Streamlit is not one that it was tested with. Install Peakscope again.");
}

export const scriptIsRunning = () => app.dataset.testScriptState !== "notRunning";

function watch(attribute, action) {
  new MutationObserver(action).observe(app, { attributeFilter: [attribute] });
}

export const onScriptState = (action) => watch("data-test-script-state", action);
export const onReconnect = (action) =>
  watch("data-test-connection-state", () => app.dataset.testConnectionState === "CONNECTED" && action());

// What lies above the figures can wrap, so its height is measured, and the figures take the rest.
const GAP = 8;
const MEASURED = { "--banner": ".st-key-banner, .st-key-breadcrumb", "--toolbar": ".st-key-top", "--step-words": ".st-key-stepper, .st-key-step-words" };
const SCORES = ".ps-presenting .st-key-score-line";

// Notes come and go during a drag. Their room is kept, so that the picture holds still.
function tallest(node) {
  if (!node) return 0;
  if (node.measuredAt !== node.offsetWidth) Object.assign(node, { measuredAt: node.offsetWidth, tallest: 0 });
  return (node.tallest = Math.max(node.tallest, node.offsetHeight));
}

const heights = new ResizeObserver(() =>
  // In a later frame: the figures watch their own size, and the browser reports a chain as an error.
  requestAnimationFrame(() => {
    for (const [name, selector] of Object.entries(MEASURED)) {
      const height = [...document.querySelectorAll(selector)].reduce((sum, node) => sum + node.offsetHeight + GAP, 0);
      document.documentElement.style.setProperty(name, `${height}px`);
    }
    document.documentElement.style.setProperty("--scores", `${tallest(document.querySelector(SCORES))}px`);
  }),
);

export function watchHeights() {
  for (const node of document.querySelectorAll([...Object.values(MEASURED), ".st-key-score-line"].join())) heights.observe(node);
}

// Streamlit's frame around the parts.
const FRAME_STYLE = `
[data-testid="stMainBlockContainer"] { padding: 3.9rem 1.2rem 0.4rem !important; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem !important; }
[data-testid="stSidebarHeader"] { margin-bottom: 0.2rem !important; }
[data-testid="stStatusWidget"] { display: none; }
[data-testid="stLayoutWrapper"]:has(> .st-key-unseen, > .st-key-progress) { position: absolute; }
[data-testid="stLayoutWrapper"]:has(> .st-key-problem:empty) { display: none; }
[data-testid="stMain"] [data-testid="stVerticalBlock"], [data-testid="stSidebar"] [data-testid="stVerticalBlock"] { gap: 8px; }
[data-testid="stFileUploaderDropzone"] { padding: 4px 8px !important; min-height: 0 !important; height: auto !important; flex-flow: row nowrap !important; align-items: center !important; border: 1px dashed rgb(140 145 155 / 60%); }
[data-testid="stFileUploaderDropzone"] button { min-height: 28px; padding: 0 10px; }
[data-testid="stFileUploaderDropzoneInstructions"] > * { display: none; }
[data-testid="stFileUploaderDropzoneInstructions"]::after { content: "or drop a file here"; opacity: 0.7; font-size: 13px; white-space: nowrap; }
nav:not(:has([aria-current="page"])) [data-testid="stTopNavSection"] { background: rgb(151 166 195 / 25%); font-weight: 600; }
.st-key-step-words { min-height: 74px; }
.st-key-scores, .st-key-score-line { min-height: 26px; }
.st-key-progress:has([data-testid="stProgress"]) {
  position: fixed; right: 24px; bottom: 18px; z-index: 1000; width: 380px !important; max-width: 90vw; padding: 10px 14px;
  border-radius: 10px; backdrop-filter: blur(30px); background: rgb(128 132 145 / 22%);
}
.st-key-progress:not(:has([data-testid="stProgress"])) { display: none !important; }
[data-testid="stMain"] .st-key-banner[data-testid] { gap: 4px; padding: 5px 10px; border-radius: 8px; background: rgb(60 140 230 / 12%); }
[data-testid="stLayoutWrapper"]:has(> .st-key-lecture-tools) { order: 1; }
.ps-presenting [data-testid="stSidebar"]:not([data-collapsed="true"], [aria-expanded="false"]) { width: calc(58px + 200px * var(--magnified)) !important; min-width: 0 !important; }
.ps-presenting [data-testid="stSidebar"] [data-testid="stElementContainer"]:has([data-testid="stFileUploader"]) { display: none; }
.ps-presenting .st-key-step-words [data-testid="stHorizontalBlock"] { flex-direction: column; gap: 0; }
.ps-presenting .st-key-step-words [data-testid="stColumn"] { width: 100%; flex: none; margin: 0; }
.ps-presenting .katex-display { zoom: var(--magnified); margin: 0.3em 0 0.8em; }
.st-key-top > .st-key-toolbar { flex: 1 1 0 !important; min-width: min(100%, 420px); }
.st-key-top > .st-key-download { flex: none; width: auto !important; }
`;
document.head.append(element("style", {}, FRAME_STYLE));
