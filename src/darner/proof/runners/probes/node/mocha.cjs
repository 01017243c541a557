// Listens to Mocha's runner. In parallel mode each worker reports its own files.
'use strict';

const { resolve } = require('path');
const { inspect } = require('util');

const { describe, isWanted, writeResult } = require('./report.cjs');
const running = require('./running.cjs');

// Stand-in tests for files that did not load. They keep Mocha's own output and exit code right.
const standIns = new WeakSet();
let outermost = null;

function attach(Mocha) {
  const { loadFilesAsync, run } = Mocha.prototype;
  const isOurs = (mocha) => {
    if (running.claim('mocha')) outermost = mocha;
    return mocha === outermost;
  };

  Mocha.prototype.loadFilesAsync = async function (...parameters) {
    if (!isOurs(this)) return loadFilesAsync.apply(this, parameters);
    const { files } = this;
    for (const file of files.filter((file) => isWanted(resolve(file)))) {
      this.files = [file];
      await loadFilesAsync.apply(this, parameters).catch((error) => {
        writeResult(resolve(file), [], 'broken', describe(error));
        const standIn = new Mocha.Test(file, (done) => done(error));
        standIns.add(standIn);
        this.suite.addTest(standIn);
      });
    }
    this.files = files;
    this.lazyLoadFiles(true);
  };

  Mocha.prototype.run = function (...parameters) {
    if (!isOurs(this)) return run.apply(this, parameters);
    this.options.bail = false;
    for (const suite of suitesIn(this.suite)) suite.bail(false);
    // Mocha starts the first test in a later tick.
    const runner = run.apply(this, parameters);
    listenTo(runner);
    return runner;
  };
}

function suitesIn(suite) {
  return [suite, ...suite.suites.flatMap(suitesIn)];
}

function listenTo(runner) {
  const errors = new Map();
  const reported = new Set();
  const report = (test) => {
    if (reported.has(test) || standIns.has(test)) return;
    reported.add(test);
    const owners = [test];
    // A hook that fails keeps the rest of its suite from starting.
    for (let suite = test.parent; suite && !test.state; suite = suite.parent) owners.push(suite);
    const output = owners.flatMap((owner) => errors.get(owner) ?? []).join('\n');
    const outcome = test.state === 'passed' ? 'passed' : test.isPending() && 'skipped';
    if (output || outcome)
      writeResult(fileOf(test), test.titlePath(), output ? 'failed' : outcome, output);
  };
  const reportSuite = (suite) => suitesIn(suite).forEach(({ tests }) => tests.forEach(report));

  if (!runner.isParallelMode?.()) {
    runner.on('test', (test) => running.enter(fileOf(test), test.titlePath()));
    runner.on('fail', (failed, error) => {
      running.failedWith(error);
      const hookOwner = failed.ctx?.currentTest?.state ? failed.ctx.currentTest : failed.parent;
      const owner = failed.type === 'hook' ? hookOwner : failed;
      errors.set(owner, [...(errors.get(owner) ?? []), failureText(error)]);
      if (failed.type === 'hook') errors.set(failed.parent, [failureText(error)]);
      // Such as a second call of `done`, or an uncaught error between tests.
      if (reported.has(owner) || !failed.parent) {
        writeResult(fileOf(failed), [failed.title, 'late failure'], 'failed', failureText(error));
      }
    });
    runner.on('suite', running.leave);
    runner.on('suite end', (suite) => {
      running.leave();
      reportSuite(suite);
    });
  }
  let ended = false;
  runner.once('end', () => {
    ended = true;
    running.finish(!runner._abort);
    // A worker goes on to another file, with a new instance of Mocha.
    if (running.isWorker) outermost = running.runner = null;
  });
  process.once('exit', () => ended || runner.isParallelMode?.() || reportSuite(runner.suite));
}

function fileOf(test) {
  const file = test.file ?? test.parent?.file;
  return file ? resolve(file) : '';
}

function failureText(error) {
  const differs = error?.showDiff && error.expected !== undefined;
  const values = differs
    ? `\nactual: ${inspect(error.actual)}\nexpected: ${inspect(error.expected)}`
    : '';
  return describe(error) + values;
}

module.exports = { attach };
