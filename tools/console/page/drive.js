// Driving by keyboard and gamepad. After any interruption the controls must be pressed afresh.

import {byId, isTyping, setText} from './dom.js';
import {order, urgentOrder} from './link.js';

// By place, so that they are the same keys on any layout.
const KEYS = {
  forward: ['KeyW', 'ArrowUp'], back: ['KeyS', 'ArrowDown'], left: ['KeyA', 'ArrowLeft'], right: ['KeyD', 'ArrowRight'],
};
const LEFT_BUMPER = 4;
const RIGHT_BUMPER = 5;
const BUTTON_B = 1;
const DEAD_ZONE = 0.15;
const PERIOD_MS = 50;
const MAX_UNANSWERED = 4;

const held = new Set();
let vehicle = null;  // null while driving is not possible
let bumperWasUp = false;
let shiftIsDown = false;
let driving = false;
let unanswered = 0;
let lateInARow = 0;

export const drivingIsLate = () => driving && lateInARow > MAX_UNANSWERED;

const isHeld = name => KEYS[name].some(code => held.has(code));
const gamepad = () => navigator.getGamepads().find(pad => pad?.mapping === 'standard');
const pastDeadZone = axis => Math.sign(axis) * Math.max(0, Math.abs(axis) - DEAD_ZONE) / (1 - DEAD_ZONE);

// Shares of the top speed and of full lock, or null if nobody is driving.
function demand() {
  if (!vehicle || document.hidden || !document.hasFocus()) return null;
  if (held.size) return {ahead: isHeld('forward') - isHeld('back'), left: isHeld('left') - isHeld('right')};
  const pad = gamepad();
  if (!pad?.buttons[LEFT_BUMPER].pressed) {
    bumperWasUp = true;
    return null;
  }
  return bumperWasUp ? {ahead: -pastDeadZone(pad.axes[1]), left: -pastDeadZone(pad.axes[0])} : null;
}

function send() {
  for (const name in KEYS) byId(name).classList.toggle('held', isHeld(name));
  const wanted = demand();
  // If it is lost, the last order runs out by itself.
  if (driving && !wanted) urgentOrder('let-go').catch(() => {});
  driving = Boolean(wanted);
  if (!wanted) lateInARow = 0;
  if (!wanted || unanswered >= MAX_UNANSWERED) return;

  const speed_mps = wanted.ahead * byId('limit').valueAsNumber;
  // A key is all or nothing, so at speed it asks for half of the tyres' grip.
  const gripping_rad = Math.atan2(vehicle.max_lateral_mps2 / 2 * vehicle.wheelbase_m, speed_mps ** 2);
  const steering_rad = wanted.left * Math.min(vehicle.max_steering_rad, gripping_rad);
  const guard = shiftIsDown || gamepad()?.buttons[RIGHT_BUMPER]?.pressed ? 'off' : 'on';
  ++unanswered;
  order('drive', {speed_mps, steering_rad, guard})
    .then(() => lateInARow = 0, () => ++lateInARow).finally(() => --unanswered);
}

export function letGo() {
  held.clear();
  shiftIsDown = false;
  bumperWasUp = false;
  send();
}

// The view is null when the server is silent.
export function updateDriving(view) {
  vehicle = view?.linked && !view.stopped ? view.vehicle : null;
  if (!vehicle) letGo();
  if (view) byId('limit').max = view.max_speed_mps;
  setText('limit-text', `${byId('limit').valueAsNumber.toFixed(1)} m/s`);
}

export function startDriving(emergencyStop) {
  for (const name of ['keydown', 'keyup']) addEventListener(name, event => shiftIsDown = event.shiftKey);
  addEventListener('keydown', event => {
    // With Meta down, macOS sends no keyup for other keys.
    if (event.ctrlKey || event.metaKey || event.altKey) return letGo();
    if (isTyping(event) || !Object.values(KEYS).flat().includes(event.code)) return;
    if (event.target.matches('[type=range]') && event.code.startsWith('Arrow')) return;
    event.preventDefault();
    if (event.repeat || !vehicle) return;
    held.add(event.code);
    send();
  });
  addEventListener('keyup', event => held.delete(event.code) && send());
  for (const name of ['blur', 'pagehide', 'contextmenu']) addEventListener(name, letGo);
  document.addEventListener('visibilitychange', letGo);
  byId('map-name').addEventListener('focus', letGo);
  // Or the arrows would go on moving the slider, and not the car.
  byId('limit').addEventListener('pointerup', event => event.target.blur());

  let stopWasDown = false;
  setInterval(() => {
    const pad = gamepad();
    const stopIsDown = Boolean(pad?.buttons[BUTTON_B].pressed);
    if (stopIsDown && !stopWasDown) emergencyStop();
    stopWasDown = stopIsDown;
    byId('gamepad').classList.toggle('good', Boolean(pad));
    send();
  }, PERIOD_MS);
}
