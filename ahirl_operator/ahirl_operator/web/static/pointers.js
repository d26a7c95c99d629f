// Tells moves of the camera from gestures, for a mouse, a pen and fingers alike.
// What a gesture means is decided in gestures.py.

import { groups, widthOf } from "./paint.js";

const SLOP = { mouse: 5, pen: 8, touch: 12 }; // pixels that a click may wander
const FINGER = 6; // pixels by which a handle is larger for a finger

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

function distanceToSegment(point, [a, b]) {
  const [x, y] = [b[0] - a[0], b[1] - a[1]];
  const along = ((point[0] - a[0]) * x + (point[1] - a[1]) * y) / (x * x + y * y || 1);
  const share = Math.max(0, Math.min(along, 1));
  return distance(point, [a[0] + share * x, a[1] + share * y]);
}

// `handles()` returns the shapes that can be held, the topmost last. `send` takes an event.
export function watchPointers(canvas, camera, handles, send) {
  const pointers = new Map(); // where each one is that is down
  let gesture = null; // that of the only pointer, until it turns out to move the camera

  const placeOf = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const handleAt = (place, margin) =>
    handles().findLast((handle) => {
      const points = handle.points.map((point) => camera.toScreen(point));
      return [...groups([points[0], ...points], 2, 1)].some(
        (segment) => distanceToSegment(place, segment) <= widthOf(handle, camera) / 2 + margin,
      );
    })?.name ?? "";
  const report = (type, event, more) =>
    send({ type, point: camera.toMap(placeOf(event)), time: event.timeStamp / 1000, ...more });
  const cancel = () => {
    if (gesture) send({ type: "cancel" });
    gesture = null;
  };

  canvas.addEventListener("pointerdown", (event) => {
    const place = placeOf(event);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place);
    cancel();
    if (pointers.size > 1 || event.button !== 0) return;
    const slop = SLOP[event.pointerType] ?? SLOP.mouse;
    gesture = { place, slop, handle: handleAt(place, event.pointerType === "touch" ? FINGER : 0) };
    report("press", event, { handle: gesture.handle, slop: slop / camera.scale });
  });

  canvas.addEventListener("pointermove", (event) => {
    const [place, before] = [placeOf(event), pointers.get(event.pointerId)];
    if (!before) {
      canvas.style.cursor = handleAt(place, 0) ? "pointer" : "crosshair";
      return;
    }
    if (gesture?.handle) return report("move", event);
    if (gesture && distance(place, gesture.place) < gesture.slop) return;
    cancel();
    pointers.set(event.pointerId, place);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (!other) return camera.move(before, place);
    const factor = distance(place, other) / distance(before, other);
    if (Number.isFinite(factor)) camera.move(middle(before, other), middle(place, other), factor);
  });

  canvas.addEventListener("pointerup", (event) => {
    pointers.delete(event.pointerId);
    // Letting go over the panel gives a drag up.
    if (gesture && document.elementsFromPoint(event.clientX, event.clientY).includes(canvas)) {
      report("release", event);
      gesture = null;
    }
    cancel();
  });

  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    cancel();
  });

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
    camera.move(placeOf(event), placeOf(event), Math.exp(-pixels / (event.ctrlKey ? 100 : 500)));
  }, { passive: false });

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  window.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
}
