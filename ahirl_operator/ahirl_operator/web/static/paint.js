// Draws the shapes of shapes.py, and pictures that lie on the floor.

const ARROW = [[1.1, 0], [0.1, 0.4], [0.1, -0.4]]; // as in shapes.py

export const css = ([red, green, blue], opacity = 1) => `rgb(${red} ${green} ${blue} / ${opacity})`;

export function* groups(values, size, stride = size) {
  for (let first = 0; first + size <= values.length; first += stride) {
    yield values.slice(first, first + size);
  }
}

// Return a canvas's context, wiped, sharp on any screen, and measured in CSS pixels.
export function wiped(canvas) {
  const ratio = window.devicePixelRatio;
  [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  return context;
}

export const widthOf = (shape, camera) => Math.max(shape.pixels, shape.metres * camera.scale);

// A picture's first row lies at its origin, and later rows further along y.
export function paintPicture(context, camera, picture) {
  const { image, origin, cell } = picture;
  const pixels = cell * camera.scale;
  context.save();
  context.translate(...camera.toScreen(origin));
  context.rotate(-origin[2]);
  context.scale(pixels, -pixels);
  context.imageSmoothingEnabled = pixels < 2;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0);
  context.restore();
}

export function paintShape(context, camera, shape) {
  const points = shape.points.map((point) => camera.toScreen(point));
  const width = widthOf(shape, camera);
  context.fillStyle = context.strokeStyle = css(shape.colour, shape.opacity);
  Object.assign(context, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  if (shape.form === "text") {
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${width}px system-ui, sans-serif`;
    context.fillText(shape.text, points[0][0], points[0][1] + 1);
  } else if (shape.form === "discs") {
    for (const [x, y] of points) {
      context.moveTo(x, y);
      context.arc(x, y, width / 2, 0, 2 * Math.PI);
    }
    context.fill();
  } else if (shape.form === "arrows") {
    for (const [[x, y], ahead] of groups(points, 2)) {
      const turn = Math.atan2(ahead[1] - y, ahead[0] - x);
      const [cos, sin] = [width * Math.cos(turn), width * Math.sin(turn)];
      const [tip, ...rest] = ARROW.map(([on, off]) => [x + on * cos - off * sin, y + on * sin + off * cos]);
      context.moveTo(...tip);
      for (const corner of rest) context.lineTo(...corner);
    }
    context.fill();
  } else {
    const size = { line: points.length || 1, segments: 2, triangles: 3 }[shape.form];
    for (const [first, ...rest] of groups(points, size)) {
      context.moveTo(...first);
      for (const point of rest) context.lineTo(...point);
    }
    if (shape.form === "triangles") context.fill();
    else context.stroke();
  }
}

// Return the longest round length that takes at most so many pixels, in metres.
export function roundLength(camera, pixels) {
  const most = pixels / camera.scale;
  const power = 10 ** Math.floor(Math.log10(most));
  return Number((power * [5, 2, 1].find((step) => step * power <= most)).toPrecision(1));
}
