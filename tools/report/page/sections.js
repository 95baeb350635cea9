// The page, from top to bottom. Its data come from page_data.cpp, and `data.figures` is report.json.
'use strict';

// A packed line becomes its strokes, each a list of [x, y].
function unpacked(key, value) {
  if (typeof value?.step?.[0] !== 'number') return value;
  let [x, y] = [0, 0];
  return value.strokes.map(moves => Array.from({length: moves.length / 2}, (_, i) => {
    [x, y] = [x + moves[2 * i], y + moves[2 * i + 1]];
    return [x * value.step[0], y * value.step[1]];
  })).filter(stroke => stroke.length > 0);
}

const data = JSON.parse(document.getElementById('data').textContent, unpacked);
const {run, events, requirements} = data.figures;
const MOST_ROWS = 30;
// One that lasts for the whole run would tint every chart, and show nothing.
const shaded = events.filter(({from_s, to_s}) => from_s > run.from_s || to_s < run.to_s);
const [BLUE, ORANGE, GREEN, PURPLE, RED] = [0, 1, 2, 3, 5];
// The signed errors, in the order of an estimate's `axes`, and the lengths made of them.
const ERRORS = [
  ['east_m', 'East', 'm'], ['north_m', 'North', 'm'], ['up_m', 'Up', 'm'],
  ['horizontal_m', 'Horizontal', 'm', 'length'], ['position_m', '3D position', 'm', 'length'],
  ['v_east_mps', 'East velocity', 'm/s'], ['v_north_mps', 'North velocity', 'm/s'],
  ['v_up_mps', 'Up velocity', 'm/s'], ['velocity_mps', '3D velocity', 'm/s', 'length'],
  ['roll_deg', 'Roll', 'deg'], ['pitch_deg', 'Pitch', 'deg'], ['heading_deg', 'Heading', 'deg'],
];
const GEOMETRY = [['Satellites used', '', {satellites: ''}, {counts: true}],
                  ['Dilution of precision', '', {hdop: 'HDOP', vdop: 'VDOP'}]];

// Three significant digits, or the whole part, with no exponent down to a millionth.
function figureText(value) {
  if (value === undefined || value === null) return '–';
  if (Math.abs(value) < 5e-7) return '0';
  if (Math.abs(value) >= 1e9) return value.toPrecision(3);
  return value.toFixed(Math.min(Math.max(2 - Math.floor(Math.log10(Math.abs(value))), 0), 6));
}

// Rounded down, so that 100% means all.
const percent = share => share === undefined ? '–' : `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`;

const add = (...parts) => document.querySelector('main').append(element(...parts));
const heading = title => add('h3', {}, title);
const text = words => add('p', {}, words);
const warnings = list => list.forEach(words => add('p', {className: 'warning'}, words));
const fact = ([label, value]) => element('div', {}, element('dt', {}, label), element('dd', {}, value));
const facts = list => add('dl', {}, ...list.map(fact));

function section(title) {
  const links = document.querySelector('nav');
  const id = `s${links.children.length + 1}`;
  links.append(element('a', {href: `#${id}`}, title));
  add('h2', {id}, title);
}

// The first `textColumns` are aligned left, and the rest as numbers. A table with no rows is left out.
function table(header, rows, textColumns = 2) {
  if (rows.length === 0) return;
  const aligned = column => column < textColumns ? {className: 'text'} : {};
  const row = (tag, cells) => element('tr', {}, ...cells.map((cell, i) => element(tag, aligned(i), cell)));
  const body = element('tbody');
  for (const cells of rows) body.append(row('td', cells));
  add('div', {className: 'table'}, element('table', {}, element('thead', {}, row('th', header)), body));
}

// `errors` lists keys of `figures`, each with its label and unit.
function statisticsTable(figures, errors) {
  const shown = errors.filter(([key]) => key in figures);
  const bounded = shown.some(([key]) => 'within_3_sigma' in figures[key]);
  table(['Error', 'Unit', 'Mean', 'RMS', '50%', '95%', '99%', 'Largest', ...bounded ? ['Within 3σ'] : []],
    shown.map(([key, label, unit]) => [
      label, unit, ...['mean', 'rms', 'p50', 'p95', 'p99', 'max'].map(name => figureText(figures[key][name])),
      ...bounded ? [percent(figures[key].within_3_sigma)] : []]));
}

// In rows that share the page's width. Those with nothing to show are left out.
function charts(list, mostInRow = 3) {
  const shown = list.filter(chart => chart.spectrogram || chart.series.some(one => one.strokes.length > 0));
  const columns = Math.min(shown.length, mostInRow);
  if (columns === 0) return;
  add('div', {className: `charts of${columns}`}, ...shown.map(chart => figureElement(chart, columns)));
}

const line = (name, strokes, colour, style) => ({name, strokes, colour, style});
const timeChart = (title, unit, series, more) =>
  ({title, unit, series, xLabel: 'time, s', xRange: [run.from_s, Math.max(run.to_s, run.from_s + 1e-9)],
    events: shaded, ...more});
const trace = (title, unit, strokes, colour) => timeChart(title, unit, [line('', strokes, colour)]);
const ends = strokes => strokes.length === 0 ? [] :
  [{label: 'start', point: strokes[0][0]}, {label: 'end', point: strokes.at(-1).at(-1)}];

// The first of many rows, and a word on the rest.
function longTable(header, rows, textColumns, count = rows.length) {
  table(header, rows.slice(0, MOST_ROWS), textColumns);
  if (count > MOST_ROWS) text(`${count - MOST_ROWS} more are not listed.`);
}

function verdict({passed, checks}) {
  const failed = checks.filter(check => !check.passed);
  add('p', {className: passed ? 'passed' : 'failed'},
      passed ? 'Passed: every requirement is met.' : `Failed: ${failed.length} of ${checks.length} checks.`);
  table(['Result', 'Estimate', 'Requirement', 'Limit', 'Measured'],
    [...failed, ...checks.filter(check => check.passed)].map(check => [
      check.passed ? 'pass' : 'FAIL', check.estimate, check.requirement,
      'at_least' in check ? `≥ ${check.at_least}` : `≤ ${check.at_most}`, figureText(check.value)]), 3);
}

// What an RMS over the remaining fixes would hide.
function troubles([name, figures]) {
  const {epochs, outage_count, longest_outage_s, availability_percent, time_to_alert_s} = figures;
  if (epochs === 0) return [`${name} has no fix that can be scored.`];
  return [
    outage_count > 0 && `${name} had a fix for ${percent(availability_percent / 100)} of the time. ` +
      `Its longest outage lasted ${figureText(longest_outage_s)} s.`,
    time_to_alert_s > 0 && `${name} was over ${run.alert_limit_m} m off, with no warning, for ` +
      `${figureText(time_to_alert_s)} s in a row.`,
  ].filter(Boolean);
}

function summarySection() {
  const counted = (count, noun) => count === 0 ? [] : [`${count} ${noun}${count > 1 ? 's' : ''}`];
  const names = {gps: 'GPS fixes'};
  const sensors = [...counted(data.channels.length, 'IF channel'), ...counted(data.imu_count, 'IMU'),
                   ...data.sensors.filter(key => key !== 'clock').map(key => names[key] ?? key)];
  const [lat_deg, lon_deg, height_m] = data.origin;
  if (requirements) verdict(requirements);
  section('Summary');
  warnings(Object.entries(data.figures.estimates).flatMap(troubles));
  facts([['Start, GPS time', run.start_gps_time], ['Span', `${run.from_s} to ${run.to_s} s`],
         ['Origin', `${lat_deg.toFixed(5)}°, ${lon_deg.toFixed(5)}°, ${height_m.toFixed(1)} m`],
         ['Simulated by', `navforge ${data.simulated_by}, seed ${run.seed}`],
         ['Sensors', sensors.join(', ') || 'none']]);
  if (data.estimates.length === 0 && !data.drive)
    text('No estimate was found. navforge receive and navforge fuse make them, and --result takes yours.');
  table(['Estimate', 'Frame', 'Epochs', 'Available', 'First fix, s', 'Horizontal RMS, m', '95%, m',
         '3D RMS, m', '95%, m', 'Velocity RMS, m/s', 'Heading RMS, deg'],
    data.estimates.map(({name}) => {
      const {horizontal_m: flat, position_m: full, ...rest} = data.figures.estimates[name];
      const values = [rest.first_fix_s, flat?.rms, flat?.p95, full?.rms, full?.p95, rest.velocity_mps?.rms,
                      rest.heading_deg?.rms];
      return [name, rest.frame, rest.epochs, percent(rest.availability_percent / 100), ...values.map(figureText)];
    }));
}

function eventsSection() {
  const estimates = Object.entries(data.figures.estimates);
  const outages = estimates.flatMap(([name, {outages = []}]) => outages.map(outage => ({name, ...outage})));
  if (events.length + outages.length === 0) return;
  section('Events and outages');
  if (shaded.length > 0) text('Events are shaded on every chart of time, unless they last for the whole run.');
  longTable(['Event', 'From, s', 'To, s'],
            events.map(({name, from_s, to_s}) => [name, from_s.toFixed(1), to_s.toFixed(1)]), 1);
  longTable(['No fix in', 'During', 'From, s', 'To, s', 'Lasted, s', 'Recovery, s'],
    outages.map(({name, event = '–', from_s, to_s, recovered, recovery_s}) => [
      name, event, from_s.toFixed(1), recovered ? to_s.toFixed(1) : 'the end', figureText(to_s - from_s),
      figureText(recovery_s)]), 2, estimates.reduce((sum, [, one]) => sum + (one.outage_count ?? 0), 0));
}

function driveSection(drive, figures) {
  const [start, end] = ends(drive.driven);
  const goals = figures.goals.map((goal, i) =>
    ({...goal, number: drive.goal_numbers[i], reached: goal.outcome === 'reached'}));
  const goalMarks = goals.map(({number, x_m, y_m, yaw_deg, reached}) =>
    ({label: `goal ${number}`, point: [x_m, y_m], yaw_deg, colour: reached ? 'ink' : RED}));
  const commanded = (title, unit, command, truth) =>
    timeChart(title, unit, [line('commanded', command, ORANGE), line('true', truth, BLUE)]);
  section('Drive');
  facts(data.drive_facts);
  charts([{
    title: 'Map and paths', unit: 'y, m', xLabel: 'x, m', grid: 'map', floorPlan: drive.floor_plan,
    series: [line('planned', drive.plans, GREEN, 'wide'), line('obstacle', drive.outlines, PURPLE, 'shape'),
             line('its trail', drive.trails, PURPLE, 'dashed'), line('estimated', drive.estimated, ORANGE),
             line('driven', drive.driven, BLUE)],
    marks: [start, ...goalMarks, !goals.at(-1)?.reached && end].filter(Boolean),
  }]);
  charts([trace('Localisation error', 'm', drive.localization, ORANGE),
          trace('Localisation yaw error', 'deg', drive.localization_yaw, ORANGE),
          trace('Distance from the plan', 'm', drive.plan_distance, GREEN)]);
  charts([commanded('Speed', 'm/s', drive.command_speed, drive.speed),
          commanded('Steering', 'deg', drive.command_steering, drive.steering)]);
  if (drive.clearance) charts([trace('Clearance, up to 1 m', 'm', drive.clearance, GREEN)]);
  statisticsTable(figures, [['localization_m', 'Localisation', 'm'],
                            ['localization_yaw_deg', 'Localisation yaw', 'deg'],
                            ['plan_distance_m', 'Distance from the plan', 'm']]);
  table(['Goal', 'Outcome', 'Time, s', 'x, m', 'y, m', 'Yaw, deg', 'Error, m', 'Error, deg'],
    goals.map(goal => [goal.number, goal.outcome, goal.t_s.toFixed(1), goal.x_m.toFixed(2),
                       goal.y_m.toFixed(2), goal.yaw_deg.toFixed(1), figureText(goal.error_m),
                       figureText(goal.error_deg)]));
}

function trackSection(track, estimates) {
  const alone = estimates.length === 0;
  const each = key => estimates.map((estimate, colour) => line(estimate.name, estimate[key], colour));
  section('Track');
  text(`${figureText(run.distance_m)} m driven.` +
       (alone ? '' : ' Each estimate is drawn where its own frame is on the vehicle.'));
  charts([{title: 'Track', unit: 'north, m', xLabel: 'east, m', tall: true, grid: 'map',
           buildings: track.buildings,
           series: [line('truth', track.path, 'ink', alone ? 'line' : 'wide'), ...each('path')],
           marks: ends(track.path).slice(0, run.distance_m > 0 ? 2 : 1)},
          timeChart('Horizontal error', 'm', each('horizontal'), {tall: true})]);
  charts([trace('Speed', 'm/s', track.speed), trace('Heading', 'deg', track.heading),
          trace('Height', 'm', track.height)]);
}

function errorsSection(estimates) {
  section('Errors');
  text("Each estimate less the truth, at the estimate's own times and place on the vehicle. Percentiles " +
       "are of the error's magnitude. The bounds are those that the estimate states. Wide opening bounds, " +
       'and the errors under them, may run off a chart; the tables count every epoch.');
  charts([['Horizontal', 'horizontal_distribution'], ['Vertical', 'vertical_distribution']].map(
    ([label, key]) => ({title: `${label} distribution`, unit: '% of fixes within', xLabel: 'error, m',
                        series: estimates.map((estimate, colour) => line(estimate.name, estimate[key], colour))})));
  for (const [colour, estimate] of estimates.entries()) {
    const figures = data.figures.estimates[estimate.name];
    const {frame, epochs, epochs_left_out, first_s, last_s} = figures;
    heading(estimate.name);
    warnings(estimate.warnings);
    if (epochs === 0) continue;
    text(`${epochs} epochs of the frame “${frame}”, from ${first_s.toFixed(3)} to ${last_s.toFixed(3)} s` +
         (epochs_left_out > 0 ? `; ${epochs_left_out} more are left out.` : '.'));
    charts(ERRORS.filter(([, , , isLength]) => !isLength).map(([, label, unit], i) => timeChart(
      `${label} error`, unit,
      [line('±3σ', estimate.axes[i].bound, colour, 'band'), line('', estimate.axes[i].error, colour)],
      last_s > first_s ? {xRange: [first_s, last_s]} : {})));
    statisticsTable(figures, ERRORS);
    table(['Relative error over', 'Pairs', 'Translation, m RMS', 'Rotation, deg RMS', 'Mean drift, %'],
      Object.entries(figures.relative ?? {}).map(([length, {translation_m, rotation_deg, drift_percent}]) => [
        length.replace('_', ' '), `${translation_m.count}`, figureText(translation_m.rms),
        rotation_deg ? figureText(rotation_deg.rms) : '', figureText(drift_percent)]), 1);
    if (estimate.geometry) columnCharts(estimate.geometry, GEOMETRY);
  }
}

function observationsSection(files) {
  const errors = [['code_m', 'Code', 'm'], ['carrier_step_m', 'Carrier between epochs', 'm'],
                  ['doppler_hz', 'Doppler', 'Hz'], ['cn0_db', 'C/N0', 'dB']];
  section('Observations');
  text('Each measurement less that of the direct path. What the satellites of a signal have in common at ' +
       "an epoch is the receiver's clock, and is taken out.");
  for (const {name, signals} of files) {
    const figures = data.figures.observations[name];
    const each = key => Object.entries(signals).map(([signal, lines], i) => line(signal, lines[key], i));
    const cn0 = each('cn0').map(one => ({...one, strokes: one.strokes.length ? [one.strokes.flat()] : []}));
    const truths = cn0.flatMap(one => one.strokes.flat()).map(([x]) => x);
    const exact = truths.length > 0 ? [rangeOf(truths).map(x => [x, x])] : [];
    heading(name);
    text(`${figures.epochs} epochs at the antenna “${figures.antenna}”` +
         (figures.left_out > 0 ? `; ${figures.left_out} observations have no truth.` : '.'));
    charts([timeChart('Largest code error', 'm', each('code')),
            {title: 'Measured C/N0', unit: 'dB-Hz', xLabel: 'true C/N0, dB-Hz',
             series: [line('exact', exact, 'ink', 'dashed'), ...cn0]}]);
    table(['Signal', ...errors.map(([, label, unit]) => `${label} RMS, ${unit}`), 'Slips', 'Unflagged'],
      Object.entries(figures.signals).map(([signal, one]) => [
        signal, ...errors.map(([key]) => figureText(one[key]?.rms)), one.slips, one.unflagged_slips]), 1);
  }
}

function skySection(sky) {
  section('Sky');
  warnings(sky.warnings);
  if (!sky.read) return;
  const satellites = Object.keys(sky.directions);
  // `labelled` picks the point that carries a satellite's name.
  const bySatellite = (lines, labelled) => {
    const series = Object.keys(lines).map(name => line(name, lines[name], satellites.indexOf(name)));
    const marks = series.map(({name, colour}, i) => ({label: name, point: labelled(lines[name], i), colour}));
    return {series, marks, legend: false};
  };
  // Lines of C/N0 often coincide, so their labels are staggered.
  const staggered = (strokes, i) => {
    const longest = strokes.reduce((a, b) => b.length > a.length ? b : a);
    return longest[Math.floor(longest.length * (2 * (i % 8) + 1) / 17)];
  };
  const signals = sky.signals.map(({name, channel, cn0}, i) =>
    timeChart(`C/N0 of ${name} in ${channel}`, 'dB-Hz', [], {tall: i === 0, ...bySatellite(cn0, staggered)}));
  text(`${satellites.length} satellites were above the mask; a dot is where each was last. C/N0 is ` +
       'that of the direct path against thermal noise, and has a gap where the path is blocked.');
  charts([{title: 'Sky plot', unit: 'azimuth and elevation', tall: true, grid: 'sky',
           ...bySatellite(sky.directions, strokes => strokes.at(-1).at(-1))}, ...signals.slice(0, 1)]);
  charts(signals.slice(1), 2);
}

function channelsSection(channels) {
  const surveyed = channels.filter(channel => channel.histograms);
  section('Channels');
  text(`From up to ${data.most_blocks} blocks of ${data.block_samples} samples, spread evenly over ` +
       'each file. “Highest” is the most in any one block.');
  warnings(channels.flatMap(channel => channel.warnings));
  table(['Channel', 'Antenna', 'Signals', 'Format', 'MS/s', 'Mean', 'σ', 'At the outermost levels'],
    surveyed.map(({name, antenna, signals, format, sample_rate_hz}) => {
      const {mean, sigma, extreme_share} = data.figures.channels[name];
      return [name, antenna, signals.join(', '), format, sample_rate_hz / 1e6, figureText(mean[0]),
              figureText(sigma[0]), `${figureText(100 * extreme_share)}%`];
    }), 4);
  for (const channel of surveyed) {
    const {name, complex, floating, sample_rate_hz, lo_hz, highest, mean, histograms, spectrogram} = channel;
    const nyquist_mhz = sample_rate_hz / 2e6;
    charts([{title: `Spectrum of ${name}`, unit: 'dB/Hz', xLabel: `MHz from ${lo_hz / 1e6} MHz`,
             xRange: [complex ? -nyquist_mhz : 0, nyquist_mhz],
             series: [line('highest', highest, ORANGE), line('mean', mean, BLUE)]},
            {title: `Histogram of ${name}`, unit: floating ? '% in each bin' : '% at each level',
             xLabel: 'sample value',
             series: histograms.map((steps, i) => line(complex ? 'IQ'[i] : '', steps, i, 'area'))}]);
    if (!spectrogram) continue;
    const levels = `${spectrogram.low_db.toFixed(0)} to ${spectrogram.high_db.toFixed(0)} dB/Hz`;
    charts([timeChart(`Spectrogram of ${name}`, `MHz from ${lo_hz / 1e6} MHz, coloured from ${levels}`, [],
                      {spectrogram, yRange: [complex ? -nyquist_mhz : 0, nyquist_mhz]})]);
  }
}

function imuSection(imus) {
  const axes = lines => lines.map((strokes, axis) => line('xyz'[axis], strokes, axis));
  const triads = [['accelerometer_mps2', 'Accelerometer', 'm/s²'], ['gyro_radps', 'Gyro', 'rad/s']];
  section('IMU');
  text('The error is the reading less that of a perfect IMU on the true trajectory. The Allan deviation ' +
       'is of that error, so the vehicle need not be parked; in motion it includes the errors of scale ' +
       'and alignment.');
  warnings(data.imu_warnings);
  for (const imu of imus) {
    heading(`${imu.name}: ${imu.model}, ${imu.rate_hz} Hz`);
    warnings(imu.warnings);
    if (!imu.read) continue;
    for (const [key, title, unit] of triads) {
      const allan = [0, 1, 2].map(axis => {
        const points = data.figures.allan_deviation[imu.name].filter(at => at[key][axis] > 0);
        return points.length > 0 ? [points.map(at => [at.tau_s, at[key][axis]])] : [];
      });
      charts([timeChart(title, unit, axes(imu[key].readings)),
              timeChart('Error', `${unit}, ${figureText(imu.mean_s)} s means`, axes(imu[key].errors)),
              {title: 'Allan deviation', unit, xLabel: 'averaging time, s', grid: 'logarithmic',
               series: axes(allan)}]);
    }
  }
}

// Columns that are drawn as they are. Each chart names its columns, with their names in the legend.
function columnCharts(traces, list) {
  const lines = columns => Object.entries(columns).map(([key, label], i) => line(label, traces[key] ?? [], i));
  charts(list.map(([name, unit, columns, more]) => timeChart(name, unit, lines(columns), more)));
}

function sensorSection(title, sensor, list) {
  if (!sensor) return;
  section(title);
  warnings(sensor.warnings);
  columnCharts(sensor, list);
}

document.title = `${data.name} · navforge report`;
document.querySelector('h1').append(data.name);
summarySection();
eventsSection();
if (data.drive) driveSection(data.drive, data.figures.drive);
if (data.track.path.length > 0 && (!data.drive || data.estimates.length > 0))
  trackSection(data.track, data.estimates);
if (data.estimates.length > 0) errorsSection(data.estimates);
if (data.observations.length > 0) observationsSection(data.observations);
if (data.channels.length > 0) skySection(data.sky);
if (data.channels.length > 0) channelsSection(data.channels);
if (data.imus.length > 0) imuSection(data.imus);
sensorSection('Odometer', data.odometer, [
  ['Wheel speed', 'm/s',
   {front_left_mps: 'FL', front_right_mps: 'FR', rear_left_mps: 'RL', rear_right_mps: 'RR'}],
  ['Yaw rate', 'rad/s', {yaw_rate_radps: ''}], ['Steering wheel', 'deg', {steering_wheel_deg: ''}]]);
sensorSection('GPS', data.gps, GEOMETRY);
sensorSection('Receiver clock', data.clock,
              [['Offset', 'm', {offset_m: ''}], ['Drift', 'm/s', {drift_mps: ''}]]);
drawCharts();
