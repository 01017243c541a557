// Node 18 and later load this first, in every process and worker thread of a test command.
'use strict';

const fs = require('fs');
const Module = require('module');

// These only start or check the code, and the witness would slow them down.
const TOOLS = /\/(npm|npx|pnpm|yarn|corepack|tsc|eslint|prettier|turbo)(-cli|-[\d.]+)?(\.c?js)?$/;

// A runner is recognised by the modules that it loads, whichever wrapper starts it.
const PROBES = [
  [/\/jest-config\/build\/index\.js$/, (module) => require('./jest.cjs').attach(module.exports)],
  [/\/mocha\/lib\/mocha\.c?js$/, (module) => require('./mocha.cjs').attach(module.exports)],
  [/\/tape\/lib\/results\.js$/, (module) => require('./tape.cjs').attach(module.exports)],
  [/\/tape\/bin\/import-or-require\.js$/, (module) => require('./tape.cjs').guardLoading(module)],
];

function probeOnLoad() {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const loaded = load.apply(this, arguments);
    PROBES.find(([pattern]) => pattern.test(file))?.[1](this);
    return loaded;
  };
}

if (process.env.DARNER_REPORTS) {
  const script = process.argv[1] ?? '';
  if (fs.existsSync(`${__dirname}/../watch.json`) && !TOOLS.test(script)) {
    require('./witness.cjs').start();
  }
  if (!require('./running.cjs').isNested) {
    probeOnLoad();
    require('./node-test.cjs').attach();
    if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(script)) require('./vitest.cjs').attach();
  }
}
