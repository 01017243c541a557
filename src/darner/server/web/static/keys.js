// Keyboard shortcuts. `?` lists them.

let lastKey = "";

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const isGoing = lastKey === "g";
  lastKey = isGoing ? "" : event.key;
  if (isGoing) document.querySelector(`[data-go="${CSS.escape(event.key)}"]`)?.click();
  else if (event.key === "j") moveRow(1);
  else if (event.key === "k") moveRow(-1);
  else if (event.key === "?") document.getElementById("keys")?.showModal();
  else if (event.key === "/") {
    event.preventDefault();
    document.querySelector("input[type=search]")?.select();
  }
});

function moveRow(step) {
  const rows = [...document.querySelectorAll(".list .main > a, [data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}
