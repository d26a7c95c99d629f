// The text and the controls round the map. All text is set as text, never as markup.

import { css, wiped } from "./paint.js";

const KEY_NAMES = { ArrowLeft: "\u2190", ArrowRight: "\u2192" };
const [RULES, SELECTION, EPISODES] = ["What was learned", "Selected area", "Go to episode"];

export const byId = (id) => document.getElementById(id);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Change only what differs, so that a button outlives an update between its press and its release.
function update(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (child.tagName && old.tagName === child.tagName && old.name === child.name) {
      for (const name of old.getAttributeNames()) if (!child.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of child.attributes) old.setAttribute(name, value);
      update(old, [...child.childNodes]);
    } else old.replaceWith(child);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function button({ name, title, key = "", enabled = true, chosen = null }) {
  const element = make("button", { name, disabled: !enabled }, title);
  if (chosen !== null) element.setAttribute("aria-pressed", chosen);
  if (key) {
    element.dataset.key = key;
    element.append(" ", make("kbd", { ariaHidden: true }, KEY_NAMES[key] ?? key.toUpperCase()));
  }
  return element;
}

const heading = (text) => make("h2", {}, text);
const list = (items) => make("ul", {}, ...items.map((item) => make("li", {}, item)));

export function showCaptions({ headline, figures, facts, notes }) {
  const withCommands = (text) => text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
  const lines = (captions) => captions.map(([text, tone]) => make("div", { className: tone }, ...withCommands(text)));
  [byId("headline").textContent, byId("banner").className] = headline;
  byId("figures").textContent = figures[0];
  update(byId("facts"), lines(facts));
  update(byId("notes"), lines(notes));
}

export function showActions(actions, summary, selection) {
  const inGroup = (group) => actions.filter((action) => action.group === group).map(button);
  const rows = new Set(actions.map((action) => action.group));
  for (const group of ["", RULES, SELECTION, EPISODES]) rows.delete(group);
  update(byId("actions"), [
    make("div", { className: "buttons" }, ...inGroup("")),
    ...[...rows].flatMap((group) => [heading(group), make("div", { className: "choices" }, ...inGroup(group))]),
  ]);
  byId("rules").hidden = !summary;
  update(byId("rules"), [heading(RULES), make("div", {}, summary), list(inGroup(RULES))]);
  const appears = byId("selection").hidden;
  byId("selection").hidden = !selection;
  if (!selection) return;
  const labels = make("div", {}, selection.labels.length ? "Its labels are the black dots:" : "No label lies in it.");
  update(byId("selection"), [heading(SELECTION), ...inGroup(SELECTION), labels, list(selection.labels)]);
  if (appears) byId("selection").scrollIntoView({ block: "nearest" });
}

export function showLayers({ keys, opacity }, shown) {
  const names = [...Object.keys(keys), "none"];
  update(byId("layers"), names.map((name) => button({ name, title: name, chosen: name === shown })));
  byId("heat-key").hidden = !keys[shown];
  if (!keys[shown]) return;
  byId("ramp").style.background = `linear-gradient(to right, #fff, ${css(keys[shown].colour, opacity)})`;
  update(byId("ticks"), keys[shown].ticks.map((tick) => make("span", {}, tick)));
}

export function showLegend(legend) {
  byId("key").replaceChildren(...legend.map(([name, colour]) => {
    const swatch = make("i");
    swatch.style.background = css(colour);
    return make("li", {}, swatch, name);
  }));
}

export function showPictures(pictures) {
  update(byId("pictures"), Object.entries(pictures).map(([name, src]) =>
    make("figure", {}, make("img", { src, alt: name }), make("figcaption", {}, name))));
}

// A line with a number for each episode, and a dot for each click.
export function showTimeline(playback) {
  byId("timeline").hidden = !playback;
  if (!playback) return;
  const [slider, context] = [byId("position"), wiped(byId("marks"))];
  slider.max = playback.duration;
  if (!slider.matches(":active")) slider.value = playback.position;
  const across = (time) => (time / (playback.duration || 1)) * (context.canvas.clientWidth - 3);
  let free = 0;
  context.font = "11px system-ui, sans-serif";
  context.fillStyle = "#374151";
  playback.episode_times.forEach((time, index) => {
    context.fillRect(across(time), 2, 1, 28);
    if (across(time) < free) return;
    const text = `${index ? "" : "episode "}${playback.episodes[index]}`;
    context.fillText(text, across(time) + 3, 12);
    free = across(time) + context.measureText(text).width + 6;
  });
  playback.label_times.forEach((time, index) => {
    context.fillStyle = playback.label_kinds[index] === "undo" ? "#6b7280" : "#ea580c";
    context.fillRect(across(time), 20, 3, 8);
  });
}
