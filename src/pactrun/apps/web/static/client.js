// Requests to the mount that serves this file.

const RETRY_MS = 1000;

// The request may or may not have taken effect, so this is no refusal.
export class Unanswered extends Error {
  message = "No reply came from the server, so the outcome is not known. Repeating the request is safe.";
}

// A POST if there is an input. It throws the server's reason, with its `code`, or Unanswered.
export async function request(path, input, headers = {}) {
  const options = input ? { method: "POST", body: JSON.stringify(input) } : {};
  let response, result;
  try {
    response = await fetch(new URL(`../${path}`, import.meta.url), { ...options, headers: { "Content-Type": "application/json", ...headers } });
    result = await response.json();
  } catch {
    throw new Unanswered();
  }
  if (response.ok) return result;
  // A proxy's error says nothing about what the application did.
  if (response.status >= 500 && !result?.code) throw new Unanswered();
  throw Object.assign(new Error(result.detail), { code: result.code });
}

// Asks until the server answers.
export async function outcome(ask) {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof Unanswered) && error.code !== "unavailable") throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
