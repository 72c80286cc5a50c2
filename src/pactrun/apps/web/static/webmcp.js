// Offers an application's operations to the browser's agent. The commit tool exists only while a plan
// is approved. That is presentation: the server decides, whatever this page shows.

import { request } from "./client.js";

const POLL_MS = 1500;
const context = document.modelContext;

function offer({ readOnly, ...tool }, signal) {
  const annotations = { readOnlyHint: readOnly, consequentialHint: !readOnly, untrustedContentHint: true };
  // A thrown error would lose its message.
  const execute = (input) =>
    request(`tools/${tool.name}`, input ?? {}).catch((error) => ({ isError: true, content: [{ type: "text", text: error.message }] }));
  return context.registerTool({ ...tool, annotations, execute }, { signal });
}

// Without an answer there is no authority to show. It is a GET, since an agent's browser may hold back any other.
const authority = () => request("authority").catch(() => []);

async function followAuthority(tool, first) {
  let offered = "", removal = new AbortController();
  for (let live = await first; ; live = await authority()) {
    const plans = live.map(({ plan, plan_hash }) => JSON.stringify({ plan, plan_hash })).join(", ");
    if (plans !== offered) {
      removal.abort();
      [offered, removal] = [plans, new AbortController()];
      if (plans) await offer({ ...tool, description: `${tool.description} Approved: ${plans}` }, removal.signal);
    }
    const wait = Math.min(POLL_MS, ...live.map(({ seconds }) => seconds * 1000));
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

if (context) {
  // Asked for beside the tools, since an agent may look as soon as the page has loaded.
  const first = authority();
  for (const tool of await request("tools")) tool.readOnly ? await offer(tool) : followAuthority(tool, first);
}
