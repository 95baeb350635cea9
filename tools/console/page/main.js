// Joins the parts of the page, and keeps the scene up to date.

import {Camera} from './camera.js';
import {byId} from './dom.js';
import {letGo, startDriving, updateDriving} from './drive.js';
import {fetchMap, fetchView, order} from './link.js';
import {MapView} from './map_view.js';
import {showPanel} from './panel.js';
import {startPointer} from './pointer.js';
import {startEmergencyStop, stopIsUnconfirmed} from './stop.js';

const VIEW_PERIOD_MS = 100;
const RETRY_PERIOD_MS = 500;

const scene = {
  view: null,
  map: null,
  fault: '',  // why the view is out of date
  refusal: '',  // why the last order failed
  tool: null,  // goal or pose
  placing: null,  // what the pointer is dragging out
};
const camera = new Camera(byId('chart'));
const mapView = new MapView(camera, scene);
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
let fetchingMap = false;

function changed() {
  updateDriving(scene.fault || stopIsUnconfirmed() ? null : scene.view);
  if (scene.fault || stopIsUnconfirmed()) scene.tool = scene.placing = null;
  showPanel(scene, camera);
  mapView.redraw();
}

async function give(path, values) {
  scene.refusal = '';
  try {
    await order(path, values);
  } catch (error) {
    scene.refusal = error.status ? error.message : 'The server did not confirm the last order';
  }
  changed();
}

async function refreshMap() {
  if (fetchingMap || scene.view.map_version === (scene.map?.version ?? 0)) return;
  fetchingMap = true;
  try {
    if (scene.view.map_version) {
      const {picture, ...map} = await fetchMap();
      mapView.setPicture(picture);
      scene.map = map;
    } else {
      scene.map = null;
    }
    changed();
  } catch {
    await pause(RETRY_PERIOD_MS);
  }
  fetchingMap = false;
}

async function refreshView() {
  try {
    const view = await fetchView();
    if (view.message !== scene.view?.message) scene.refusal = '';
    [scene.view, scene.fault] = [view, ''];
    refreshMap();
  } catch (error) {
    scene.fault = error.status === 401 ? 'The token is missing or wrong. Open the address that the server printed.'
                                       : 'The server does not answer. A car with a goal may still be driving.';
  }
  changed();
}

startDriving(startEmergencyStop(changed, () => give('release')));
startPointer(camera, scene, changed, ({tool, x_m, y_m, yaw_rad}) => {
  scene.tool = null;
  letGo();
  give(tool, {x_m, y_m, yaw_rad});
});
for (const tool of ['goal', 'pose']) {
  byId(tool).addEventListener('click', () => {
    scene.tool = scene.tool === tool ? null : tool;
    changed();
  });
}
for (const id of ['cancel', 'mapping', 'abandon']) byId(id).addEventListener('click', () => give(id));
byId('save-form').addEventListener('submit', event => {
  event.preventDefault();
  byId('map-name').blur();
  give('save', {name: byId('map-name').value.trim()});
});
byId('load').addEventListener('click', () => {
  if (byId('map-name').reportValidity()) give('load', {name: byId('map-name').value.trim()});
});
addEventListener('resize', changed);

for (;;) await Promise.all([refreshView(), pause(scene.fault ? RETRY_PERIOD_MS : VIEW_PERIOD_MS)]);
