// Reads the job's settings, and writes the records that darner reads back.
'use strict';

// Taken now, since tests replace them.
const { openSync, writeSync, closeSync, realpathSync } = require('fs');
const { stringify } = JSON;
const { fileURLToPath } = require('url');
const { inspect } = require('util');

const settings = require('../settings.json');

const TREE = `${realpathSync(settings.tree)}/`;
const REPORTS = process.env.DARNER_REPORTS;
const OUTPUT_CHARS = 16000;
const NOT_FOUND = /Cannot find (module|package)|Failed to (load url|resolve import)/;
const IMPORTER =
  /(?:imported from |Require stack:\s+- |' from '|" from "|\) in )'?([^\s'"]*[^\s'".])/;

function filePath(url) {
  return url.startsWith('file:///') ? fileURLToPath(url) : url;
}

/** The path from the top of the tree; null for a file outside it, or a dependency's. */
function treePath(url) {
  const file = filePath(url ?? '');
  return file.startsWith(TREE) && !file.includes('/node_modules/') ? file.slice(TREE.length) : null;
}

function isWanted(file) {
  return !settings.only.length || settings.only.includes(treePath(file));
}

function testId(file, ...names) {
  return `${treePath(file) ?? file}${names.length ? '::' : ''}${names.join(' > ')}`;
}

/** Processes share a report: one appending write keeps each line whole. */
function write(report, record) {
  // Through UTF-8 and back, to replace half a surrogate pair.
  const wellFormed = (_, value) => (typeof value === 'string' ? `${Buffer.from(value)}` : value);
  try {
    const descriptor = openSync(`${REPORTS}/${report}.jsonl`, 'a');
    writeSync(descriptor, `${stringify(record, wellFormed)}\n`);
    closeSync(descriptor);
  } catch {
    // A run that cannot report goes on, and reads as incomplete.
  }
}

function writeResult(file, names, outcome, output = '') {
  if (outcome === 'failed' && failedToImport(file, output)) outcome = 'broken';
  if (output.length > OUTPUT_CHARS) {
    output = `${output.slice(0, OUTPUT_CHARS / 2)}\n[...]\n${output.slice(-OUTPUT_CHARS / 2)}`;
  }
  write('tests', {
    kind: 'test',
    id: testId(file, ...names),
    file: treePath(file),
    outcome,
    output,
  });
}

/** Whether the failure is that the test's own file asked for a module that isn't there. */
function failedToImport(file, output) {
  const headline = output.slice(0, 2000);
  if (!NOT_FOUND.test(headline.split('\n', 1)[0])) return false;
  const importer = IMPORTER.exec(headline)?.[1];
  return !importer || `/${filePath(file)}`.endsWith(importer);
}

function describe(error) {
  const { stack, message = '' } = error ?? {};
  if (typeof stack !== 'string') return inspect(error);
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

module.exports = {
  TREE,
  only: settings.only,
  describe,
  filePath,
  isWanted,
  testId,
  treePath,
  write,
  writeResult,
};
