// With an element, what clicking or filling it would really touch. Without one, all of the page's controls.
(element) => {
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, [contenteditable], [role=button], [role=link], [role=tab]";
  const BUTTONS = ["submit", "image", "button", "reset"];
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 200);
  const isSecret = (field) => field.type === "password" || /password/.test(field.autocomplete ?? "");
  const isField = (each) => each.matches("input, select, textarea") && !BUTTONS.includes(each.type);
  const isTicked = (field) => !["checkbox", "radio"].includes(field.type) || field.checked;
  const valueOf = (field) => (isSecret(field) && field.value ? "(password)" : field.value);

  // A field can shadow a property of its form, so the form's own are read from the prototype.
  const own = (form, name) => Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, name).get.call(form);

  const submission = (button) => ({
    method: (button.formMethod || own(button.form, "method")).toUpperCase(),
    url: button.hasAttribute("formaction") ? button.formAction : own(button.form, "action"),
    fields: [...own(button.form, "elements")]
      .filter((each) => each.name && !each.disabled && (each === button || (isField(each) && isTicked(each))))
      .map((each) => [each.name, valueOf(each)]),
  });

  const describe = (each) => ({
    kind: each.getAttribute("role") ?? { a: "link", input: `${each.type} input` }[each.localName] ?? each.localName,
    name: tidy(
      each.ariaLabel || each.labels?.[0]?.innerText ||
        (isField(each) ? each.placeholder || each.name : each.innerText || each.value || each.title),
    ),
    id: each.id,
    value: isField(each) && isTicked(each) ? tidy(valueOf(each)) : "",
    link: each.closest("a[href]")?.href ?? "",
    password: isSecret(each),
    downloads: Boolean(each.closest("a[download]")),
    submits: each.form && ["submit", "image"].includes(each.type) ? submission(each) : null,
  });

  if (element) return describe(element.closest(CONTROLS) ?? element.closest("label")?.control ?? element);
  return [...document.querySelectorAll(CONTROLS)].filter((each) => each.checkVisibility()).slice(0, 200).map(describe);
}
