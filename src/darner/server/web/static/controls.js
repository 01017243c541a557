// Forms, copying and the theme. Every page also works without a script.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  if (form.dataset.confirm && !form.confirmed) {
    event.preventDefault();
    return askFirst(form, event.submitter);
  }
  form.ariaBusy = "true";
});

function askFirst(form, submitter) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  dialog.querySelector(".primary").textContent = submitter?.textContent ?? "Continue";
  dialog.returnValue = "";
  dialog.onclose = () => {
    form.confirmed = dialog.returnValue === "yes";
    if (form.confirmed) form.requestSubmit(submitter);
  };
  dialog.showModal();
}

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = form.confirmed = null;
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches(".filters")) return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if ("open" in button.dataset) document.getElementById(button.dataset.open).showModal();
  if ("theme" in button.dataset) chooseTheme(button);
  if ("copy" in button.dataset) {
    // A page served over plain HTTP has no clipboard, and the selection is what is left.
    getSelection().selectAllChildren(button.previousElementSibling);
    await navigator.clipboard?.writeText(button.previousElementSibling.textContent);
    button.classList.add("copied");
  }
});

function chooseTheme(button) {
  document.documentElement.dataset.theme = button.dataset.theme;
  document.cookie = `darner_theme=${button.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  for (const one of document.querySelectorAll("button[data-theme]")) one.ariaPressed = one === button;
}

for (const link of document.querySelectorAll("nav [aria-current=page]")) {
  const strip = link.closest("ul, nav");
  strip.scrollLeft = link.offsetLeft - strip.clientWidth / 2;
}
