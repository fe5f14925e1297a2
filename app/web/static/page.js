// The machine draws the page. This keeps it current, sends its forms, and never loses what the person is typing.

const RETRY_MS = 1000;
const SHIFT_MS = 600;
const byId = (id) => document.getElementById(id);
const app = byId("app");

// What the person has opened or done belongs to the browser, and outlasts a redraw.
const OWN_ATTRIBUTES = new Set(["open", "aria-expanded", "aria-busy", "data-done"]);

// A row is known by its id and never reused for another, so a click or a key cannot land on a different approval.
const identity = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? node.getAttribute?.("action") ?? ""}`;

function redraw(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
  } else if (!shown.isEqualNode(wanted)) {
    for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
      const value = wanted.getAttribute(name);
      if (OWN_ATTRIBUTES.has(name) || value === shown.getAttribute(name)) continue;
      if (value === null) shown.removeAttribute(name);
      else shown.setAttribute(name, value);
    }
    redrawChildren(shown, wanted);
  }
}

function redrawChildren(shown, wanted) {
  const spare = Map.groupBy(shown.childNodes, identity);
  const pairs = [...wanted.childNodes].map((node) => [spare.get(identity(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  let next = shown.firstChild;
  for (const [old, node] of pairs) {
    // Moving an element would take its focus away, so the text between elements moves instead.
    while (old && next !== old && next?.nodeType === Node.TEXT_NODE) next = removed(next);
    if (old && old === next) next = next.nextSibling;
    else shown.insertBefore(old ?? node, next);
    if (old) redraw(old, node);
  }
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function drawn() {
  document.title = byId("side").dataset.title;
  if (!document.hidden) app.querySelector("form.on-sight")?.requestSubmit();
}

const approvals = () => [...app.querySelectorAll("#need .primary")].map((button) => [button, button.offsetTop]);
let live, retry, shift;

// An approval that has just slid under the pointer must not get the click that was meant for another.
function holdClicksIfShifted(before) {
  if (approvals().every(([button, top], n) => button === before[n]?.[0] && top === before[n][1])) return;
  document.body.classList.add("shifted");
  clearTimeout(shift);
  shift = setTimeout(() => document.body.classList.remove("shifted"), SHIFT_MS);
}

function follow() {
  live?.close();
  clearTimeout(retry);
  if (document.hidden) return; // A browser has only six connections for all of a site's tabs.
  live = new EventSource(`/live${location.search}`);
  live.onmessage = ({ data }) => {
    const template = document.createElement("template");
    template.innerHTML = JSON.parse(data);
    const before = approvals();
    redrawChildren(app, template.content);
    holdClicksIfShifted(before);
    byId("offline").hidden = true;
    drawn();
  };
  live.onerror = async () => {
    live.close();
    byId("offline").hidden = false;
    retry = setTimeout(follow, RETRY_MS);
    const answer = await fetch("/", { method: "HEAD" }).catch(() => null);
    if (answer?.status === 401) location.reload();
  };
}

function refuse(why) {
  Object.assign(byId("refusal"), { textContent: why && why[0].toUpperCase() + why.slice(1), hidden: !why });
}

async function send(form) {
  const fields = Object.fromEntries(new FormData(form));
  const answer = await fetch(form.getAttribute("action"), { method: "POST", body: JSON.stringify(fields) });
  if (answer.status === 401) return location.reload();
  if (!answer.ok) return refuse(await answer.text());
  if (form.dataset.then) return location.assign(form.dataset.then);
  for (const field of form.querySelectorAll("textarea, input:not([type=hidden])")) {
    if (field.value !== fields[field.name]) return; // The person has typed on.
    if (form.closest(".editor, #space")) field.defaultValue = field.value;
  }
  form.reset();
  form.toggleAttribute("data-done", true);
  const panel = form.closest("details");
  panel?.removeAttribute("open");
  panel?.querySelector("summary").focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  refuse("");
  form.ariaBusy = "true";
  await send(form).catch(() => refuse("the machine did not answer, so that may not have been done."));
  form.ariaBusy = null;
});

document.addEventListener("input", ({ target }) => target.form?.removeAttribute("data-done"));

function closeMenus(but) {
  for (const menu of app.querySelectorAll(".menu[open]")) menu.open = menu.contains(but);
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.id === "refusal") refuse("");
  if (target.id === "drawer") target.ariaExpanded = String(target.ariaExpanded !== "true");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.closest(".menu")?.querySelector("summary").focus();
    closeMenus(null);
    refuse("");
  } else if (event.key === "Enter" && event.target.id === "composer" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.addEventListener("visibilitychange", follow);
drawn();
follow();
