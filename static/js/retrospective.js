// A retrospective's keys, and rewording an insight.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-reword]");
  if (!button) return;
  const wording = button.form.querySelector("[data-wording]");
  wording.hidden = false;
  button.setAttribute("aria-expanded", true);
  wording.querySelector("textarea").focus();
});

document.addEventListener("keydown", (event) => {
  const here = event.target.closest("[data-insight]");
  const press = (key) =>
    [...(here?.querySelectorAll("[data-insight-key]") ?? [])]
      .find((button) => button.dataset.insightKey === key)
      ?.click();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return press("a");
  if (isTyping(event) || event.repeat) return;
  const rows = [...document.querySelectorAll("[data-insight]")];
  const move = { j: 1, k: -1 }[event.key];
  if (move) return rows[Math.max(rows.indexOf(here) + move, 0)]?.focus();
  if (event.key === "e") event.preventDefault(); // Or it would be typed into the field.
  press(event.key);
});

// After a decision, go on to the next insight that waits for one.
document.addEventListener("htmx:afterSettle", (event) => {
  if (!event.target.matches("[data-insight]")) return;
  const rows = [...document.querySelectorAll("[data-insight]")];
  const rest = rows.slice(rows.indexOf(event.target));
  (rest.find((row) => row.dataset.insight === "pending") ?? event.target).focus();
});
