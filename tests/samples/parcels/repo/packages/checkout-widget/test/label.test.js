import assert from "node:assert/strict";
import { test } from "node:test";

import { quoteLabel } from "../src/label.js";

test("a next-day quote says tomorrow", () => {
  assert.equal(quoteLabel({ pence: 395, days: 1 }), "£3.95, arrives tomorrow");
});

test("a slower quote counts the days", () => {
  assert.equal(quoteLabel({ pence: 1250, days: 4 }), "£12.50, arrives in 4 days");
});
