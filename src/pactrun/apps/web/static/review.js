// The buttons of the approval view.

const say = (text) => (document.getElementById("said").textContent = text);
const { plan, hash, status } = document.getElementById("plan")?.dataset ?? {};

async function post(path, input = {}) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": `review-${plan}` };
  const response = await fetch(new URL(`../${path}`, import.meta.url), { method: "POST", headers, body: JSON.stringify(input) });
  const result = await response.json();
  if (!response.ok) throw new Error(result.detail);
  return result;
}

async function act(action) {
  if (action === "stepUp") {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(await post(`plans/${plan}/challenge`));
    return post(`plans/${plan}/approve`, { plan_hash: hash, passkey: await navigator.credentials.get({ publicKey }) });
  }
  return post(`plans/${plan}/${action}`, { plan_hash: hash });
}

async function enrol(code) {
  const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(await post("passkeys", { code }));
  await post("passkeys", { code, passkey: await navigator.credentials.create({ publicKey }) });
  return "Your passkey is enrolled.";
}

async function watch() {
  const now = await post(`plans/${plan}/check`).catch(() => ({ status }));
  now.status === status ? setTimeout(watch, 3000) : location.reload();
}

for (const button of document.querySelectorAll("[data-do]")) {
  button.onclick = () =>
    act(button.dataset.do).then((done) => location.assign(done.approval_url ?? location.href), (error) => say(error.message));
}
document.getElementById("enrol")?.addEventListener("submit", (event) => {
  event.preventDefault();
  enrol(event.target.code.value.trim()).then(say, (error) => say(error.message));
});
if (["previewed", "approved", "expired", "revoked"].includes(status)) watch();
