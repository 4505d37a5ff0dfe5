// Building elements. Strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";

const ICONS = {
  live: "M2 12s3.6-7 10-7 10 7 10 7-3.6 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  appliances: "M5 5h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM8 21h8",
  gestures: "M8 13V5.5M11.7 11V3M15.3 11V4M19 7v7a7 7 0 0 1-12.6 4.2L3.5 13.5",
  household: "M3 11l9-8 9 8M5 10v10h14V10M10 20v-6h4v6",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
};

/** Drops null and false, so that `condition && child` can stand among children. */
const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

/** `h("p.note.bad", {title}, "text")`. A key is set as a property if the element has one, else as an attribute. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...present(rest));
  for (const [key, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  return element;
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

customElements.define(
  "while-shown",
  class extends HTMLElement {
    connectedCallback() {
      this.life = new AbortController();
      this.start(this.life.signal, this);
    }

    disconnectedCallback() {
      this.life.abort();
    }
  },
);

/** Calls `start(signal, element)` when the element enters the page, and aborts the signal when it leaves. */
export const whileShown = (start, ...children) => Object.assign(h("while-shown", children), { start });

/** Returns a function that gives the keyboard's focus back, even if the control has been drawn anew meanwhile. */
export function rememberFocus() {
  const focused = document.activeElement;
  const key = focused.dataset.key;
  return () => {
    if (document.activeElement !== document.body) return;
    const again = focused.isConnected ? focused : key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    again?.focus({ preventScroll: true });
  };
}

export function fill(element, ...children) {
  const refocus = element.contains(document.activeElement) && rememberFocus();
  element.replaceChildren(...present(children));
  if (refocus) refocus();
}

/** Whether a dialog lies over the element. */
export const isCovered = (element) =>
  ![...document.querySelectorAll("dialog")].slice(-1).every((top) => top.contains(element));

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
