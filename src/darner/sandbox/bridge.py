"""Carries a loopback port inside a box to the proxy's socket, in whatever language is there."""

from shlex import quote

from darner.sandbox.engine import OWN

SOCKET = f"{OWN}/proxy"
_PORT = 3128
_URL = f"http://127.0.0.1:{_PORT}"

VARIABLES = {
    **dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), _URL),
    **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), _URL),
    "NODE_USE_ENV_PROXY": "1",
}

# Each prints a line once it listens. None starts a process or thread for a connection.
_PYTHON = f"""
import asyncio
async def pipe(reader, writer):
    try:
        while not reader.at_eof():
            writer.write(await reader.read(65536))
            await writer.drain()
    finally:
        writer.close()
async def serve(reader, writer):
    far_reader, far_writer = await asyncio.open_unix_connection("{SOCKET}")
    await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))
loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", {_PORT}))
print(flush=True)
loop.run_forever()
"""

_NODE = f"""
const net = require("net");
net.createServer((near) => {{
  const far = net.connect("{SOCKET}");
  near.on("error", () => far.destroy()).pipe(far);
  far.on("error", () => near.destroy()).pipe(near);
}}).listen({_PORT}, "127.0.0.1", () => console.log());
"""

_PERL = f"""
use IO::Socket; use IO::Select;
$SIG{{PIPE}} = "IGNORE"; $| = 1;
my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:{_PORT}", Listen => 128) or die;
my $open = IO::Select->new($server); my %other;
print "\\n";
while (1) {{ for my $from ($open->can_read) {{
  if ($from == $server) {{
    my $near = $server->accept or next; my $far = IO::Socket::UNIX->new("{SOCKET}") or next;
    @other{{$near, $far}} = ($far, $near); $open->add($near, $far);
  }} elsif (my $to = $other{{$from}}) {{
    my $chunk; next if sysread($from, $chunk, 65536) and print $to $chunk;
    $open->remove($from, $to); delete @other{{$from, $to}}; close $from; close $to;
  }}
}} }}
"""

START = " ||\n".join(
    f"{{ {program} {quote(source)} 2>/dev/null & }} | read _"
    for program, source in (("python3 -Ic", _PYTHON), ("node -e", _NODE), ("perl -e", _PERL))
)

MISSING = "Set-up had no network: that needs python3, node or perl in the sandbox."
