// A form that posts to a route and then loads a page. Only a route can set the HttpOnly cookie of a sign-in.

import { post } from "./api.js";
import { el } from "./dom.js";

const DONE_MILLISECONDS = 1500;

export function mount({ data, parent }) {
  const problem = el("div", { role: "alert" });
  let sending = false;
  const send = async () => {
    if (sending) return;
    sending = true;
    try {
      await post(data.route, { ...data.hidden, ...Object.fromEntries(new FormData(form)) });
      if (data.done) problem.replaceChildren(el("div", { class: "cd-notice cd-success" }, data.done));
      setTimeout(() => location.assign(data.then ?? location.href), data.done ? DONE_MILLISECONDS : 0);
    } catch (error) {
      sending = false;
      problem.replaceChildren(el("div", { class: "cd-notice cd-error" }, error.message));
    }
  };
  const onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  const field = ({ label, ...attributes }) => el("label", {}, label, el("input", { class: "cd-input", required: "", ...attributes }));
  const submit = data.submit && el("button", { class: "cd-button", type: "submit" }, data.submit);
  const form = el("form", { class: "cd-form", method: "post", onsubmit }, data.fields.map(field), submit, problem);
  parent.append(form);
  if (!data.submit) send();
  // The autofocus attribute counts only once in a document's life, and changing pages does not load a new one.
  const inputs = [...form.querySelectorAll("input")];
  if (!document.activeElement?.matches("input, textarea")) (inputs.find((input) => !input.value) ?? inputs[0])?.focus();
  return () => form.remove();
}
