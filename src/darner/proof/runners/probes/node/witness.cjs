// Sees errors of the watched type as V8 throws them, through a debugger inside the process.
'use strict';

const { Session } = require('inspector');

const watch = require('../watch.json');
const { isCompiledByTree, isForged } = require('./forgery.cjs');
const { filePath, testId, treePath, write } = require('./report.cjs');
const running = require('./running.cjs');
const { record, writeHeld } = require('./sightings.cjs');
const { callSites, mapped } = require('./stacks.cjs');

const [INNER_FRAMES, FRAMES, MESSAGE_CHARS, REMEMBERED] = [40, 80, 2000, 3000];
const QUIETLY = { returnByValue: true, silent: true };

const { stringify } = JSON;
const session = new Session();
const scripts = new Map(); // By id, and the latest of each file by its path.
const contexts = []; // The newest few, then the main one.
const seen = new Set();

function start() {
  try {
    session.connect();
  } catch {
    return; // The parent process of `node --test` has no inspector.
  }
  session.on('Runtime.executionContextCreated', ({ params }) => {
    contexts.unshift(params.context.id);
    if (contexts.length > 10) contexts.splice(-2, 1);
  });
  // Without this, V8 keeps no record of an error's stack that the program can't rewrite.
  ask('Runtime.enable');
  session.on('Debugger.scriptParsed', ({ params }) => remember(params));
  session.on('Debugger.paused', ({ params }) => {
    try {
      if (params.data?.objectId) see(params);
    } catch {
      // A getter of the error's own threw, or the stack is full.
    }
    ask('Debugger.resume');
  });
  ask('Debugger.enable');
  running.watched = Boolean(ask('Debugger.setPauseOnExceptions', { state: 'all' }));
  const misses = watch.type === 'RangeError' ? 'Maximum call stack size exceeded' : null;
  if (running.watched) write('sightings', { kind: 'watching', misses });
  process.on('uncaughtExceptionMonitor', running.failedWith);
  process.on('exit', writeHeld);
}

/** A session on its own thread answers before `post` returns. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

function remember({ scriptId, url, sourceMapURL }) {
  const file = filePath(url);
  const isOurs = Boolean(treePath(file));
  const script = {
    scriptId,
    file,
    ...(isOurs && { sourceMapURL, isBorrowed: isCompiledByTree(callSites()) }),
  };
  scripts.set(scriptId, script).set(file, script);
}

function frameAt(name, { scriptId, lineNumber, columnNumber }) {
  const script = scripts.get(scriptId);
  return { script, file: script?.file ?? '', line: lineNumber + 1, column: columnNumber + 1, name };
}

function awaitingFrames() {
  return callSites()
    .filter((site) => site.isAsync() && site.getFileName())
    .map((site) => {
      const file = filePath(site.getFileName());
      const [line, column] = [site.getLineNumber(), site.getColumnNumber()];
      return { script: scripts.get(file), file, line, column, name: site.getFunctionName() };
    });
}

// The readers are sent as text, since Jest and Vitest can give each file its own globals.
function readError() {
  const [name, message, stack] = [this.name, this.message, this.stack].map((v) => String(v ?? ''));
  return { names: [name, this.constructor?.name], message, stack };
}

function readRunningTest() {
  const vitest = globalThis.__vitest_worker__;
  if (vitest) {
    const names = [];
    for (let task = vitest.current; task && !task.filepath; task = task.suite)
      names.unshift(task.name);
    return [vitest.filepath, ...names];
  }
  const jest = globalThis[Symbol.for('$$jest-matchers-object')]?.state;
  const circus = Object.getOwnPropertySymbols(globalThis).find((key) =>
    /JEST_STATE/.test(key.description),
  );
  const isBetweenTests = circus && !globalThis[circus].currentlyRunningTest;
  return (
    jest?.testPath && (isBetweenTests ? [jest.testPath] : [jest.testPath, jest.currentTestName])
  );
}

function readVitestSourceMap(file) {
  return globalThis.__vitest_worker__?.evaluatedModules?.getModuleById(file)?.meta?.sourceMap;
}

/** The first answer that a reader gives in any context, from the newest on. */
function inContexts(reader, argument) {
  for (const contextId of contexts) {
    const asking = { contextId, expression: `(${reader})(${stringify(argument)})`, ...QUIETLY };
    const found = ask('Runtime.evaluate', asking)?.result.value;
    if (found) return found;
  }
  return null;
}

function inSource(frames, printed) {
  for (const { script } of frames) {
    // From version 5, Vitest keeps a source map beside its script.
    if (script?.sourceMapURL === '') {
      const map = inContexts(readVitestSourceMap, script.file);
      script.sourceMapURL = map && `data:,${Buffer.from(map).toString('base64')}`;
    }
  }
  return frames.map((frame) => mapped(frame, printed, watch.path));
}

/** Coverage tools move every line, and older ones leave no source map. */
function lineOf({ script, file, line }) {
  if (!script || script.sourceMapURL || !treePath(file)) return line;
  const search = { scriptId: script.scriptId, query: '__coverage__' };
  script.isInstrumented ??= ask('Debugger.searchInContent', search)?.result.length > 0;
  return script.isInstrumented ? null : line;
}

function see({ data: { objectId }, callFrames }) {
  const reading = { objectId, functionDeclaration: `${readError}`, ...QUIETLY };
  const { names, message, stack } = ask('Runtime.callFunctionOn', reading).result.value;
  if (!names.includes(watch.type)) return;

  // A production trace shows where an error was made, so that is the stack to report.
  const details = ask('Runtime.getExceptionDetails', { errorObjectId: objectId });
  const origin = details?.exceptionDetails?.stackTrace?.callFrames;
  const printed = stack.replace(message, '');
  const thrown = inSource(
    callFrames.map((each) => frameAt(each.functionName, each.location)),
    printed,
  );
  const made = origin
    ? inSource(
        origin.map((each) => frameAt(each.functionName, each)),
        printed,
      )
    : thrown;
  const isFresh = made.some((frame) => frame.file === thrown[0]?.file);
  const frames = [...made, ...(isFresh ? inSource(awaitingFrames(), printed) : [])];
  const paths = frames.map((frame) => treePath(frame.file));
  if (!paths[0] && !paths.includes(watch.path)) return;

  const [file, ...title] = inContexts(readRunningTest) ?? [];
  const test = file ? testId(file, ...title) : running.test;
  // An error is thrown again at each `await` that it passes. Its first throw is the one to judge.
  const identity = [
    test,
    message.slice(0, MESSAGE_CHARS),
    ...made.slice(0, 20).map((f) => `${f.file}:${f.line}`),
  ].join();
  if (seen.has(identity)) return;
  if (seen.size > REMEMBERED) seen.clear();
  seen.add(identity);

  const testFile = file ?? running.file ?? process.argv[1];
  record({
    kind: 'sighting',
    type: watch.type,
    message: message.slice(0, MESSAGE_CHARS),
    frames: frames
      .map((frame, depth) => [
        paths[depth] ?? (frame.file || '<anonymous>'),
        lineOf(frame),
        frame.name || null,
      ])
      .filter(
        ([file], depth) => !file.startsWith(__dirname) && (depth < INNER_FRAMES || paths[depth]),
      )
      .slice(0, FRAMES)
      .reverse(),
    forged: isForged({ made: frames, thrown, printed, culprit: watch.path, testFile }),
    test,
  });
}

module.exports = { start };
