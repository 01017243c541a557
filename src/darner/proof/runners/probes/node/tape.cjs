// Listens to tape, whose TAP names no files and stops at the first exception.
'use strict';

const { inspect } = require('util');

const { describe, isWanted, treePath, writeResult } = require('./report.cjs');
const running = require('./running.cjs');
const { callSites } = require('./stacks.cjs');

const tests = [];
let outermost = null;

function start() {
  if (running.claim('tape')) process.on('exit', writeResults);
}

function attach(Results) {
  const { push } = Results.prototype;
  Results.prototype.push = function (test) {
    start();
    outermost ??= this;
    if (this === outermost && running.runner === 'tape') {
      const callers = callSites().map((site) => site.getFileName());
      listenTo(test, callers.find(treePath) ?? '', [test.name]);
    }
    return push.call(this, test);
  };
}

function guardLoading(module) {
  const load = module.exports;
  start();
  module.exports = async (file) => {
    try {
      if (isWanted(file)) await load(file);
    } catch (error) {
      console.error(error);
      writeResult(file, [], 'broken', describe(error));
      process.exitCode = 1;
    }
  };
}

function listenTo(test, file, names) {
  const seen = { test, file, names, failures: [] };
  const body = test._cb;
  test.once('prerun', () => {
    tests.push(seen);
    running.enter(file, names);
  });
  test.on('test', (subtest) => listenTo(subtest, file, [...names, subtest.name]));
  test.on('result', (result) => {
    if (result.ok === false && !result.todo && !result.skip)
      seen.failures.push(failureText(result));
  });
  if (!body) return;
  test._cb = function (...parameters) {
    try {
      return body.apply(this, parameters);
    } catch (error) {
      running.failedWith(error);
      return Promise.reject(error); // tape fails the test for this, and goes on.
    }
  };
}

function failureText({ name, operator, actual, expected, error, at }) {
  if (operator === 'error') return describe(error);
  return `${name}\n${operator}: expected ${inspect(expected)}, got ${inspect(actual)}\n  at ${at}`;
}

function writeResults() {
  for (const { test, file, names, failures } of tests) {
    if (!test.ended) failures.push('The process exited before the test ended.');
    const outcome = test._skip || test._todo || !test._cb ? 'skipped' : 'passed';
    writeResult(file, names, failures.length ? 'failed' : outcome, failures.join('\n'));
  }
  running.finish(tests.every(({ test }) => test.ended) && !outermost?.tests.length);
}

module.exports = { attach, guardLoading };
