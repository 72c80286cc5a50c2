// The visitor as an agent: these are the HTTP calls that any agent makes with its token.

const { token } = document.querySelector("main").dataset;
const say = (text) => (document.getElementById("said").textContent = text);

async function call(path, input) {
  const headers = { "Idempotency-Key": crypto.randomUUID(), ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`/pact/${path}`, { method: input ? "POST" : "GET", headers, body: JSON.stringify(input) });
  const result = await response.json();
  if (!response.ok) throw new Error(result.detail);
  return result;
}

function card({ plan, plan_hash, status, summary, approval_url, document: { title, effects } }) {
  const made = document.querySelector("template").content.cloneNode(true);
  const fill = (selector, properties) => Object.assign(made.querySelector(selector), properties);
  const commit = () => call(`plans/${plan}/commit`, { plan_hash }).then(() => location.reload(), refused);
  fill("strong", { textContent: title });
  fill(".badge", { textContent: status, className: `badge ${status}` });
  const changed = effects.filter(({ kind }) => kind === "modified").map(({ name }) => name);
  fill(".about", { textContent: changed.join(", ") });
  fill(".summary", { textContent: `This plan ${summary}.` });
  fill("a", { textContent: status === "committed" ? "Read the receipt" : "Review the plan", href: approval_url });
  fill("button", { onclick: commit, className: status === "approved" ? "primary" : "", hidden: !["previewed", "approved"].includes(status) });
  return made;
}

async function list() {
  const plans = await call("plans");
  if (plans.length) document.getElementById("plans").replaceChildren(...plans.slice(0, 5).map(card));
}

function refused(error) {
  say(`Refused: ${error.message}`);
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
