// Serves the rooms API, and looks for a room with a projector.
const fs = require("node:fs");
const Sentry = require("@sentry/node");

Sentry.init({
  dsn: "http://public@localhost/1",
  environment: "production",
  serverName: "web-1",
  transport: () => ({
    async send([, items]) {
      for (const [header, event] of items) {
        if (header.type === "event") {
          fs.writeFileSync(process.argv[2], JSON.stringify(event, null, 1) + "\n");
        }
      }
      return {};
    },
    flush: async () => true,
  }),
});

const { app } = require("/srv/app/src/app");

Sentry.setupExpressErrorHandler(app);
const server = app.listen(3000, async () => {
  const response = await fetch("http://localhost:3000/rooms?people=10&equipment=projector");
  await Sentry.flush(5000);
  server.close();
  process.exit(response.status === 500 ? 0 : 1);
});
