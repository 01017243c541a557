// Prints the envelope that the SDK would send.
const Sentry = require("@sentry/node");

const print = async ({ body }) => (process.stdout.write(body), {});
Sentry.init({
  dsn: "http://key@127.0.0.1/1",
  serverName: "web-1",
  defaultIntegrations: [Sentry.contextLinesIntegration(), Sentry.linkedErrorsIntegration()],
  transport: (options) => Sentry.createTransport(options, print),
});

function total(cart) {
  return cart.items.length;
}

try {
  total({});
} catch (cause) {
  Sentry.captureException(new RangeError("checkout failed", { cause }));
}
