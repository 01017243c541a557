// Tells a real throw from one that a test staged. Stacks here run from the innermost frame.
'use strict';

const { basename } = require('path');
const { unescape } = require('querystring');

const { treePath } = require('./report.cjs');

const MOCK_LIBRARY =
  /\/node_modules\/(jest-mock|tinyspy|@vitest\/spy|sinon|testdouble|nock)\/|\/vitest\/dist\/(chunks\/)?spy\.|^node:internal\/test_runner\/mock/;

/** Whether the repository's own code, not a module loader, is compiling a script right now. */
function isCompiledByTree(sites) {
  const callers = sites.filter((site) => site.getFileName()?.startsWith(__dirname) === false);
  const outside = callers.filter(
    (site) => !/^node:(inspector|events|domain)/.test(site.getFileName()),
  );
  const first = outside.findIndex((site) => !site.getFileName().startsWith('node:'));
  if (first < 0 || !treePath(outside[first].getFileName())) return false;
  const called = outside[first - 1];
  return (
    !called || called.getFileName() === 'node:vm' || /_compile$/.test(called.getFunctionName())
  );
}

/** `made` is the stack where the error was constructed, and `thrown` where it was first thrown. */
function isForged({ made, thrown, printed, culprit, testFile }) {
  const belowCulprit = (frames) => {
    const reach = frames.findIndex((frame) => treePath(frame.file) === culprit);
    return reach < 0 ? frames : frames.slice(0, reach + 1);
  };
  const isStaged = (frame) => frame.script?.isBorrowed || MOCK_LIBRARY.test(frame.file);
  return (
    [made, thrown].flatMap(belowCulprit).some(isStaged) ||
    wasAssigned(printed, made) ||
    wasThrownElsewhere(made, thrown[0]?.file, testFile)
  );
}

function wasAssigned(printed, made) {
  const top = made.find((frame) => !frame.file.startsWith('node:'));
  const lines = printed.split('\n').filter((line) => /^\s+at .*\d:\d+\)?$/.test(line));
  const shown = lines.find((line) => !/[ (]node:/.test(line));
  if (!top?.file || !shown) return false;
  const names = [top.file, top.script?.file ?? top.file].map((file) => `${basename(file)}:`);
  return !names.some((name) => unescape(shown).includes(name));
}

/** Code may throw what a factory made for it, and libraries pass errors on. A test may not. */
function wasThrownElsewhere(made, thrower, testFile) {
  if (!treePath(thrower) || thrower === made.find((frame) => treePath(frame.file))?.file)
    return false;
  return thrower === testFile || made.every((frame) => frame.file !== thrower);
}

module.exports = { isCompiledByTree, isForged };
