"use strict";
// Building elements and writing numbers. A string always becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

// A browser would break these at a hyphen.
const UNBROKEN = /([NBRQK]?[a-h][1-8]-[a-h][1-8][NBRQ]?|O-O(?:-O)?|--max-boards)/;

function nodesOf(child) {
  if (typeof child !== "string") return [child];
  return child.split(UNBROKEN).filter(Boolean).map((text) =>
    UNBROKEN.test(text) ? Object.assign(html("span", { class: "unbroken" }), { textContent: text }) : text,
  );
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(...nodesOf(child));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const isNumber = Number.isFinite;
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const whole = (number) => Math.round(number).toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;
const fixed = (number, digits) => number?.toFixed(digits) ?? "?";
const signed = (number, digits) => (number < 0 ? "−" : "+") + fixed(Math.abs(number), digits);
const brief = (number) => number.toLocaleString("en", { notation: "compact" });

function chance(probability) {
  if (probability >= 0.0995) return `${Math.round(100 * probability)}%`;
  if (probability >= 0.001) return `${(100 * probability).toFixed(1)}%`;
  return probability > 0 ? `1/${brief(1 / probability)}` : "0%";
}
