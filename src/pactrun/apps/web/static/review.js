// The buttons of the approval view, and the form that enrols a passkey.

import { Unanswered, outcome, request } from "./client.js";

const WATCH_MS = 3000;
const { plan, hash, status } = document.getElementById("plan")?.dataset ?? {};
const post = (path, input = {}) => request(path, input, { "Idempotency-Key": `review-${plan}` });
let busy = false;

// Does one thing at a time, and reports in the element `id`. A disabled button would lose the keyboard's focus.
async function attempt(id, work) {
  const say = (text) => (document.getElementById(id).textContent = text);
  if (busy) return;
  busy = true;
  say("");
  try {
    await work(say);
  } catch (error) {
    // Loaded again, the page offers the way to sign in.
    if (error.code === "unauthenticated") location.reload();
    say(error.name === "NotAllowedError" ? "The passkey prompt was closed or timed out. Try again." : error.message);
  }
  busy = false;
}

function requirePasskeys() {
  if (!isSecureContext || /^[\d.]+$|^\[/.test(location.hostname)) {
    throw new Error("Passkeys work only over HTTPS or on localhost, and not at an IP address. Open this page by its name.");
  }
  if (!window.PublicKeyCredential?.parseCreationOptionsFromJSON) throw new Error("This browser is too old to use a passkey here.");
}

async function act(action, say) {
  const input = { plan_hash: hash };
  if (action === "stepUp") {
    requirePasskeys();
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(await post(`plans/${plan}/challenge`));
    [action, input.passkey] = ["approve", await navigator.credentials.get({ publicKey })];
  }
  try {
    const done = await post(`plans/${plan}/${action}`, input);
    return action === "reversal" ? location.assign(done.approval_url) : location.reload();
  } catch (error) {
    if (action === "reversal" || !(error instanceof Unanswered || error.code === "unavailable")) throw error;
  }
  say("No reply came. Looking up what happened…");
  const now = await outcome(() => request(`plans/${plan}`));
  now.status === status ? say(`No reply came, and the plan is still ${status}. Trying again is safe.`) : location.reload();
}

async function enrol(code, say) {
  requirePasskeys();
  const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(await post("passkeys", { code }));
  await post("passkeys", { code, passkey: await navigator.credentials.create({ publicKey }) });
  say("Your passkey is enrolled.");
  location.reload();
}

async function watch() {
  const now = await post(`plans/${plan}/check`).catch(() => ({ status }));
  now.status === status ? setTimeout(watch, WATCH_MS) : location.reload();
}

for (const button of document.querySelectorAll("[data-do]")) {
  button.onclick = () => attempt("said", (say) => act(button.dataset.do, say));
}
document.getElementById("enrol")?.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt("enrol-said", (say) => enrol(event.target.code.value, say));
});
document.getElementById("send-code")?.addEventListener("click", () =>
  attempt("enrol-said", async (say) => {
    await post("passkeys/code");
    say("A code is on its way to you. It is good for an hour.");
    document.getElementById("enrol").code.focus();
  }),
);
if (["previewed", "approved", "expired", "revoked"].includes(status)) watch();
