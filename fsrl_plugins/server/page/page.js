const [box, error, parse] = ["text", "error", "parse"].map((id) => document.getElementById(id));
const PAUSE_MS = 200;
let timer, latest;

async function show() {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const body = /^\s*\{\s*"/.test(box.value) ? box.value : JSON.stringify({ text: box.value });
  let html = "", cause = "";
  try {
    const response = await fetch("show", { method: "POST", body, signal });
    if (response.ok) html = await response.text();
    else cause = (await response.json()).error;
  } catch {
    cause = "The server does not answer.";
  }
  if (signal.aborted) return;
  // The server's template has escaped the text.
  parse.innerHTML = html;
  error.textContent = cause;
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(show, PAUSE_MS);
});
show();
