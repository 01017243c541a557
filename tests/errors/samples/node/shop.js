function total(cart) {
  return cart.items.length;
}

function checkout() {
  try {
    total({});
  } catch (cause) {
    throw new RangeError("checkout failed", { cause });
  }
}

function logWith(report) {
  try {
    total({});
  } catch (error) {
    report(error);
  }
}

const ways = {
  crash: () => total({}),
  cause: checkout,
  console: () => logWith((error) => console.error(new Date(0), "Error:", error)),
  pino: () => logWith((error) => require("pino")({ base: null }).error(error, "request failed")),
  winston() {
    const { createLogger, format, transports } = require("winston");
    const formats = format.combine(format.errors({ stack: true }), format.json());
    const log = createLogger({ format: formats, transports: [new transports.Console()] });
    logWith((error) => log.error(error));
  },
  aggregate: () => Promise.any([1, 2].map(async () => total({}))),
  missing: () => require("./absent"),
  stackless: () => require("fs").readFile("absent.txt", (error) => { throw error; }),
  warning: () => process.emitWarning("the old client is going away"),
};
ways[process.argv[2]]();
