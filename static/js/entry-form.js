// Adds, moves and removes senses and examples in the entry form.
const form = document.getElementById("entry");

let addedSenseCount = 0;
let isDirty = false;

const cloneTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

const actions = {
  "add-sense"() {
    const sense = cloneTemplate("blank-sense");
    sense.elements.sense.value = `new-${++addedSenseCount}`;
    document.getElementById("entry-conflicts").before(sense);
    sense.elements.translations.focus();
  },
  "add-example"(button) {
    const example = cloneTemplate("blank-example");
    example.querySelector("[name=example_sense]").value = button.closest("fieldset").elements.sense.value;
    button.before(example);
    example.querySelector("textarea").focus();
  },
  up(button) {
    const sense = button.closest("fieldset");
    sense.after(sense.previousElementSibling);
  },
  remove: (button) => button.closest("[data-part]").remove(),
};

form.addEventListener("click", ({ target }) => {
  actions[target.dataset.do]?.(target);
  isDirty ||= Boolean(target.dataset.do);
});
form.addEventListener("input", () => (isDirty = true));
form.addEventListener("htmx:after:request", (event) => (isDirty &&= event.detail.ctx.response.status !== 204));
addEventListener("beforeunload", (event) => isDirty && event.preventDefault());
