// Writes a bounded number of sightings, in a way that a busy loop can't use up.
'use strict';

const watch = require('../watch.json');
const { write } = require('./report.cjs');

const [SIGHTINGS, SITES, PER_SITE_AND_TEST] = [300, 300, 5];

const { setImmediate } = globalThis; // Tests fake timers.
const sites = new Set();
const counts = new Map();
const held = new Map();
let written = 0;

function record(sighting) {
  const throughCulprit = sighting.frames.filter(([file]) => file === watch.path).slice(-2);
  const site = [sighting.frames.at(-1), throughCulprit].join();
  const key = `${site} ${sighting.test}`;
  const count = counts.get(key) ?? 0;
  const isNew = throughCulprit.length > 0 && !sites.has(site) && sites.size < SITES;
  if (isNew) sites.add(site);
  if (isNew || (written < SIGHTINGS && count < PER_SITE_AND_TEST)) {
    counts.set(key, count + 1);
    written += 1;
    write('sightings', sighting);
  } else if (written < 3 * SIGHTINGS) {
    // The throw that matters ends the loop, so a site's latest is written once the loop is over.
    if (!held.size) setImmediate(writeHeld).unref();
    held.set(site, sighting);
  }
}

function writeHeld() {
  for (const sighting of held.values()) write('sightings', sighting);
  written += held.size;
  held.clear();
}

module.exports = { record, writeHeld };
