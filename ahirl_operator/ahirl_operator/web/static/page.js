// Shows the parts that parts.py sends, and reports what the operator does.

import { Camera } from "./camera.js";
import { paintPicture, paintShape, roundLength, wiped } from "./paint.js";
import * as panel from "./panel.js";
import { watchPointers } from "./pointers.js";

const { byId } = panel;
const RETRY = 1000; // ms between tries to connect

const parts = {};
let socket = null;
let seen = null; // the moment that was last painted
let chosenLayer = null;
const outdated = new Set(); // parts that have changed since the last frame
const pictures = {}; // the map and the heat maps, once they are decoded
const camera = new Camera(() => invalidate("camera"));

const connected = () => socket.readyState === WebSocket.OPEN;
const layer = () => chosenLayer ?? parts.layers?.usual;
const send = (event) => connected() && socket.send(JSON.stringify({ seen, ...event }));

function connect() {
  let first = true;
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => send({ type: "cancel" }); // has the server draw at once
  socket.onmessage = ({ data }) => {
    const news = JSON.parse(data);
    if (first) for (const name of Object.keys(parts)) news[name] ??= null; // of the last run
    first = false;
    Object.assign(parts, news);
    invalidate(...Object.keys(news));
    for (const name of ["map", ...Object.keys(parts.layers.keys)]) if (name in news) decode(name);
  };
  socket.onclose = () => {
    if (!first) invalidate("captions", "actions", "playback");
    setTimeout(connect, RETRY);
  };
}

async function decode(name) {
  const [part, image] = [parts[name], new Image()];
  if (part) {
    image.src = part.source;
    await image.decode();
  }
  if (part !== parts[name]) return;
  pictures[name] = part && { ...part, image };
  if (part?.bounds) camera.setBounds(part.bounds);
  invalidate("camera");
}

function invalidate(...names) {
  if (!outdated.size) requestAnimationFrame(show);
  for (const name of names) outdated.add(name);
}

function show() {
  const changed = new Set(outdated);
  const any = (...names) => names.some((name) => changed.has(name));
  outdated.clear();
  if (!parts.captions) return;
  if (any("captions")) panel.showCaptions(connected() ? parts.captions : parts.farewell);
  if (any("actions", "summary", "selection")) {
    const actions = parts.actions.map((each) => ({ ...each, enabled: each.enabled && connected() }));
    panel.showActions(actions, parts.summary, parts.selection);
  }
  if (any("layers")) {
    panel.showLayers(parts.layers, layer());
    send({ type: "layer", name: layer() });
  }
  if (any("legend")) panel.showLegend(parts.legend);
  if (any("pictures")) panel.showPictures(parts.pictures ?? {});
  if (any("playback", "camera")) panel.showTimeline(connected() ? parts.playback : null);
  if (!pictures.map || pictures.map.source !== parts.map?.source) return; // it is being decoded
  if (any("camera", "layers", "rules")) paintGround();
  if (any("camera", "shapes", "rules")) {
    const context = wiped(byId("map"));
    const tags = parts.rules.filter((shape) => shape.name === "tag"); // which no route may hide
    for (const shape of [...parts.shapes, ...tags]) paintShape(context, camera, shape);
  }
  seen = parts.moment;
}

function paintGround() {
  const context = wiped(byId("ground"));
  for (const picture of [pictures[layer()], pictures.map]) {
    if (picture) paintPicture(context, camera, picture);
  }
  for (const shape of parts.rules) paintShape(context, camera, shape);
  const metres = roundLength(camera, 130);
  byId("scale").textContent = `${metres} m`;
  byId("scale").style.width = `${metres * camera.scale}px`;
}

function activate(button, event) {
  const middle = camera.size.map((pixels) => pixels / 2);
  if (button.id === "fit") camera.fit();
  else if (button.dataset.zoom) camera.move(middle, middle, Number(button.dataset.zoom));
  else if (button.parentElement.id === "layers") {
    chosenLayer = button.name;
    invalidate("layers");
  } else send({ type: "choose", name: button.name, time: event.timeStamp / 1000 });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  activate(button, event);
  if (event.detail) button.blur(); // or the space bar would press it again
});

// A key works whatever has the focus. One that is held down counts once, unless it only moves the view.
document.addEventListener("keydown", (event) => {
  const key = { "=": "+" }[event.key] ?? (event.key.length > 1 ? event.key : event.key.toLowerCase());
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat || button.dataset.zoom || button.name.startsWith("jump")) activate(button, event);
});

byId("position").addEventListener("input", ({ target }) => send({ type: "seek", position: target.valueAsNumber }));
new ResizeObserver(([{ contentRect }]) => camera.resize([contentRect.width, contentRect.height])).observe(byId("map"));
watchPointers(byId("map"), camera, () => (connected() && parts.handles) || [], send);
connect();
