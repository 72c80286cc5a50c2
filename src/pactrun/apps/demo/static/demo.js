// The visitor as an agent: these are the HTTP calls that any agent makes with its token.

import { Unanswered, outcome, request } from "/pact/static/client.js";

const { token } = document.querySelector("main").dataset;
const say = (text) => (document.getElementById("said").textContent = text);
const call = (path, input) =>
  request(path, input, { "Idempotency-Key": crypto.randomUUID(), ...(token && { Authorization: `Bearer ${token}` }) });

async function commit(plan, plan_hash) {
  try {
    await call(`plans/${plan}/commit`, { plan_hash });
  } catch (error) {
    if (!(error instanceof Unanswered)) return refused(error);
    say("No reply came. Looking up what happened…");
    const { status } = await outcome(() => call(`plans/${plan}`));
    if (status !== "committed") return list().then(() => say(`No reply came. The plan is ${status}, and not committed so far.`));
  }
  location.reload();
}

function card({ plan, plan_hash, status, summary, approval_url, document: { title, effects } }) {
  const made = document.querySelector("template").content.cloneNode(true);
  const fill = (selector, properties) => Object.assign(made.querySelector(selector), properties);
  fill("strong", { textContent: title });
  fill(".badge", { textContent: status, className: `badge ${status}` });
  const changed = effects.filter(({ kind }) => kind === "modified").map(({ name }) => name);
  fill(".about", { textContent: changed.join(", ") });
  fill(".summary", { textContent: `This plan ${summary}.` });
  fill("a", { textContent: status === "committed" ? "Read the receipt" : "Review the plan", href: approval_url });
  fill("button", { onclick: () => commit(plan, plan_hash), className: status === "approved" ? "primary" : "", hidden: !["previewed", "approved"].includes(status) });
  return made;
}

async function list() {
  const plans = await call("plans");
  if (plans.length) document.getElementById("plans").replaceChildren(...plans.slice(0, 5).map(card));
}

function refused(error) {
  say(error instanceof Unanswered ? error.message : `Refused: ${error.message}`);
  return list();
}

for (const form of document.querySelectorAll("[data-operation]")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    say("");
    const input = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, Number(value)]));
    call(`operations/${form.dataset.operation}/preview`, input).then(list, refused);
  };
}
list();
