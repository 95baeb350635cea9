// Reads a chart's canvas as a person would: pixels, against the tick labels.

const chartOf = title => Chart.getChart(document.querySelector(`canvas[aria-label="${title}"]`));
const pixelsOf = ({ctx, canvas}) =>
  new Uint32Array(ctx.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
const labelsOf = (title, axis) => chartOf(title).scales[axis].ticks.map(tick => tick.label);
const valueAt = (scale, px) => {
  const last = scale.ticks.length - 1;
  const [a, b] = [0, last].map(i => Number(scale.ticks[i].label));
  const [a_px, b_px] = [0, last].map(i => scale.getPixelForTick(i));
  return a + (px - a_px) / (b_px - a_px) * (b - a);
};
// The least and most x, then y, of the pixels that are chosen, less a pen's radius.
const extentOf = ({canvas, scales}, chosen, radius_px) => {
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (let i = 0; i < canvas.width * canvas.height; ++i) {
    if (!chosen(i)) continue;
    const [x, y] = [i % canvas.width, Math.floor(i / canvas.width)];
    [left, right] = [Math.min(left, x), Math.max(right, x + 1)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y + 1)];
  }
  return [valueAt(scales.x, left + radius_px), valueAt(scales.x, right - radius_px),
          valueAt(scales.y, bottom - radius_px), valueAt(scales.y, top + radius_px)];
};
// A series is the pixels that it adds to the chart when it is shown alone.
const seriesExtent = (title, name) => {
  const chart = chartOf(title);
  const showing = shown => {
    chart.data.datasets.forEach((dataset, i) => chart.setDatasetVisibility(i, shown(dataset)));
    chart.update();
    return pixelsOf(chart);
  };
  const [without, alone] = [showing(() => false), showing(dataset => dataset.label === name)];
  showing(() => true);
  const pen_px = chart.data.datasets.find(dataset => dataset.label === name).borderWidth ?? 0;
  return extentOf(chart, i => without[i] !== alone[i], pen_px / 2);
};
// What lies under the series is the pixels that change when it is taken away.
const layerExtent = (title, key) => {
  const figure = figures.find(one => one.title === title);
  const drawn = pixelsOf(chartOf(title));
  drawChart({...figure, [key]: undefined});
  const without = pixelsOf(chartOf(title));
  return extentOf(chartOf(title), i => drawn[i] !== without[i], 0);
};
// Whether a pixel is opaque, and has the colour 0xRRGGBB.
const hasColour = (pixel, rgb) =>
  pixel >>> 24 === 255 && [0, 8, 16].every(shift => (pixel >> shift & 255) === (rgb >> 16 - shift & 255));
const wallExtent = title => {
  const chart = chartOf(title);
  const [pixels, {left, bottom}, {width}] = [pixelsOf(chart), chart.chartArea, chart.canvas];
  return extentOf(chart, i => i % width > left && i / width < bottom && hasColour(pixels[i], 0x5b6676), 0);
};
