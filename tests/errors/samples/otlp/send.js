// Exports one failed request to a server of its own, which prints the JSON body.
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { BasicTracerProvider, BatchSpanProcessor } = require("@opentelemetry/sdk-trace-base");

function receipt() {
  return require("fs").readFileSync("receipt.html");
}

const server = require("http").createServer((request, response) => {
  request.on("end", () => response.end("{}")).pipe(process.stdout);
});
server.listen(0, "127.0.0.1", async () => {
  const exporter = new OTLPTraceExporter({ url: `http://127.0.0.1:${server.address().port}` });
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  const span = provider.getTracer("shop").startSpan("GET");
  try {
    receipt();
  } catch (error) {
    span.recordException(error);
  }
  span.end();
  await provider.shutdown();
  server.close();
});
