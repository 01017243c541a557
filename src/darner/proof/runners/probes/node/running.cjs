// Which runner and test are running. A runner that a test starts is its own, and is left alone.
'use strict';

const { testId, write } = require('./report.cjs');

const { env } = process;
const isWorker =
  env.DARNER_RUNNER === String(process.ppid) &&
  Boolean(env.NODE_TEST_CONTEXT || env.MOCHA_WORKER_ID);
const isNested = 'DARNER_TEST' in env || ('DARNER_RUNNER' in env && !isWorker);
// A worker's children are nested, whatever else they inherit.
if (isWorker) env.DARNER_RUNNER = 'worker';

const running = {
  isNested,
  isWorker,
  runner: null,
  hasTests: false,
  watched: false,
  test: env.DARNER_TEST ?? null,
  file: null,

  /** Starts this process's report, unless it already has a runner. */
  claim(runner, watched = running.watched) {
    if (running.runner) return false;
    running.runner = runner;
    env.DARNER_RUNNER ??= String(process.pid);
    write('tests', { kind: 'start', runner, watched });
    return true;
  },

  finish(complete) {
    write('tests', { kind: 'end', complete });
  },

  /** Jest and Vitest can exit without a word to reporters when they find no test file. */
  finishIfEmpty() {
    process.on('exit', () => running.hasTests || running.finish(true));
  },

  enter(file, names) {
    running.file = file;
    running.test = testId(file, ...names);
    env.DARNER_TEST = running.test.slice(0, 1000).replaceAll('\0', '');
  },

  leave() {
    running.test = null;
    delete env.DARNER_TEST;
  },

  /** V8 can't pause where the stack overflows, so the witness sees that error thrown again. */
  failedWith(error) {
    try {
      if (running.watched && /^Maximum call stack/.test(error?.message)) throw error;
    } catch {
      // Seen.
    }
  },
};

module.exports = running;
