// Real stacks, and the source lines that their frames stand for.
'use strict';

const { readFileSync } = require('fs');
const { SourceMap } = require('module');
const { dirname, resolve } = require('path');

const { filePath, treePath } = require('./report.cjs');

const RealError = Error;
const maps = new Map();

/** V8's call sites for the current stack, innermost first, then those that await it. */
function callSites() {
  const { prepareStackTrace, stackTraceLimit } = RealError;
  try {
    RealError.prepareStackTrace = (_, sites) => sites;
    RealError.stackTraceLimit = 300;
    return new RealError().stack;
  } finally {
    Object.assign(RealError, { prepareStackTrace, stackTraceLimit });
  }
}

function sourceMap(file, url) {
  if (!maps.has(url)) {
    try {
      const isInline = url.startsWith('data:');
      const place = isInline ? file : resolve(dirname(file), filePath(url));
      const text = isInline
        ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64')
        : readFileSync(place);
      const payload = JSON.parse(text);
      const folder = resolve(dirname(place), filePath(payload.sourceRoot ?? ''));
      maps.set(url, { map: new SourceMap(payload), folder });
    } catch {
      maps.set(url, null);
    }
  }
  return maps.get(url);
}

/**
 * A frame as the runner would print it. A file that was transformed as it loaded maps to itself.
 * A built file maps to its source only if that is the `culprit`, or the `printed` stack has it.
 */
function mapped(frame, printed, culprit) {
  const { map, folder } =
    (frame.script?.sourceMapURL && sourceMap(frame.file, frame.script.sourceMapURL)) || {};
  const entry = map?.findEntry(frame.line - 1, frame.column - 1);
  if (!entry?.originalSource) return frame;
  const file = resolve(folder, filePath(entry.originalSource));
  const isUsed = file === frame.file || treePath(file) === culprit || printed.includes(`${file}:`);
  return isUsed ? { ...frame, file, line: entry.originalLine + 1 } : frame;
}

module.exports = { callSites, mapped };
