// A form with unsaved edits keeps its button in view.
document.addEventListener("input", ({ target }) => target.form?.classList.add("edited"));
