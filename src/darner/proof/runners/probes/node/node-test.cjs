// Listens to node:test inside each test file's process. A reporter flag could not be added to a
// process that has started, and `node --test` takes a file that exits early for one that passed.
'use strict';

const EventEmitter = require('events');
const { realpathSync } = require('fs');
const { isMainThread } = require('worker_threads');

const { describe, filePath, isWanted, writeResult } = require('./report.cjs');
const running = require('./running.cjs');

const flags = process.execArgv.join(' ');
const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const hasTestFlag = !isChild && process.execArgv.includes('--test');
const isParent = hasTestFlag && !/test-isolation[= ]none/.test(flags);

let listening = false;
let anyFailed = false;
let ended = false;
let crash;

function attach() {
  if (!isMainThread) return;
  if (isParent) return begin();
  if (isChild) {
    if (!isWanted(mainFile())) process.exit(0);
    begin();
  }
  // Every emitter's constructor calls this, which is the only way to reach the stream of events.
  const { init } = EventEmitter;
  EventEmitter.init = function (...parameters) {
    init.apply(this, parameters);
    if (this.constructor?.name === 'TestsStream' && !listening && (isChild || begin())) {
      listening = true;
      listenTo(this);
    }
  };
}

function mainFile() {
  return process.argv[1] && !hasTestFlag ? realpathSync(require.resolve(process.argv[1])) : '';
}

function begin() {
  // The parent runs no test, so only its children need the witness.
  if (!running.claim('node:test', isParent || running.watched)) return false;
  running.file = mainFile();
  process.on('uncaughtExceptionMonitor', (error) => {
    crash ??= error;
    // Once a test is declared, an error at the top of the file can end Node with no `exit` event.
    const isLoading = process.mainModule?.loaded === false || /ModuleJob\.run/.test(error?.stack);
    if (listening && isLoading && !anyFailed) {
      anyFailed = true;
      writeResult(mainFile(), [], 'broken', describe(error));
    }
  });
  process.on('exit', (code) => {
    if (!isParent) writeFileResult(mainFile(), process.exitCode ?? code);
    running.finish(ended || !listening);
  });
  return true;
}

/** A file without `test()` is itself the test, and passes by exiting with 0. */
function writeFileResult(file, code) {
  const usesRunner = process.moduleLoadList.includes('NativeModule test');
  if (code && !anyFailed) {
    const isBroken = crash && !ended && (usesRunner || /^SyntaxError/.test(crash.name));
    const output = crash ? describe(crash) : `The process exited with ${code}.`;
    const neverLoaded = isBroken || /MODULE_NOT_FOUND/.test(crash?.code);
    writeResult(file, [], neverLoaded ? 'broken' : 'failed', output);
  } else if (!code && !usesRunner) {
    writeResult(file, [], 'passed');
  }
}

function listenTo(stream) {
  const main = mainFile();
  const fileOf = (event) => main || filePath(event.file ?? '');
  // Tests start in the order in which they run, and are reported in the order of the file.
  const active = [];
  const reporting = [];
  let results = [];

  stream.on('test:dequeue', (event) => {
    active.splice(event.nesting, Infinity, event.name);
    running.enter(fileOf(event), active);
  });
  stream.on('test:start', ({ nesting, name }) => {
    reporting.splice(nesting, Infinity, { name, firstResult: results.length });
  });
  const finish = (event) => {
    const { nesting, name, skip, todo, details: { type, error } = {} } = event;
    const names = [...reporting.slice(0, nesting).map((parent) => parent.name), name];
    const outcome =
      skip || todo || skip === '' || todo === '' ? 'skipped' : error ? 'failed' : 'passed';
    const output = outcome === 'failed' ? describe(error.cause ?? error) : '';
    const inner = results.slice(reporting[nesting]?.firstResult ?? results.length);
    const innerFailures = inner.filter((result) => result.outcome === 'failed');
    running.failedWith(error?.cause);
    anyFailed ||= outcome === 'failed';
    // Tests that a failed hook cancelled don't say why.
    if (error?.failureType === 'hookFailed') {
      for (const result of innerFailures) result.output = `${output}\n${result.output}`;
    }
    if (type !== 'suite' || (outcome !== 'passed' && !innerFailures.length)) {
      results.push({ names, outcome, output });
    }
    if (nesting) return;
    for (const each of results) writeResult(fileOf(event), each.names, each.outcome, each.output);
    results = [];
  };
  stream.on('test:pass', finish).on('test:fail', finish);
  stream.on('test:plan', ({ nesting }) => (ended ||= !nesting));
}

module.exports = { attach };
