// A Vitest reporter, added to the command line.
'use strict';

const { describe, isWanted, only, writeResult } = require('./report.cjs');
const running = require('./running.cjs');

const OUTCOMES = { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' };
const WORKER_DIED = /Worker exited unexpectedly|Worker \w+ emitted error|Channel closed/;

let vitest;
let finished = false;
let complete = true;

class Reporter {
  static attach() {
    const { argv } = process;
    if (['list', 'bench', 'init'].includes(argv[2]) || !running.claim('vitest')) return;
    // Naming a reporter turns the usual one off.
    const usual = argv.some((word) => word.startsWith('--reporter')) ? [] : ['--reporter=default'];
    const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
    argv.splice(end, 0, ...usual, `--reporter=${__filename}`);
    running.finishIfEmpty();
  }

  onInit(context) {
    vitest = context;
    const { runFiles } = vitest;
    vitest.runFiles = (specs, ...rest) => {
      running.hasTests = true;
      for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
      // A filter on the command line would add to the user's own filters.
      const wanted = specs.filter((spec) => isWanted(spec.moduleId ?? spec[1]));
      return runFiles.call(vitest, wanted, ...rest);
    };
    if (only.length) vitest.config.passWithNoTests = true;
  }

  onFinished() {
    if (finished) return;
    finished = running.hasTests = true;
    for (const file of vitest.state.getFiles()) writeFile(file);
    for (const error of vitest.state.getUnhandledErrors()) {
      complete &&= !WORKER_DIED.test(error.message);
      writeResult(
        error.VITEST_TEST_PATH ?? 'vitest',
        ['unhandled error'],
        'failed',
        describe(error),
      );
    }
    running.finish(complete);
  }

  /** Its name from Vitest 3 on. */
  onTestRunEnd() {
    this.onFinished();
  }
}

function writeFile(file) {
  if (!file.tasks.length && file.result?.state === 'fail') {
    writeResult(file.filepath, [], 'broken', errorsOf(file).join('\n'));
  }
  writeSuite(file.filepath, file, [], []);
}

/** A suite's errors are its hooks', and count against its tests. */
function writeSuite(file, suite, names, inherited) {
  const hookErrors = [...inherited, ...errorsOf(suite)];
  for (const task of suite.tasks) {
    const path = [...names, task.name];
    if (task.type === 'suite') {
      writeSuite(file, task, path, hookErrors);
      continue;
    }
    const outcome = hookErrors.length ? 'failed' : OUTCOMES[task.result?.state ?? task.mode];
    complete &&= Boolean(outcome);
    if (outcome === 'failed') {
      const logs = (task.logs ?? []).map((log) => `${log.type}: ${log.content}`);
      writeResult(file, path, outcome, [...errorsOf(task), ...hookErrors, ...logs].join('\n'));
    } else if (outcome) {
      writeResult(file, path, (task.fails && 'skipped') || outcome);
    }
  }
}

function errorsOf(task) {
  return (task.result?.errors ?? []).map((error) => `${describe(error)}\n${error.diff ?? ''}`);
}

module.exports = Reporter;
