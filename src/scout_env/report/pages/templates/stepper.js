const steps = [...document.querySelectorAll(".step")];
const timed = [...document.querySelectorAll("#plan [data-since]")];
const slider = document.getElementById("slider");
const last = steps.length - 1;
// An address such as #targets names no turn, so the history keeps it across a reload.
let shown = history.state?.shown ?? 0;

// Step 0 is the start, so step n shows the turn that the records count as n - 1.
function show(wanted, address) {
  shown = Math.max(0, Math.min(last, wanted));
  steps.forEach((step, at) => (step.hidden = at !== shown));
  slider.value = shown;
  document.getElementById("where").value = shown ? `Turn ${shown} of ${last}` : "Start";
  for (const link of document.querySelectorAll(".to-turn")) link.href = `#${shown}`;
  pickOut(null);
  drawPlan(shown);
  history.replaceState({ shown }, "", address ?? `#${shown}`);
}

function drawPlan(step) {
  for (const shape of timed) {
    const { since, until } = shape.dataset;
    const toCome = step - 1 < Number(since);
    shape.classList.toggle("to-come", toCome);
    shape.classList.toggle("gone", until !== undefined && (toCome || step - 1 >= Number(until)));
  }
}

function pickOut(section) {
  for (const each of document.querySelectorAll(".target")) each.hidden = each !== section;
  document.body.classList.toggle("following", section !== null);
  for (const each of document.querySelectorAll("[data-target]")) {
    each.classList.toggle("picked", `target-${each.dataset.target}` === section?.id);
  }
}

function showLinked() {
  const section = document.getElementById(location.hash.slice(1));
  if (!section) return show(parseInt(location.hash.slice(1)) || 0);
  show(shown, location.hash);
  if (!section.matches(".target")) return section.scrollIntoView();
  pickOut(section);
  drawPlan(last);
  scrollTo(0, 0);
}

const keys = {
  Escape: () => show(shown),
  ArrowLeft: () => show(shown - 1),
  ArrowRight: () => show(shown + 1),
  Home: () => show(0),
  End: () => show(last),
  p: () => document.querySelector("[rel=prev]")?.click(),
  n: () => document.querySelector("[rel=next]")?.click(),
};

addEventListener("keydown", (event) => {
  if (keys[event.key] && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    keys[event.key]();
  }
});
for (const row of document.querySelectorAll("#targets [data-target], #plan [data-target]")) {
  row.addEventListener("click", () => (location.hash = `target-${row.dataset.target}`));
}

// An image may have failed before this script ran.
const tellOfFolder = () => (document.getElementById("needs-folder").hidden = false);
for (const image of document.querySelectorAll(".frame img")) {
  image.addEventListener("error", tellOfFolder);
  if (image.complete && image.currentSrc && !image.naturalWidth) tellOfFolder();
}
addEventListener("hashchange", showLinked);
slider.addEventListener("input", () => show(slider.valueAsNumber));
document.getElementById("back").addEventListener("click", keys.ArrowLeft);
document.getElementById("forward").addEventListener("click", keys.ArrowRight);
showLinked();
