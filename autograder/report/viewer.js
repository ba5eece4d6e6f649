// Draws the timelines of an HTML report. A student's text reaches the page only as text nodes and on canvases.
const data = JSON.parse(document.getElementById("data").textContent);

const [IN_ROW, PROMISED, LIKELY, MISSING] = [0, 1, 2, 3]; // ArrowKind
const HOST_WAIT = data.kinds[6]; // ItemKind
const ON_HOST = -1;
const ROW_HEIGHT = 38;
const AXIS_HEIGHT = 24;
const THINNEST_BAR = 3;
const MAX_ARROWS = 300; // with more in sight, only those of the chosen item and the missing ones are drawn
const MAX_LISTED = 12;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function duration(ns, digits = 3) {
  const [size, unit] = ns >= 1e9 ? [1e9, "s"] : ns >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((ns / size).toPrecision(digits))} ${unit}`;
}

// Turns the lists that html.c writes into objects that point to each other.
function unpack({ rows: packedRows, items: packedItems, arrows: packedArrows, texts, ...rest }) {
  const rows = packedRows.map(([device, name]) => ({ device, name, items: [] }));
  const items = packedItems.map(([kind, row, start, end, name, file, line, source, touches, isRacing]) => ({
    kind: data.kinds[kind], row, start, end, line, isRacing, arrows: [],
    name: texts[name], file: texts[file], source: texts[source], touches: texts[touches],
  }));
  const arrows = packedArrows.map(([kind, from, to, why]) => ({ kind, from: items[from], to: items[to], why: texts[why] }));
  for (const item of items) rows[item.row].items.push(item);
  for (const row of rows) row.items.sort((a, b) => a.start - b.start);
  for (const arrow of arrows) {
    arrow.from.arrows.push(arrow);
    arrow.to.arrows.push(arrow);
  }
  return { ...rest, rows, items, arrows };
}

// The canvas: the part of a timeline that is in sight.
class Chart {
  constructor(canvas, scroller) {
    this.canvas = canvas;
    this.scroller = scroller;
    this.pen = canvas.getContext("2d");
  }

  show(timeline) {
    this.timeline = timeline;
    this.chosen = null;
    this.canvas.parentNode.style.height = `${AXIS_HEIGHT + timeline.rows.length * ROW_HEIGHT}px`;
    this.look(0, Infinity);
  }

  look(start, span) {
    const whole = Math.max(this.timeline.end, 1) * 1.01;
    this.span = Math.min(Math.max(span, 20), whole);
    this.start = Math.min(Math.max(start, 0), whole - this.span);
    this.draw();
  }

  zoom(factor, around = this.chosen?.start ?? this.start + this.span / 2) {
    this.look(around - (around - this.start) / factor, this.span / factor);
  }

  // Brings an item into sight, large enough to see, and with it the item that it should wait for.
  reveal(item) {
    const other = item.arrows.find(({ kind, to }) => kind === MISSING && to === item)?.from ?? item;
    const [start, end] = [Math.min(item.start, other.start), Math.max(item.end, other.end)];
    const length = Math.max(item.end - item.start, this.timeline.end / this.timeline.items.length);
    const span = Math.max(Math.min(this.span, length * 60), (end - start) * 1.3);
    const isOutside = start < this.start || end > this.start + span;
    const y = this.y(item.row);
    if (y < AXIS_HEIGHT || y > this.height) this.scroller.scrollTop += y - this.height / 2;
    this.look(isOutside ? (start + end - span) / 2 : this.start, span);
  }

  x(ns) {
    return this.left + ((ns - this.start) / this.span) * (this.width - this.left);
  }

  y(row) {
    return AXIS_HEIGHT + (row + 0.5) * ROW_HEIGHT - this.scroller.scrollTop;
  }

  timeAt(x) {
    return this.start + ((x - this.left) / (this.width - this.left)) * this.span;
  }

  // Of the items under the pointer the shortest, since it is the hardest to hit.
  itemAt(x, y) {
    const row = this.timeline.rows[Math.floor((y + this.scroller.scrollTop - AXIS_HEIGHT) / ROW_HEIGHT)];
    const near = row?.items.filter((item) => this.x(item.start) - 2 <= x && x <= this.x(item.end) + THINNEST_BAR);
    return near?.sort((a, b) => b.isRacing - a.isRacing || a.end - a.start - (b.end - b.start))[0] ?? null;
  }

  colour(name) {
    this.colours[name] ??= getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
    return this.colours[name];
  }

  label(index) {
    const { rows } = this.timeline;
    const hasSeveralDevices = rows.findLast((row) => row.device !== ON_HOST).device !== 0;
    return hasSeveralDevices && rows[index].device !== ON_HOST ? `device ${rows[index].device}: ${rows[index].name}` : rows[index].name;
  }

  draw() {
    const { canvas, pen, timeline } = this;
    this.colours = {};
    this.width = this.scroller.clientWidth;
    this.height = this.scroller.clientHeight;
    canvas.style.height = `${this.height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "13px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const first = Math.floor(this.scroller.scrollTop / ROW_HEIGHT);
    const rows = [...timeline.rows.keys()].slice(first, first + Math.ceil(this.height / ROW_HEIGHT) + 1);
    this.left = Math.min(20 + Math.max(...rows.map((row) => pen.measureText(this.label(row)).width)), this.width / 3);
    for (const row of rows) this.drawBand(row);
    pen.save();
    pen.beginPath();
    pen.rect(this.left - 2, 0, this.width, this.height);
    pen.clip();
    for (const row of rows) this.drawBars(timeline.rows[row].items);
    if (this.chosen) this.drawBar(this.chosen);
    this.drawArrows();
    pen.restore();
    this.drawAxis();
  }

  drawBand(row) {
    const { pen } = this;
    pen.fillStyle = this.colour(row % 2 ? "paper" : "band");
    pen.fillRect(0, this.y(row) - ROW_HEIGHT / 2, this.width, ROW_HEIGHT);
    pen.fillStyle = this.colour("ink");
    pen.fillText(this.label(row), 8, this.y(row), this.left - 14);
  }

  // Of the bars that end on one pixel, one is enough. Racing bars go on top.
  drawBars(items) {
    const inSight = items.filter((item) => item.end >= this.start && item.start <= this.start + this.span);
    for (const isRacing of [false, true]) {
      let drawnTo = -Infinity;
      for (const item of inSight) {
        const isThin = this.x(item.end) - this.x(item.start) < 1;
        if (item.isRacing !== isRacing || (isThin && this.x(item.end) < drawnTo + 1)) continue;
        this.drawBar(item);
        if (isThin) drawnTo = this.x(item.end);
      }
    }
  }

  drawBar(item) {
    const { pen } = this;
    const x = Math.max(this.x(item.start), this.left - 9);
    const width = Math.max(Math.min(this.x(item.end), this.width + 9) - x, THINNEST_BAR);
    const box = [x, this.y(item.row) - 10, width, 20];
    const outline = item === this.chosen ? "chosen" : item.isRacing ? "alarm" : "grey";
    pen.fillStyle = item.kind.colour;
    pen.fillRect(...box);
    pen.strokeStyle = this.colour(outline);
    pen.lineWidth = outline === "grey" ? 0.7 : 2.5;
    if (width > THINNEST_BAR || outline !== "grey") pen.strokeRect(...box);
    if (width < 24) return;
    const name = [item.name, item.name.split(" ")[0]].find((text) => pen.measureText(text).width < width - 6);
    pen.fillStyle = "#1f2328";
    if (name) pen.fillText(name, Math.max(x, this.left) + 4, this.y(item.row));
  }

  drawArrows() {
    const isInSight = (ns) => ns >= this.start && ns <= this.start + this.span;
    const isWideWait = (item) => item.kind === HOST_WAIT && item.arrows.length > MAX_LISTED / 2;
    const inSight = this.timeline.arrows.filter(({ kind, from, to }) =>
      kind !== IN_ROW && !isWideWait(to) && (isInSight(from.end) || isInSight(to.start)));
    const missing = inSight.filter(({ kind }) => kind === MISSING).slice(0, MAX_ARROWS);
    for (const arrow of inSight.length <= MAX_ARROWS ? inSight : missing) this.drawArrow(arrow, "grey");
    for (const arrow of this.chosen?.arrows.slice(0, MAX_ARROWS) ?? []) if (arrow.kind !== IN_ROW) this.drawArrow(arrow, "chosen");
  }

  // An arrow leads to the start of work, and to the end of a wait. A missing one joins the two middles.
  drawArrow({ kind, from, to }, colour) {
    const { pen } = this;
    const inset = Math.sign(to.row - from.row) * 8;
    const [start, end] = kind === MISSING ? [from, to].map((item) => (item.start + item.end) / 2)
      : [from.end, to.kind === HOST_WAIT ? to.end : to.start];
    const [x0, y0] = [this.x(start), this.y(from.row) + inset];
    const [x1, y1] = [this.x(end), this.y(to.row) - inset];
    const angle = Math.atan2(y1 - y0, x1 - x0);
    pen.strokeStyle = pen.fillStyle = this.colour(kind === MISSING ? "alarm" : colour);
    pen.lineWidth = kind === MISSING || colour === "chosen" ? 2 : 1.2;
    pen.setLineDash({ [PROMISED]: [], [LIKELY]: [2, 3], [MISSING]: [7, 4] }[kind]);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const side of [-0.45, 0.45]) pen.lineTo(x1 - 8 * Math.cos(angle + side), y1 - 8 * Math.sin(angle + side));
    pen.fill();
  }

  // Ticks come at 1, 2 or 5 times a power of ten.
  drawAxis() {
    const { pen } = this;
    const rough = (this.span * 110) / (this.width - this.left);
    const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
    pen.fillStyle = this.colour("paper");
    pen.fillRect(0, 0, this.width, AXIS_HEIGHT);
    pen.fillStyle = this.colour("grey");
    for (let ns = Math.ceil(this.start / step) * step; ns < this.start + this.span; ns += step) {
      pen.fillRect(this.x(ns), 6, 1, AXIS_HEIGHT - 6);
      pen.fillText(ns === 0 ? "0" : duration(ns, 12), this.x(ns) + 4, AXIS_HEIGHT / 2);
    }
  }
}

// A chart with its controls, and the panel that describes the chosen item.
class Viewer {
  constructor(root, timelines) {
    const button = (text, onclick) => element("button", { onclick }, text);
    const canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "Timeline. Arrow keys choose an operation." });
    const scroller = element("div", { className: "rows", onscroll: () => this.chart.draw() }, element("div", {}, canvas));
    const menu = element("select", { ariaLabel: "Test case", hidden: timelines.length < 2 },
      ...timelines.map(({ scenario, isFirstShown }) => element("option", { selected: isFirstShown }, scenario)));
    menu.onchange = () => this.show(unpack(timelines[menu.selectedIndex]));
    this.nextRace = button("Next race", () => this.chooseNextRace());
    this.legend = element("p", { className: "legend" });
    this.caption = element("p", { className: "caption" });
    this.panel = element("div", { className: "chosen", ariaLive: "polite" });
    this.chart = new Chart(canvas, scroller);
    const tools = element("div", { className: "tools" }, menu, button("Zoom in", () => this.chart.zoom(2)),
      button("Zoom out", () => this.chart.zoom(0.5)), button("Fit", () => this.chart.look(0, Infinity)), this.nextRace);
    root.replaceChildren(tools, scroller, this.legend, this.caption, this.panel);
    this.listen(canvas);
    menu.onchange();
    new ResizeObserver(() => this.chart.draw()).observe(scroller);
  }

  show(timeline) {
    const key = (text, properties) => element("span", {}, element("i", properties), text);
    const kinds = data.kinds.filter((kind) => timeline.items.some((item) => item.kind === kind));
    const hasRace = timeline.items.some((item) => item.isRacing);
    this.legend.replaceChildren(...kinds.map(({ name, colour }) => key(name, { style: `background: ${colour}` })),
      key("waits for", { className: "order" }),
      ...(hasRace ? [key("racing", { className: "racing" }), key("should wait for", { className: "missing" })] : []));
    this.caption.textContent = `${timeline.caption} In all: ${duration(timeline.end)}.`;
    this.nextRace.hidden = !hasRace;
    this.chart.show(timeline);
    this.choose(null);
  }

  listen(canvas) {
    const { chart } = this;
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { x: event.offsetX, time: chart.timeAt(event.offsetX) };
    };
    canvas.onpointermove = (event) => {
      if (drag && event.buttons) chart.look(chart.start + drag.time - chart.timeAt(event.offsetX), chart.span);
    };
    canvas.onclick = (event) => {
      if (!drag || Math.abs(event.offsetX - drag.x) < 4) this.choose(chart.itemAt(event.offsetX, event.offsetY));
      drag = null;
    };
    canvas.ondblclick = (event) => chart.zoom(4, chart.timeAt(event.offsetX));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      chart.zoom(2 ** (-event.deltaY / 150), chart.timeAt(event.offsetX));
    };
    canvas.onkeydown = (event) => {
      const action = {
        ArrowLeft: () => this.step(0, -1), ArrowRight: () => this.step(0, 1),
        ArrowUp: () => this.step(-1, 0), ArrowDown: () => this.step(1, 0),
        "+": () => chart.zoom(2), "-": () => chart.zoom(0.5),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
  }

  step(down, right) {
    const { chosen, timeline } = this.chart;
    const items = timeline.rows[(chosen?.row ?? -down) + down]?.items ?? [];
    const next = !chosen ? items[0]
      : right ? items[items.indexOf(chosen) + right]
      : (items.find((item) => item.end > chosen.start) ?? items.at(-1));
    if (next) this.jumpTo(next);
  }

  chooseNextRace() {
    const waiting = [...new Set(this.chart.timeline.arrows.filter(({ kind }) => kind === MISSING).map(({ to }) => to))];
    const racing = waiting.length > 0 ? waiting : this.chart.timeline.items.filter((item) => item.isRacing);
    this.jumpTo(racing[(racing.indexOf(this.chart.chosen) + 1) % racing.length]);
  }

  jumpTo(item) {
    this.choose(item);
    this.chart.reveal(item);
  }

  choose(item) {
    this.chart.chosen = item;
    this.chart.draw();
    this.panel.replaceChildren(...(item ? this.describe(item)
      : ["Choose an operation to see its line and what it waits for. Drag to pan; double-click or Ctrl+wheel to zoom."]));
  }

  name(item) {
    const { device, name } = this.chart.timeline.rows[item.row];
    return device === ON_HOST ? `${item.name} (${name})` : `${item.name} in stream “${this.chart.label(item.row)}”`;
  }

  listArrows(heading, arrows, end, className = "") {
    const entries = arrows.slice(0, MAX_LISTED).map((arrow) => {
      const other = arrow[end];
      const text = `${this.name(other)}${other.file ? `, line ${other.line}` : ""}`;
      return element("li", {}, element("button", { onclick: () => this.jumpTo(other) }, text), `: ${arrow.why}`);
    });
    if (arrows.length > MAX_LISTED) entries.push(element("li", {}, `and ${arrows.length - MAX_LISTED} more`));
    return entries.length > 0 ? [element("p", { className }, heading), element("ul", {}, ...entries)] : [];
  }

  describe(item) {
    const arrows = (end, isMissing) => item.arrows.filter((arrow) => arrow[end] === item && (arrow.kind === MISSING) === isMissing);
    const waits = this.listArrows("It waits for:", arrows("to", false), "from");
    return [
      element("h3", {}, this.name(item)),
      element("p", {}, `Starts at ${duration(item.start, 6)} and takes ${duration(item.end - item.start)}.`),
      ...(item.file ? [element("pre", {}, `${item.file}:${item.line}\n${item.source ?? ""}`)] : []),
      element("p", { className: "touches" }, item.touches),
      ...this.listArrows("It should wait for this, and nothing makes it:", arrows("to", true), "from", "missing"),
      ...this.listArrows("This should wait for it, and nothing makes it:", arrows("from", true), "to", "missing"),
      ...(waits.length > 0 ? waits : [element("p", {}, "It waits for nothing.")]),
    ];
  }
}

for (const root of document.querySelectorAll(".viewer"))
  root.viewer = new Viewer(root, data.timelines.filter(({ exercise }) => exercise === Number(root.dataset.exercise)));
