const steps = [...document.querySelectorAll(".step")];
const timed = [...document.querySelectorAll("#plan [data-since]")];
const slider = document.getElementById("slider");
const last = steps.length - 1;
let shown = 0;

// Step 0 is the start, so step n shows the turn that the records count as n - 1.
function show(wanted) {
  steps[shown].hidden = true;
  shown = Math.max(0, Math.min(last, wanted));
  steps[shown].hidden = false;
  slider.value = shown;
  document.getElementById("where").value = shown ? `Turn ${shown} of ${last}` : "Start";
  for (const shape of timed) {
    const { since, until } = shape.dataset;
    const toCome = shown - 1 < Number(since);
    shape.classList.toggle("to-come", toCome);
    shape.classList.toggle("gone", until !== undefined && (toCome || shown - 1 >= Number(until)));
  }
  history.replaceState(null, "", `#${shown}`);
}

const keys = {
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
const showLinked = () => show(parseInt(location.hash.slice(1)) || 0);
addEventListener("hashchange", showLinked);
slider.addEventListener("input", () => show(slider.valueAsNumber));
document.getElementById("back").addEventListener("click", keys.ArrowLeft);
document.getElementById("forward").addEventListener("click", keys.ArrowRight);
showLinked();
