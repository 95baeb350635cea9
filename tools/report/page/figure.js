// A figure: a caption with a legend, and a Chart.js chart under it. Its description has
//   title, unit, xLabel   plain text
//   grid                  'linear' (the default), 'logarithmic', 'map' (one scale on both axes) or 'sky'
//   series                {name, strokes, colour, style}: a stroke lists [x, y], and STYLES has the styles
//   marks                 {label, point, colour, yaw_deg}: a dot with a label, and perhaps a pointer
//   xRange, tall, legend, counts (y is a whole number), floorPlan
//   events                {from_s, to_s}: spans of x that are shaded
//   buildings             outlines that lie under the series, and do not widen the view
//   spectrogram           {rows}: a text for each time, with a letter for each frequency; it fills xRange and yRange
// A colour is a number, of which there are eight, or the name of one in the style sheet.
'use strict';

// Widths are in pixels, and `opacity` and `fill` are hexadecimal alphas.
const STYLES = {
  line: {width: 1.3},
  noisy: {width: 0.7, opacity: 'd0'},  // for a line that would otherwise hide what is under it
  wide: {width: 6, opacity: '38'},  // to lie under others
  dashed: {width: 1.3, dash: [2, 3]},
  shape: {width: 1.3, fill: '66'},
  area: {width: 0.9, fill: '29'},  // down to 0
  band: {width: 0, fill: '29'},    // from -y to y
};
const MARGIN_PX = {left: 54, right: 14, top: 8, bottom: 36};
const GAP = [NaN, NaN];
const figures = [];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);  // strings become text, never markup
  return made;
}

const colourName = (colour = 'ink') => typeof colour === 'number' ? `--c${colour % 8}` : `--${colour}`;
const rootStyle = getComputedStyle(document.documentElement);
const colourValue = colour => rootStyle.getPropertyValue(colourName(colour)).trim();
const rangeOf = values =>
  values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);
const sizeOf = ([least, most]) => most - least;
const resized = ([least, most], size) => [(least + most - size) / 2, (least + most + size) / 2];

// With a margin, and some size even if the values are all the same.
function padded(range) {
  const [size, most] = [sizeOf(range), Math.abs(range[1])];
  if (size < 0) return [0, 1];
  return resized(range, size === 0 ? Math.max(2, most / 10) : Math.max(1.1 * size, 1e-3 * most));
}

// The ranges of x and y that hold all that is to be seen.
function dataRanges({grid, series, marks, xRange, yRange, floorPlan}) {
  if (yRange) return [xRange, yRange];
  if (grid === 'sky') return [[-100, 100], [-100, 100]];
  const pointsOf = wanted => series.filter(wanted).flatMap(one => one.strokes.flat());
  const points = [...pointsOf(one => one.style !== 'band'), ...marks.map(mark => mark.point),
                  ...floorPlan?.framed ?? []];
  // y leaves out a filter's start, whose bounds and errors are so wide that they would flatten the rest.
  const bounds = pointsOf(one => one.style === 'band');
  const widths = bounds.map(([, y]) => y).sort((a, b) => a - b);
  const usual = Math.min(widths.at(-1), 2 * widths[Math.floor(0.75 * (widths.length - 1))]);
  const settledX = bounds.find(([, y]) => y <= usual)?.[0] ?? -Infinity;
  const ys = points.filter(([x]) => x >= settledX).map(([, y]) => y);
  if (bounds.length > 0) ys.push(-1.05 * usual, 1.05 * usual);
  if (series.some(one => one.style === 'area')) ys.push(0);
  const ranges = [rangeOf(points.map(([x]) => x)), rangeOf(ys)];
  if (grid !== 'logarithmic') return [xRange ?? padded(ranges[0]), padded(ranges[1])];
  return ranges.map(range => range.map((value, end) => 10 ** (Math.floor(Math.log10(value)) + end)));
}

// Chart.js has no equal axes. So the margins are fixed, and the ranges follow from the canvas's size.
function axisOptions(figure, axis) {
  const {grid, ranges} = figure;
  const equal = grid === 'map' || grid === 'sky';
  const logarithmic = grid === 'logarithmic';
  const {left, right, top, bottom} = grid === 'sky' ? {...MARGIN_PX, left: 0, bottom: 0} : MARGIN_PX;
  const setRange = scale => {
    const plot_px = [scale.chart.width - left - right, scale.chart.height - top - bottom];
    const perPx = Math.max(...ranges.map((range, i) => sizeOf(range) / Math.max(plot_px[i], 1)));
    [scale.min, scale.max] = equal ? resized(ranges[axis], perPx * plot_px[axis]) : ranges[axis];
  };
  const isDecade = value => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-6;
  const maxTicksLimit = equal ? 16 : axis === 0 || figure.tall ? 12 : 8;
  const ticks = {color: colourValue('soft'), maxRotation: 0, maxTicksLimit, format: {useGrouping: false}};
  if (logarithmic) ticks.callback = value => String(Number(value.toPrecision(1)));
  if (figure.counts && axis === 1) ticks.precision = 0;
  return {
    type: logarithmic ? 'logarithmic' : 'linear',
    display: grid !== 'sky',
    title: {display: axis === 0, text: figure.xLabel, color: colourValue('soft'), padding: 0},
    grid: {color: colourValue('soft') + '2c', drawBorder: false, tickLength: 4},
    ticks,
    afterDataLimits: setRange,
    afterBuildTicks(scale) {
      setRange(scale);  // which Chart.js has widened to its round ticks
      const slack = logarithmic ? 1e-9 * scale.min : 1e-9 * (scale.max - scale.min);
      scale.ticks = scale.ticks.filter(({value}) =>
        value >= scale.min - slack && value <= scale.max + slack && (!logarithmic || isDecade(value)));
    },
    afterFit: scale => Object.assign(scale, axis === 0 ? {height: bottom} : {width: left},
                                     {paddingLeft: 0, paddingRight: 0, paddingTop: 0, paddingBottom: 0}),
  };
}

// A series is a dataset with gaps between its strokes, and another for strokes of a single point.
function datasetsOf({name = '', strokes, colour, style = 'line'}) {
  const ys = strokes.flat().map(([, y]) => y);
  const travel = ys.reduce((sum, y, i) => sum + Math.abs(y - (ys[i - 1] ?? y)), 0);
  const noisy = style === 'line' && travel > 30 * sizeOf(rangeOf(ys));
  const {width, opacity = '', dash = [], fill} = STYLES[noisy ? 'noisy' : style];
  const mirrored = stroke => [...stroke, ...stroke.map(([x, y]) => [x, -y]).reverse()];
  const outlines = style === 'band' ? strokes.map(mirrored) : strokes;
  const data = outlines.filter(stroke => stroke.length > 1).flatMap(stroke => [GAP, ...stroke]).slice(1);
  const value = colourValue(colour);
  return [
    {label: name, data, borderColor: value + opacity, borderWidth: width, borderDash: dash,
     backgroundColor: value + (fill ?? ''), fill: fill ? (style === 'area' ? 'origin' : 'shape') : false},
    {label: name, data: outlines.filter(stroke => stroke.length === 1).flat(), showLine: false,
     pointRadius: 1.4, backgroundColor: value},
  ].filter(dataset => dataset.data.length > 0);
}

const pixelOf = ({scales}, [x, y]) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];

function strokePixels(context, colour, width_px, points) {
  Object.assign(context, {strokeStyle: colourValue(colour), lineWidth: width_px});
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
}

function drawFloorPlan(chart, plan) {
  const {ctx: context, chartArea: area} = chart;
  const cell_px = plan.cell_m * area.width / (chart.scales.x.max - chart.scales.x.min);
  const fill = (colour, path) => Object.assign(context, {fillStyle: colourValue(colour)}).fill(path);
  const frame = new Path2D();
  frame.rect(area.left, area.top, area.width, area.height);
  fill('rule', frame);  // the unknown
  context.clip(frame);
  context.translate(...pixelOf(chart, plan.corner));
  context.scale(cell_px, -cell_px);
  context.rotate(plan.yaw_rad);
  fill('card', new Path2D(plan.floor));
  fill('soft', new Path2D(plan.walls));
}

function clipToPlot({ctx: context, chartArea: area}) {
  const frame = new Path2D();
  frame.rect(area.left, area.top, area.width, area.height);
  context.clip(frame);
}

// They are filled as one shape, so that many at once hide nothing. A line marks each start.
function drawEvents(chart, events) {
  const {ctx: context, chartArea: area, scales: {x}} = chart;
  const [spans, starts] = [new Path2D(), new Path2D()];
  for (const {from_s, to_s} of events) {
    const [left, right] = [from_s, to_s].map(t_s => x.getPixelForValue(t_s));
    spans.rect(left, area.top, Math.max(right - left, 1), area.height);
    starts.rect(left, area.top, 1, area.height);
  }
  clipToPlot(chart);
  Object.assign(context, {fillStyle: colourValue('event') + '26'}).fill(spans);
  Object.assign(context, {fillStyle: colourValue('event') + '99'}).fill(starts);
}

function drawBuildings(chart, outlines) {
  const context = Object.assign(chart.ctx, {fillStyle: colourValue('soft') + '55'});
  clipToPlot(chart);
  for (const outline of outlines) {
    context.beginPath();
    for (const corner of outline) context.lineTo(...pixelOf(chart, corner));
    context.fill();
  }
}

function drawSpectrogram({ctx: context, chartArea: area}, {rows}) {
  const image = element('canvas', {width: rows.length, height: rows[0].length});
  const pixels = Object.assign(image.getContext('2d'), {fillStyle: colourValue(0)});
  rows.forEach((row, x) => [...row].forEach((letter, band) => {
    pixels.globalAlpha = (letter.charCodeAt(0) - 'a'.charCodeAt(0)) / 25;
    pixels.fillRect(x, row.length - 1 - band, 1, 1);
  }));
  context.imageSmoothingEnabled = false;
  context.drawImage(image, area.left, area.top, area.width, area.height);
}

function drawSkyGrid(chart) {
  const at = (azimuth_deg, zenith_deg) =>
    pixelOf(chart, [Math.sin, Math.cos].map(f => zenith_deg * f(azimuth_deg * Math.PI / 180)));
  const context = Object.assign(chart.ctx, {fillStyle: colourValue('soft'), textAlign: 'center'});
  for (let azimuth_deg = 0; azimuth_deg < 180; azimuth_deg += 30)
    strokePixels(context, 'rule', 1, [at(azimuth_deg, 90), at(azimuth_deg, -90)]);
  for (const zenith_deg of [30, 60, 90]) {
    strokePixels(context, 'rule', 1, Array.from({length: 121}, (_, i) => at(3 * i, zenith_deg)));
    if (zenith_deg < 90) context.fillText(`${90 - zenith_deg}°`, ...at(15, zenith_deg));
  }
  [...'NESW'].forEach((letter, i) => context.fillText(letter, ...at(90 * i, 95)));
}

// A label that would cover another, or a dot, tries the other corners. Failing that, the tooltip serves.
function drawLabels(chart, marks) {
  const context = Object.assign(chart.ctx, {font: '600 11px system-ui, sans-serif', lineJoin: 'round'});
  const taken = marks.map(one => pixelOf(chart, one.point)).map(([x, y]) => ({left: x - 3, right: x + 3, y}));
  for (const {label, point, colour, yaw_deg} of marks) {
    const [x, y] = pixelOf(chart, point);
    const yaw_rad = yaw_deg * Math.PI / 180;
    if (yaw_deg !== undefined)
      strokePixels(context, colour, 2.2, [[x, y], [x + 12 * Math.cos(yaw_rad), y - 12 * Math.sin(yaw_rad)]]);
    const {width} = context.measureText(label);
    const isFree = box => box.left >= 0 && box.right <= chart.width &&
      !taken.some(({left, right, y}) => Math.abs(y - box.y) < 11 && left < box.right && box.left < right);
    const place = [[5, -9], [-5 - width, -9], [5, 9], [-5 - width, 9], [6, 0], [-6 - width, 0]]
      .map(([right, down]) => ({left: x + right, right: x + right + width, y: y + down})).find(isFree);
    if (!place) continue;
    taken.push(place);
    Object.assign(context, {strokeStyle: colourValue('card'), lineWidth: 3, fillStyle: colourValue(colour)});
    context.strokeText(label, place.left, place.y);
    context.fillText(label, place.left, place.y);
  }
}

function drawChart(figure, pixelRatio) {
  const {canvas, series, marks} = figure;
  const dots = {label: 'marks', data: marks.map(mark => mark.point), showLine: false, pointRadius: 3.5,
                clip: false, backgroundColor: marks.map(mark => colourValue(mark.colour))};
  const layer = draw => chart => {
    chart.ctx.save();
    Object.assign(chart.ctx, {font: '11px system-ui, sans-serif', textAlign: 'left', textBaseline: 'middle'});
    draw(chart);
    chart.ctx.restore();
  };
  const background = chart => {
    if (figure.floorPlan) drawFloorPlan(chart, figure.floorPlan);
    if (figure.grid === 'sky') drawSkyGrid(chart);
    if (figure.buildings) drawBuildings(chart, figure.buildings);
    if (figure.events) drawEvents(chart, figure.events);
    if (figure.spectrogram) drawSpectrogram(chart, figure.spectrogram);
  };
  const tip = ({datasetIndex, dataIndex, dataset, parsed}) => {
    const name = datasetIndex === 0 ? marks[dataIndex].label : dataset.label;
    const place = [parsed.x, parsed.y].map(value => Number(value.toPrecision(5))).join(', ');
    return figure.grid === 'sky' ? name : `${name} ${place}`.trim();
  };
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: 'line',
    data: {datasets: [dots, ...series.flatMap(datasetsOf).reverse()]},  // the first is on top
    options: {
      animation: false, maintainAspectRatio: false, locale: 'en-US', devicePixelRatio: pixelRatio,
      layout: {autoPadding: false, padding: {top: MARGIN_PX.top, right: MARGIN_PX.right}},
      elements: {point: {radius: 0, borderWidth: 0},
                 line: {borderCapStyle: 'round', borderJoinStyle: 'round'}},
      interaction: {mode: 'nearest', intersect: false},
      scales: {x: axisOptions(figure, 0), y: axisOptions(figure, 1)},
      plugins: {
        legend: {display: false},
        filler: {drawTime: 'beforeDatasetDraw'},
        tooltip: {displayColors: false, filter: (_, i) => i < 3, callbacks: {title: () => '', label: tip}},
      },
    },
    plugins: [{beforeDraw: layer(background), afterDatasetsDraw: layer(drawn => drawLabels(drawn, marks))}],
  });
}

// The element of a figure in a row of `columns`. Its chart appears when drawCharts is called.
function figureElement(description, columns) {
  const figure = {marks: [], legend: true, ...description, canvas: element('canvas')};
  figure.ranges = dataRanges(figure);
  figures.push(figure);
  figure.canvas.setAttribute('role', 'img');
  figure.canvas.setAttribute('aria-label', figure.title);
  const plot = element('div', {className: figure.tall ? 'plot tall' : 'plot'}, figure.canvas);
  if (figure.grid === 'map' && columns === 1) {
    // With a row to itself, a map is as tall as its shape needs.
    const [width, height] = figure.ranges.map(sizeOf);
    Object.assign(plot.style, {height: 'auto', aspectRatio: Math.min(Math.max(width / height, 1.68), 3.9)});
  }
  const key = ({style = '', colour}) =>
    element('i', {className: style, style: `color: var(${colourName(colour)})`});
  const legend = figure.series.filter(one => figure.legend && one.name && one.strokes.length > 0)
    .map(one => element('span', {}, key(one), one.name));
  const title = element('b', {}, `${figure.title} `, element('span', {}, figure.unit));
  return element('figure', {}, element('figcaption', {}, title, ...legend), plot);
}

// A canvas holds pixels, so it is drawn again when the colours change, and finer for paper.
function drawCharts(onPaper = false) {
  document.documentElement.classList.toggle('paper', onPaper);
  Object.assign(Chart.defaults.font, {family: 'system-ui, sans-serif', size: 11});
  for (const figure of figures) drawChart(figure, onPaper ? 2 : undefined);
}
addEventListener('beforeprint', () => drawCharts(true));
addEventListener('afterprint', () => drawCharts());
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  if (!document.documentElement.classList.contains('paper')) drawCharts();
});
