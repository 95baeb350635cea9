// The page's text and buttons, from the scene.

import {byId, fixed, setNotice, setText} from './dom.js';
import {drivingIsLate} from './drive.js';
import {stopIsUnconfirmed} from './stop.js';

function linkText({view, fault}) {
  if (fault || !view) return fault ? 'No server' : 'Connecting';
  if (!view.linked) return 'No link to the vehicle';
  return view.round_trip_s === null ? 'Linked' : `Linked, ${fixed(view.round_trip_s * 1000, 0)} ms round trip`;
}

function hintText({view, map, tool}) {
  if (tool === 'goal') return 'Press where the car should go, and drag the way it should face.';
  if (tool === 'pose') return 'Press where the car is, and drag until the scan lies on the walls.';
  if (!view.linked) return 'Waiting for the vehicle.';
  if (drivingIsLate()) return 'The connection is too slow to drive by hand.';
  if (view.mapping) return 'Mapping. Drive round, then name the map and save it.';
  if (!view.map_version) return 'There is no map yet. Start mapping, and drive round.';
  if (!map) return 'Loading the map.';
  return view.pose ? '' : 'The car does not know where it is. Set its pose, or drive a little.';
}

function showFeatures({image_px, features_px}) {
  byId('sight').hidden = !image_px;
  if (!image_px) return;
  setText('feature-count', `${features_px.length} ${features_px.length === 1 ? 'feature' : 'features'}`);
  byId('image').setAttribute('viewBox', `0 0 ${image_px.join(' ')}`);
  byId('features').setAttribute('d', features_px.map(([u, v]) => `M${u} ${v}h0`).join(''));
}

function showView(view) {
  const {pose} = view;
  document.title = `${view.stopped ? 'STOPPED · ' : ''}${view.name || 'navforge'} console`;
  setText('name', view.name);
  setText('speed', view.linked ? `${fixed(view.speed_mps, 2)} m/s` : '–');
  setText('activity', view.stopped ? 'stopped' : view.activity);
  setText('position', pose ? `${fixed(pose.x_m, 2)}, ${fixed(pose.y_m, 2)} m` : 'Not localised');
  setText('heading', pose ? `${fixed(pose.yaw_rad * 180 / Math.PI, 0)}°` : '–');
  setText('mapping', view.mapping ? 'Mapping…' : 'Start mapping');
  setNotice('guard', view.guard_slows && 'Something is in the way. Hold Shift, or the right bumper, to drive on.');
  setNotice('collision', view.collision && `Last ${view.collision}`);
  showFeatures(view);
}

export function showPanel(scene, camera) {
  const {view, fault, tool} = scene;
  const live = Boolean(view) && !fault;
  if (view) showView(view);
  setText('message', scene.refusal || view?.message || '');
  setText('link', linkText(scene));
  byId('link').classList.toggle('good', live && view.linked);

  const unconfirmed = stopIsUnconfirmed() ? 'The stop has not reached the server yet.' : '';
  setNotice('alarm', `${unconfirmed} ${fault}`.trim());
  setNotice('hint', live && !view.stopped ? hintText(scene) : '');
  byId('latched').hidden = !live || !view.stopped || stopIsUnconfirmed();
  document.body.classList.toggle('stale', !live);
  document.body.classList.toggle('stopped', live && view.stopped);
  document.body.classList.toggle('placing', Boolean(tool));

  const enabled = !live ? {} : {
    goal: scene.map && !view.mapping && !view.stopped,
    pose: scene.map && !view.mapping,
    cancel: view.goal,
    mapping: !view.mapping,
    save: view.mapping,
    abandon: view.mapping,
    load: !view.mapping,
  };
  for (const id of ['goal', 'pose', 'cancel', 'mapping', 'save', 'abandon', 'load']) byId(id).disabled = !enabled[id];
  for (const id of ['goal', 'pose']) byId(id).setAttribute('aria-pressed', tool === id);
  for (const id of ['fit', 'follow']) byId(id).setAttribute('aria-pressed', camera.mode === id);
}
